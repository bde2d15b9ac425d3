import { valueAt } from '../diagnostics/json.js';
import { AbilityError } from '../errors.js';
import { entriesIn } from '../manifest/schema-walk.js';
import {
  endOfLog,
  entryIn,
  isOfShop,
  readLogBackward,
  type LogCursor,
  type LoggedEntry,
} from '../state/audit-reader.js';
import type { LogFilter, LogPage, LogRow } from './api.js';
import { matcherOf } from './log-filter.js';
import type { LoginOf } from './logins.js';

const PAGE_ROWS = 100;
/** A search that finds little is answered in steps, so that the page can drop it for the next. */
const STEP_BYTES = 8 * 1024 * 1024;
const IN_COLUMNS = new Set(['time', 'level', 'channel', 'user_id', 'slug']);

const wordsOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

const hasFailed = ({ outcome, level }: LoggedEntry): boolean =>
  outcome === undefined ? level === 'error' : outcome !== 'success';

function rowOf(entry: LoggedEntry, login: string | undefined): LogRow {
  const isUnmask = entry.channel === 'core.mcp.pii_unmask';
  const headline = ['outcome', 'event', 'class'].find((name) => entry[name] !== undefined);
  const userId = wordsOf(entry.user_id ?? '');
  let details = '';
  for (const name of Object.keys(entry))
    if (!IN_COLUMNS.has(name) && name !== headline) details += `${name}=${wordsOf(entry[name])} `;
  return {
    time: `${entry.time.slice(0, 10)} ${entry.time.slice(11, 19)}`,
    channel: entry.channel.replace('core.mcp.', ''),
    what: isUnmask ? 'UNMASKED' : headline ? wordsOf(entry[headline]) : entry.level,
    user: login ?? (userId && `user ${userId}`),
    slug: typeof entry.slug === 'string' ? entry.slug : '',
    details: details.trimEnd(),
    tone: isUnmask ? 'unmask' : hasFailed(entry) || entry.level === 'warn' ? 'failed' : 'plain',
    userId,
    outcome: wordsOf(entry.outcome ?? ''),
    hasFailed: hasFailed(entry),
  };
}

function filterIn(query: unknown): LogFilter {
  const names: readonly (keyof LogFilter)[] = ['channel', 'slug', 'outcome', 'user', 'text'];
  return Object.fromEntries(
    names.flatMap((name) => {
      const value = valueAt(query, [name]) ?? '';
      if (typeof value !== 'string') throw new AbilityError('invalid_input', `${name} must be text.`);
      return value ? [[name, value]] : [];
    }),
  );
}

export const cursorIn = (offsets: unknown): LogCursor =>
  new Map(
    entriesIn(offsets).filter(
      (pair): pair is [string, number] => Number.isSafeInteger(pair[1]) && Number(pair[1]) >= 0,
    ),
  );

/** Most lines can be refused without the cost of parsing them. */
function sieveOf({ channel, slug, outcome }: LogFilter): (line: string) => boolean {
  const needles = [channel, slug, outcome === 'failed' ? undefined : outcome].flatMap((value) =>
    value ? JSON.stringify(value) : [],
  );
  return (line) =>
    needles.every((needle) => line.includes(needle)) && !(outcome === 'failed' && line.includes('"outcome":"success"'));
}

/** `query` is a `LogQuery`, as it was sent. */
export async function searchLog(
  stateDir: string,
  shop: string | undefined,
  query: unknown,
  loginOf: LoginOf,
): Promise<LogPage> {
  const filter = filterIn(query);
  const [mayMatch, matches] = [sieveOf(filter), matcherOf(filter)];
  const logins = new Map<unknown, string | undefined>();
  const before = valueAt(query, ['before']);
  const from = before === undefined ? await endOfLog(stateDir) : cursorIn(before);
  const newest = Object.fromEntries(from);
  const unread = { ...newest };
  const rows: LogRow[] = [];
  let budget = STEP_BYTES;

  const chunks = readLogBackward(stateDir, cursorIn(valueAt(query, ['after'])), from);
  for await (const { file, start, bytes, lines } of chunks) {
    if (budget <= 0) return { rows, newest, older: unread };
    for (const line of lines) {
      const found = mayMatch(line.text) ? entryIn(line.text) : undefined;
      const entry = found && isOfShop(found, shop) ? found : undefined;
      const id = entry?.user_id;
      if (Number.isSafeInteger(id) && !logins.has(id)) logins.set(id, await loginOf(Number(id)));
      const row = entry && rowOf(entry, logins.get(id));
      if (row && matches(row)) {
        if (rows.length === PAGE_ROWS) return { rows, newest, older: unread };
        rows.push(row);
      }
      unread[file] = line.start;
    }
    unread[file] = start;
    budget -= bytes;
  }
  return { rows, newest };
}
