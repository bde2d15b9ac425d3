// Classifies the values that a statement reads from raw tables. `validate` does it with no site, and a call with one.
import { classifyColumn, classifyKey, isAtLeast, isSecretEntryName } from '../model/privacy/classifier.js';
import { mergeClassifications, NON_PII, type Classification } from '../model/privacy/classifier.js';
import type { Fields } from '../model/scope.js';
import type { Site, TableColumns } from '../wordpress/site.js';
import { nameOf, textOfString, type Token } from '../wordpress/sql-tokens.js';
import type { Analysis, Origin, Table, Value } from './analysis.js';
import { storedNameOf } from './missing.js';
import { findKeyColumn, findPinnedConstants, isPlainKey, isTextType, isUnknown } from './raw.js';
import { KEY_OF, keyedColumnsOf, keysOf, mayBeSecret } from './raw.js';

export interface RawContext {
  readonly analysis: Analysis;
  readonly fields: Fields;
  readonly inputs: Readonly<Record<string, unknown>>;
  /** Its `columns` must cover the statement's tables. Without it, any column may be text. */
  readonly site?: Pick<Site, 'table' | 'columns'>;
}

/** In lower case and without the site's prefix, however the statement spells it. */
export function getTableName({ site }: Pick<RawContext, 'site'>, { name, token }: Table): string {
  if (token.kind === 'table') return name.toLowerCase();
  const prefixes = site ? [site.table(''), site.table('blogs').slice(0, -'blogs'.length)] : ['wp_'];
  const prefix = prefixes.find((candidate) => name.startsWith(candidate)) ?? '';
  const sharedName = ['users', 'usermeta'].find((candidate) => site?.table(candidate) === name);
  // Another site of a network has its id after the base prefix.
  return sharedName ?? name.slice(prefix.length).replace(/^\d+_/, '').toLowerCase();
}

export function getTableColumns({ site }: RawContext, table: Table): TableColumns | undefined {
  const columns = site?.columns.get(storedNameOf(table, site.table) ?? '');
  return columns?.size ? columns : undefined;
}

/** The values of strings, numbers and inputs. A list gives its items, and an absent input nothing. */
export const getConstantValues = ({ inputs }: RawContext, constants: readonly Token[]): unknown[] =>
  constants.flatMap((token) => {
    if (token.kind === 'input') return inputs[nameOf(token)] ?? [];
    return token.kind === 'string' ? textOfString(token) : Number(token.text);
  });

/** The values to which `column` is proved to be limited, in lower case, or undefined if it can have any. */
export function getPinnedValues(context: RawContext, table: Table, column: string): string[] | undefined {
  const constants = findPinnedConstants(context.analysis, table, column);
  const values = constants && getConstantValues(context, constants);
  return values?.every(isPlainKey) ? values.map((value) => String(value).trimEnd().toLowerCase()) : undefined;
}

/** What follows for an origin from the site's schema, whatever the call's inputs. */
interface ColumnFacts {
  readonly siteColumns: Site['columns'] | undefined;
  readonly tableName: string;
  readonly keyColumn: string | undefined;
  readonly classification: Classification;
}

/** Every call asks for these several times. They hold until the schema is read again. */
const factsByOrigin = new WeakMap<Origin, ColumnFacts>();

function getColumnFacts(context: RawContext, origin: Origin): ColumnFacts {
  const siteColumns = context.site?.columns;
  const cached = factsByOrigin.get(origin);
  if (cached && cached.siteColumns === siteColumns) return cached;
  const { table, column } = origin;
  const [tableName, columns] = [getTableName(context, table), getTableColumns(context, table)];
  const byName = classifyColumn(tableName, column);
  const type = columns?.get(column)?.type;
  const isProvedByType = byName.dataClass === 'unproved' && type !== undefined && !isTextType(type);
  const facts: ColumnFacts = {
    siteColumns,
    tableName,
    keyColumn: table.relation ? undefined : findKeyColumn(column, columns),
    classification: isProvedByType ? { ...byName, dataClass: 'non-pii' } : byName,
  };
  factsByOrigin.set(origin, facts);
  return facts;
}

export const getKeyColumn = (context: RawContext, origin: Origin): string | undefined =>
  getColumnFacts(context, origin).keyColumn;

/** The keys that a meta or option value is read under. Unless `isPinned`, it can be read under others too. */
export function getKeys(context: RawContext, origin: Origin): { keys: string[]; isPinned: boolean } {
  const { constants, isPinned } = keysOf(context.analysis, origin, getKeyColumn(context, origin));
  const values = getConstantValues(context, constants);
  return { keys: values.map(String), isPinned: isPinned && values.every(isPlainKey) };
}

