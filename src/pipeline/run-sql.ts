import mysql, { type FieldPacket } from 'mysql2';
import { tryParseJson, type JsonObject } from '../diagnostics/json.js';
import type { Manifest } from '../manifest/manifest.js';
import type { Shape } from '../manifest/shape.js';
import { lineageOf } from '../manifest/uses.js';
import { getThreshold, isAtomicText } from '../manifest/withheld.js';
import { reveals } from '../model/access.js';
import { isAtLeast, type DataClass } from '../model/privacy/classifier.js';
import { isIdentifier } from '../model/privacy/read-log.js';
import { REDACTED } from '../model/privacy/redacted.js';
import type { ModelScope } from '../model/model.js';
import { sentAs, type Value } from '../query/analysis.js';
import { expandRelations } from '../query/expand.js';
import { guardRawTables, type RawGuard } from '../query/guard-raw.js';
import { isKeyName } from '../query/raw-classes.js';
import { dayRange, toLocalTime } from '../wordpress/calendar.js';
import type { Result } from '../wordpress/session.js';
import type { Site } from '../wordpress/site.js';
import { nameOf } from '../wordpress/sql-tokens.js';
import type { Sql } from '../wordpress/sql.js';
import { periodIn } from './builder.js';
import { isTextField } from '../wordpress/field-types.js';
import { redactSecretsInCell } from './raw-cells.js';
import type { ColumnLoader } from './table-columns.js';

const BOOLEANS = new Map([
  ...['1', 'yes', 'true'].map((text) => [text, true] as const),
  ...['0', 'no', 'false', ''].map((text) => [text, false] as const),
]);
const MONEY_SCALE = 8;

export async function runSql(
  manifest: Manifest,
  { analysis, statement }: NonNullable<Manifest['query']>,
  input: JsonObject,
  scope: ModelScope,
  loadColumns: ColumnLoader,
  read: (statement: Sql) => Promise<Result>,
): Promise<JsonObject> {
  const { site, access } = scope;
  const inputs =
    input.date_from === undefined && input.date_to === undefined ? input : { ...utcBounds(site, input), ...input };
  const rowShape = manifest.output.shape.property('rows')?.item(0);
  const context = { analysis, inputs, fields: scope.fields, site: await loadColumns(site, analysis) };
  const getOwnThreshold = (key: string): DataClass =>
    access.seesPii
      ? 'secret'
      : getThreshold(manifest, key, rowShape?.keys.includes(key) ? rowShape.property(key) : undefined);
  const raw = guardRawTables(context, scope, {
    isHandler: false,
    isOutput: (key) => rowShape?.property(key) !== undefined,
    getThreshold: getOwnThreshold,
    isCallerControlled: (constant) => constant.kind === 'input' && isFreeInput(manifest, nameOf(constant)),
  });
  const relations = await expandRelations(analysis, scope, {
    inputs,
    periodOf: () => periodIn(input, scope.site),
    wants: (name) => rowShape?.property(name) !== undefined,
  });
  const replaced = new Map([...raw.replaced, ...relations.replaced]);
  const { rows, fields } = await read(statement({ table: site.table, inputs, replaced }));
  const page = rows.slice(0, manifest.max_rows) as JsonObject[];

  const shown = relations.showRows(page);
  for (const [key, field] of page.length > 0 ? new Map(fields.map((one) => [one.name, one])) : []) {
    const shape = key in (page[0] ?? {}) ? rowShape?.property(key) : undefined;
    if (!shape) continue;
    const redact = createCellRedactor(scope, raw, sentAs(analysis, key), {
      field,
      shape,
      threshold: getOwnThreshold(key),
    });
    const convert = converterFor(shape, shown.includes(key) ? undefined : field, scope);
    for (const row of page) {
      const value = redact ? redact(row[key]) : row[key];
      row[key] = convert && value !== null && value !== REDACTED ? convert(value) : value;
    }
  }
  return { rows: page, has_more: rows.length > page.length };
}

