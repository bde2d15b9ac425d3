// What a statement's analysis means for raw tables, whose columns and keys are known by name alone.
import { WORDPRESS_META } from '../model/meta.js';
import { hasSecretColumns, isRestrictedColumn } from '../model/privacy/classifier.js';
import { LINE_META, ORDER_META } from '../woocommerce/meta-tables.js';
import type { TableColumns } from '../wordpress/site.js';
import { textOfString, type Token } from '../wordpress/sql-tokens.js';
import { ANY_COLUMN, type Comparison, type Fact, type Origin, type Analysis, type Table } from './analysis.js';

/** For each column of values, the column of their keys. */
export const KEY_OF: Readonly<Record<string, string>> = { meta_value: 'meta_key', option_value: 'option_name' };

/** ENUM and SET are not: their values are fixed. */
export const isTextType = (sqlType: string): boolean => /(char|text|blob|binary)$|^json$/.test(sqlType);

/** The column that holds the key of a column of values. A plugin names the pair as in `field_name` and `field_value`. */
export function findKeyColumn(column: string, columns: TableColumns | undefined): string | undefined {
  const [, stem] = /^(.*_|)value$/.exec(column) ?? [];
  if (stem === undefined || !columns?.size) return Object.hasOwn(KEY_OF, column) ? KEY_OF[column] : undefined;
  const isText = (name: string): boolean => isTextType(columns.get(name)?.type ?? '');
  return isText(column) ? [`${stem}key`, `${stem}name`, 'meta_key'].find(isText) : undefined;
}

const metaColumns = (id: string, owner: string): string[] => [id, owner, 'meta_key', 'meta_value'];

/** The tables of keys and values whose columns we know, in their order. */
const KEYED_TABLES = new Map([
  ...[...Object.values(WORDPRESS_META), ORDER_META, LINE_META].map(
    ({ name, id, owner }) => [name, metaColumns(id, owner)] as const,
  ),
  ['sitemeta', metaColumns('meta_id', 'site_id')],
  ['options', ['option_id', 'option_name', 'option_value', 'autoload']],
]);

/** Also for one that is named with its prefix. */
export const isCalled = ({ name, token }: Table, test: (name: string) => boolean): boolean =>
  test(name) || (token.kind !== 'table' && [...name.matchAll(/_/g)].some(({ index }) => test(name.slice(index + 1))));

export const keyedColumnsOf = (table: Table): readonly string[] | undefined =>
  [...KEYED_TABLES].find(([known]) => isCalled(table, (name) => name === known))?.[1];

export const isUnknown = ({ column }: Origin): boolean => column === ANY_COLUMN;

/** Whether it is a column that no caller may have, or may be one. */
export const mayBeSecret = ({ table, column }: Origin): boolean =>
  !table.relation &&
  (column === ANY_COLUMN
    ? table.name === '' || keyedColumnsOf(table) !== undefined || isCalled(table, hasSecretColumns)
    : isRestrictedColumn(column));

export const isKeyedValue = ({ table, column }: Origin): boolean => !table.relation && Object.hasOwn(KEY_OF, column);

export const testsKey = ({ subject }: Comparison, table?: Table, keyColumns = Object.values(KEY_OF)): boolean =>
  subject.origins.some((origin) => (table ?? origin.table) === origin.table && keyColumns.includes(origin.column));

/** A collation takes many other spellings for a key, and any key for the number 0. Only plain text means itself. */
export const isPlainKey = (key: unknown): boolean => typeof key === 'string' && /^[ -~]*$/.test(key);

export interface Keys {
  /** What the key is compared with. */
  readonly constants: readonly Token[];
  /** Whether every row that gives the value is proved to have one of those keys, if the inputs among them are plain. */
  readonly isPinned: boolean;
  /** Whether the statement seems to keep to rows that pass one of the tests. */
  readonly isBounded: boolean;
  readonly tests: readonly Comparison[];
}

const pins = ({ isProved, tests }: Fact): boolean =>
  isProved &&
  tests.every(
    ({ is, isOptional, constants }) =>
      is === 'one of' &&
      !isOptional &&
      constants.every(
        (token) => token.kind === 'input' || (token.kind === 'string' && isPlainKey(textOfString(token))),
      ),
  );

/** The tests of its key that stand nearest to a value: those in the same column if there are any. */
export function testsNear(
  { comparisons }: Analysis,
  { table, nearbyTests = [] }: Origin,
  keyColumn?: string,
): Comparison[] {
  const isOfKey = (comparison: Comparison): boolean => testsKey(comparison, table, keyColumn ? [keyColumn] : undefined);
  const own = nearbyTests.filter(isOfKey);
  const tests = own.length > 0 ? own : comparisons.filter((one) => !one.isInSelectList && isOfKey(one));
  return tests.filter(({ is }) => is !== 'other');
}

/** The keys under which a meta or option value was read. */
export function keysOf(analysis: Analysis, origin: Origin, keyColumn = KEY_OF[origin.column]): Keys {
  const isFirm = ({ tests }: Fact): boolean => !tests.some(({ isOptional }) => isOptional);
  const [inBranch = [], inTable = []] = [origin.given ?? [], analysis.facts].map((facts) =>
    facts.filter((fact) => fact.table === origin.table && fact.column === keyColumn && isFirm(fact)),
  );
  // Where a branch names its key, the table's list of keys is for the other columns too.
  const facts = inBranch.length > 0 ? inBranch : inTable;
  const pinned = facts.filter(pins);
  const tests =
    facts.length > 0
      ? (pinned.length > 0 ? pinned : facts).flatMap((fact) => fact.tests)
      : testsNear(analysis, origin, keyColumn).filter(({ isNegated }) => !isNegated);
  return {
    tests,
    constants: tests.flatMap(({ constants }) => constants),
    isPinned: pinned.length > 0,
    isBounded: facts.length > 0,
  };
}

export const literalsOf = (constants: readonly Token[]): string[] =>
  constants.filter(({ kind }) => kind === 'string').map(textOfString);

/** The constants of a test that every row of `table` is proved to pass in `column`. */
export const findPinnedConstants = ({ facts }: Analysis, table: Table, column: string): Token[] | undefined =>
  facts
    .find((fact) => fact.table === table && fact.column === column && pins(fact))
    ?.tests.flatMap(({ constants }) => constants);
