// The keys of an axis go in. If they are days, weeks, months, quarters or years, out come the steps that lie between
// them, and how much of each step the result's period covers.
const DAY_MS = 86_400_000;
/** Past this many steps, an axis keeps only the keys that it has. */
const MOST_STEPS = 20_000;

const UNITS = {
  day: { pattern: /^\d{4}-\d\d-\d\d$/, days: 1, months: 0 },
  week: { pattern: /^\d{4}-\d\d-\d\d$/, days: 7, months: 0 },
  month: { pattern: /^\d{4}-\d\d(-01)?$/, days: 0, months: 1 },
  quarter: { pattern: /^\d{4}-Q[1-4]$/, days: 0, months: 3 },
  year: { pattern: /^\d{4}$/, days: 0, months: 12 },
} as const;

export type Unit = keyof typeof UNITS;

/** Its first and last day, as YYYY-MM-DD. */
export interface Period {
  readonly from: string;
  readonly to: string;
}

export const isUnit = (name: string | undefined): name is Unit => name !== undefined && Object.hasOwn(UNITS, name);

/** In days since 1970. */
export const startOf = (key: string): number =>
  Date.parse(key.replace(/Q(\d)/, (_, quarter) => String(3 * quarter - 2).padStart(2, '0'))) / DAY_MS;

function moved(start: number, unit: Unit, steps: number): number {
  const date = new Date((start + steps * UNITS[unit].days) * DAY_MS);
  return date.setUTCMonth(date.getUTCMonth() + steps * UNITS[unit].months) / DAY_MS;
}

/** Written as `model` is. */
function keyAt(start: number, model: string): string {
  const date = new Date(start * DAY_MS);
  const day = date.toISOString();
  return model.includes('Q') ? `${day.slice(0, 5)}Q${date.getUTCMonth() / 3 + 1}` : day.slice(0, model.length);
}

/** `named` is what the call grouped by. Without it the keys must tell, and four digits could as well be an id. */
export function unitOf(keys: readonly string[], named?: string): Unit | undefined {
  const fits = (unit: Unit): boolean => keys.every((key) => UNITS[unit].pattern.test(key) && !isNaN(startOf(key)));
  if (isUnit(named)) return fits(named) ? named : undefined;
  if (keys.length < 2) return undefined;
  const isWeekly = keys.every((key) => (startOf(key) - startOf(keys[0] ?? '')) % 7 === 0);
  return (['quarter', 'month', isWeekly ? 'week' : 'day'] as const).find(fits);
}

/** Every step from the first of the sorted `keys` to the last, and on to the ends of `period`. */
export function stepsAround(keys: readonly string[], unit: Unit, period?: Period): readonly string[] {
  const [model = '', last = model] = [keys[0], keys.at(-1)];
  const [from, to] = [startOf(period?.from ?? model), Math.max(startOf(period?.to ?? last), startOf(last))];
  if ((to - from) / (UNITS[unit].days || 28 * UNITS[unit].months) > MOST_STEPS) return keys;
  let start = startOf(model);
  while (start > from) start = moved(start, unit, -1);
  const steps: string[] = [];
  for (; start <= to; start = moved(start, unit, 1)) steps.push(keyAt(start, model));
  const all = new Set(steps);
  return keys.every((key) => all.has(key)) ? steps : keys;
}

/** Such as "1 of 31 days". Undefined where the period covers the whole step. */
export function partOf(key: string, unit: Unit, { from, to }: Period): string | undefined {
  const [start, end] = [startOf(key), moved(startOf(key), unit, 1)];
  const covered = Math.min(end, startOf(to) + 1) - Math.max(start, startOf(from));
  return covered > 0 && covered < end - start ? `${covered} of ${end - start} days` : undefined;
}