/** An unqualified name has an origin in each raw table in scope. This keeps those in the tables that have the column. */
export function getRawOrigins(context: RawContext, { origins }: Pick<Value, 'origins'>): Origin[] {
  const rawOrigins = origins.filter(({ table }) => !table.relation);
  if (rawOrigins.length < 2) return rawOrigins;
  const hasColumn = ({ table, column }: Origin): boolean | undefined =>
    getTableColumns(context, table)?.has(column) ??
    keyedColumnsOf(table)?.includes(column) ??
    (classifyColumn(getTableName(context, table), column).dataClass === 'non-pii' || undefined);
  const isElsewhere = (origin: Origin): boolean =>
    hasColumn(origin) === false ||
    (hasColumn(origin) === undefined &&
      rawOrigins.some((other) => other.token === origin.token && hasColumn(other) && !context.site));
  const remaining = rawOrigins.filter((origin) => isUnknown(origin) || !isElsewhere(origin));
  return remaining.length > 0 ? remaining : rawOrigins;
}

function classifyUnknownColumn(context: RawContext, origin: Origin): Classification {
  const tableName = getTableName(context, origin.table);
  const columnNames = getTableColumns(context, origin.table)?.keys() ?? [];
  return mergeClassifications([
    { dataClass: mayBeSecret(origin) ? 'secret' : 'pii' },
    ...[...columnNames].map((column) => classifyColumn(tableName, column)),
  ]);
}

/** In the posts store, an order's `post_excerpt` is the customer's note. */
const isCustomerNote = (context: RawContext, { table, column }: Origin): boolean =>
  column === 'post_excerpt' &&
  getPinnedValues(context, table, 'post_type')?.some((type) => type.startsWith('shop_order')) === true;

/** Undefined for a meta or option value whose key is not pinned: each row then has its own class. */
function classifyStoredValue(context: RawContext, origin: Origin): Classification | undefined {
  if (isUnknown(origin)) return classifyUnknownColumn(context, origin);
  if (isCustomerNote(context, origin)) return { dataClass: 'pii' };
  const { tableName, keyColumn, classification } = getColumnFacts(context, origin);
  if (keyColumn === undefined || isAtLeast(classification.dataClass, 'pii')) return classification;
  const { keys, isPinned } = getKeys(context, origin);
  if (!isPinned) return undefined;
  // Without a site, an input's value is not known yet.
  const isUndecided = keys.length === 0 && !context.site;
  const byKey = (isUndecided ? [''] : keys).map((key) => classifyKey(tableName, key, context.fields));
  const secretCount = byKey.filter(({ dataClass }) => dataClass === 'secret').length;
  // One secret among the keys must not take the other rows with it.
  return secretCount > 0 && secretCount < byKey.length ? undefined : mergeClassifications(byKey);
}

/** The class of what an origin contributes to its value. A test or a number that is made from a text is no text. */
export function classifyOrigin(context: RawContext, origin: Origin): Classification | undefined {
  const stored = classifyStoredValue(context, origin);
  const isLost = stored?.dataClass === 'unproved' || (stored?.dataClass === 'likely-pii' && origin.flow === 'tested');
  return origin.flow && isLost ? { ...stored, dataClass: 'non-pii' } : stored;
}

/** Whether the value is a meta key or an option name as it is stored. Each is then classified by its own shape. */
export const isKeyName = ({ isBare, origins }: Value): boolean =>
  isBare === true && origins.length > 0 && origins.every(({ column }) => Object.values(KEY_OF).includes(column));

/** `classifyUnpinned` gives the class of a value whose key is not pinned. */
export function classifyValue(
  context: RawContext,
  value: Value,
  classifyUnpinned: (origin: Origin) => Classification = () => NON_PII,
): Classification {
  if (isKeyName(value)) return NON_PII;
  const merged = mergeClassifications(
    getRawOrigins(context, value).map((origin) => classifyOrigin(context, origin) ?? classifyUnpinned(origin)),
  );
  // As in JSON_EXTRACT(settings, '$.api_secret').
  const extractsSecret =
    merged.dataClass !== 'non-pii' &&
    getConstantValues(context, value.constants ?? []).some(
      (constant) =>
        typeof constant === 'string' &&
        !/\s/.test(constant) &&
        constant.replace(/";.*/, '').split('.').some(isSecretEntryName),
    );
  return extractsSecret ? { ...merged, dataClass: 'secret' } : merged;
}
