// A screen is a SELECT that replaces a raw table. It redacts each value by the other columns of its own row, before any
// filter, sort or aggregate sees it.
import { REDACTED } from '../model/privacy/redacted.js';
import { buildKeyPatterns, type Classification, type DataClass } from '../model/privacy/classifier.js';
import { SECRET_KEY_MARKERS } from '../model/privacy/names.js';
import { hasSecretEntry } from '../model/privacy/stored-secrets.js';
import { selectOf } from '../model/relation.js';
import type { Scope } from '../model/scope.js';
import { isStoreCreditCoupon, redactCodeIf, redactLineName } from '../woocommerce/store-credit.js';
import type { TableColumns } from '../wordpress/site.js';
import { isKeyword, type Token } from '../wordpress/sql-tokens.js';
import { anyOf, identifier, sql, Sql } from '../wordpress/sql.js';
import type { Analysis, Table } from './analysis.js';
import { findKeyColumn, keyedColumnsOf } from './raw.js';
import { standIn } from './stand-in.js';

/** One stored row. `table` is without its prefix. */
export interface ScreenedRow {
  readonly scope: Scope;
  readonly table: string;
  readonly columns?: TableColumns;
  getColumn(this: void, name: string): Sql;
}

export interface ScreenRule {
  /** A value is redacted if the class of its key is at least this. */
  readonly threshold: DataClass;
  /** Or if its key is a cost of at least this certainty. */
  readonly costThreshold?: Classification['cost'];
  /** Whether an array with a secret entry is redacted whole, so that no expression or condition can extract the secret. */
  readonly hidesSecretArrays: boolean;
  /** Whether a JSON function may get the value, which must then stay valid JSON. */
  readonly keepsJson?: boolean;
}

/** The columns that can hold a coupon's code, and the column and value that mark the rows in which they do. */
export const COUPON_CODE_COLUMNS: Readonly<Record<string, { columns: string[]; typeColumn: string; type: string }>> = {
  posts: { columns: ['post_title', 'post_name', 'guid'], typeColumn: 'post_type', type: 'shop_coupon' },
  woocommerce_order_items: { columns: ['order_item_name'], typeColumn: 'order_item_type', type: 'coupon' },
};

export const mayHoldCouponCode = ({ site }: Scope, table: string, column: string): boolean =>
  Object.hasOwn(COUPON_CODE_COLUMNS, table) &&
  COUPON_CODE_COLUMNS[table]?.columns.includes(column) === true &&
  site.hasTable('woocommerce_order_items');

function screenCouponCode({ scope, table, getColumn }: ScreenedRow, value: Sql): Sql {
  if (table !== 'posts')
    return redactLineName(scope, { id: getColumn('order_item_id'), type: getColumn('order_item_type'), name: value });
  const isCredit = sql`${getColumn('post_type')} = 'shop_coupon' AND ${isStoreCreditCoupon(scope, getColumn('ID'))}`;
  return redactCodeIf(scope, isCredit, value);
}

/** `name` is in lower case. */
export function screenColumn(row: ScreenedRow, name: string, rule: ScreenRule): Sql {
  const { scope, table, columns, getColumn } = row;
  const value = getColumn(name);
  if (mayHoldCouponCode(scope, table, name)) return screenCouponCode(row, value);
  const keyColumn = findKeyColumn(name, columns);
  const arrayMask = rule.keepsJson
    ? sql`IF(LEFT(${value}, 1) IN ('{', '['), ${JSON.stringify(REDACTED)}, ${REDACTED})`
    : REDACTED;
  // A shorter column holds no settings, and the IF would hide its index.
  const mayBeArray = keyColumn !== undefined || /text$|blob$|^json$/.test(columns?.get(name)?.type ?? '');
  const withoutSecretArrays =
    rule.hidesSecretArrays && mayBeArray ? sql`IF(${hasSecretEntry(value)}, ${arrayMask}, ${value})` : value;
  if (keyColumn === undefined) return withoutSecretArrays;
  const matches = (pattern: string): Sql => sql`TRIM(${getColumn(keyColumn)}) REGEXP ${`(?i)${pattern}`}`;
  const { denied, suspected, allowed } = buildKeyPatterns(table, scope.fields, rule.threshold, rule.costThreshold);
  const conditions = [matches(denied), ...(suspected ? [sql`${matches(suspected)} AND NOT ${matches(allowed)}`] : [])];
  return sql`IF(COALESCE(${anyOf(conditions)}, ${getColumn(keyColumn)} IS NULL AND ${suspected !== undefined}), ${REDACTED}, ${withoutSecretArrays})`;
}

/** Leaves out the rows whose `meta_key` is itself a secret. */
export const buildRowCondition = ({ table, getColumn }: ScreenedRow): Sql | undefined =>
  table.endsWith('usermeta') ? sql`COALESCE(${getColumn('meta_value')}, '') NOT IN (${SECRET_KEY_MARKERS})` : undefined;

/** One of another database, or a partition, is not the table that its one token names. */
export function isWhole(tokens: readonly Token[], table: Table): boolean {
  const index = tokens.indexOf(table.token);
  return tokens[index - 1]?.text !== '.' && !isKeyword(tokens[index + 1], 'PARTITION');
}

export const canScreen = (tokens: readonly Token[], table: Table): boolean =>
  keyedColumnsOf(table) !== undefined && isWhole(tokens, table);

/** A subquery takes no index hints, so they go inside it. */
function findIndexHints(tokens: readonly Token[], { token, alias }: Table): Token[] {
  const next = tokens.indexOf(token) + 1;
  const start = next + (alias ? (isKeyword(tokens[next], 'AS') ? 2 : 1) : 0);
  let end = start;
  while (isKeyword(tokens[end], 'USE', 'FORCE', 'IGNORE'))
    end = tokens.findIndex(({ text }, index) => index > end && text === ')') + 1;
  return tokens.slice(start, end);
}

export const getStoredColumn = (name: string): Sql => sql`stored_row.${identifier(name)}`;

/** The replacements for the tokens of a table that `isWhole`. `values` are written over `getStoredColumn`. */
export function buildScreen(
  row: ScreenedRow,
  analysis: Analysis,
  table: Table,
  values: readonly (readonly [name: string, value: Sql])[],
): [Token, string][] {
  const { scope } = row;
  const name = table.token.kind === 'table' ? scope.table(table.name) : identifier(table.name);
  const hints = findIndexHints(analysis.tokens, table);
  const from = sql`${name} stored_row ${new Sql(hints.map(({ text }) => text).join(' '))}`;
  const select = selectOf(scope, { value: getStoredColumn, from: () => from, where: buildRowCondition(row) }, values);
  return [
    [table.token, standIn(scope, analysis, table, select, name)],
    ...hints.map((hint): [Token, string] => [hint, '']),
  ];
}