/** Whether the caller can give this input any value: `with` does not fix it, and it has no `enum`. */
const isFreeInput = (manifest: Manifest, name: string): boolean =>
  lineageOf(manifest).every(
    ({ with: fixed = {}, input }) => !Object.hasOwn(fixed, name) && !input.shape.property(name)?.choices.size,
  );

/** Gives the function that redacts each cell of a raw column for this caller, unless no cell needs it. */
function createCellRedactor(
  { access }: ModelScope,
  guard: RawGuard,
  value: Value,
  { field, shape, threshold }: { field: FieldPacket; shape: Shape; threshold: DataClass },
): ((cell: unknown) => unknown) | undefined {
  const { dataClass, cost } = guard.classify(value);
  const isProved = dataClass === 'unproved' && !isTextField(field);
  if ((cost && !access.seesCost) || (isAtLeast(dataClass, threshold) && !isProved)) return () => REDACTED;
  if (isKeyName(value))
    return (cell) => {
      if (cell === null || isIdentifier(String(cell as string))) return cell;
      return threshold === 'unproved' ? REDACTED : redactSecretsInCell(cell, 'tokens');
    };
  const secretScope = isProved ? undefined : guard.getSecretScope(value);
  if (!secretScope) return undefined;
  reveals(access, field.name);
  // No validator checks `format: money`, so a text could pass for an amount.
  const mustBeAmount = shape.isMoney && threshold === 'likely-pii';
  return (cell) =>
    mustBeAmount && typeof cell === 'string' && cell !== '' && !isAtomicText(shape, cell)
      ? REDACTED
      : redactSecretsInCell(cell, secretScope);
}

function withoutPadding(amount: string, decimals: number): string {
  let end = amount.length;
  while (end > amount.length - MONEY_SCALE + decimals && amount[end - 1] === '0') end--;
  return amount.slice(0, amount[end - 1] === '.' ? end - 1 : end);
}

function utcBounds({ timezone }: Site, { date_from: from, date_to: to }: JsonObject): JsonObject {
  const { start, end } = dayRange(timezone, from as string | undefined, to as string | undefined);
  return { date_from_utc: start, date_to_utc: end };
}

/**
 * A value that cannot be converted exactly is left as it is, and the schema check then refuses the result.
 * `field` is absent for a relation's column, which has its form already.
 */
function converterFor(
  { types, schemas }: Shape,
  field: FieldPacket | undefined,
  { site, decimals }: ModelScope,
): ((value: unknown) => unknown) | undefined {
  const textOf = (value: unknown): string => {
    if (Buffer.isBuffer(value))
      return field?.type === mysql.Types.BIT ? String(BigInt(`0x${value.toString('hex')}`)) : value.toString();
    return typeof value === 'object' ? JSON.stringify(value) : String(value as string | number);
  };
  const format = schemas.find(({ schema }) => schema.format !== undefined)?.schema.format;

  if (types.has('string')) {
    if (format === 'date-time')
      return (value) => (/^[\d :.-]+$/.test(textOf(value)) ? toLocalTime(textOf(value), site.timezone) : value);
    if (format === 'date') return (value) => (textOf(value).startsWith('0000') ? null : textOf(value).slice(0, 10));
    // WooCommerce stores money with eight decimals; the zeros past the shop's own say nothing.
    if (field?.type === mysql.Types.NEWDECIMAL && field.decimals === MONEY_SCALE) {
      return (value) => withoutPadding(textOf(value), decimals);
    }
    return (value) =>
      typeof value === 'string' || (typeof value === 'number' && types.has('number')) ? value : textOf(value);
  }
  if (types.has('integer') || types.has('number')) {
    return (value) => {
      if (typeof value === 'number' || typeof value === 'boolean') return Number(value);
      const text = textOf(value).trim();
      if (text === '') return null;
      return Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : value;
    };
  }
  if (types.has('boolean')) return (value) => BOOLEANS.get(textOf(value).toLowerCase()) ?? value;
  if (types.has('object') || types.has('array')) return (value) => tryParseJson(textOf(value)) ?? value;
  return undefined;
}
