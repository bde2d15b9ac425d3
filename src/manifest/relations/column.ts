// One column of a declaration. Its keys go in, and out comes a column with its type, its class and its value.
import { baseOf, classOf, type ColumnType } from '../../model/column.js';
import { converted, lookupOfStored, type Conversion } from '../../model/conversion.js';
import { metaIn, type LayerColumn, type LayerValue } from '../../model/layer.js';
import { isLikelyPiiName, matchCostName } from '../../model/privacy/classifier.js';
import { REDACTED } from '../../model/privacy/redacted.js';
import { hasSecretEntry } from '../../model/privacy/stored-secrets.js';
import type { MetaStore } from '../../model/relation.js';
import type { Site } from '../../wordpress/site.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import type { Surroundings } from './author-sql.js';
import { refuse } from './declaration.js';
import { findName, readExpression, type Named, type Names } from './expression.js';
import { isText, type Lineage } from './lineage.js';
import { lineageOfKey, type Place } from './raw-lineage.js';
import type { ColumnKeys } from './relation.gen.js';

type Keys = NonNullable<ColumnKeys>;

export interface DeclaredColumn extends LayerColumn, Pick<Lineage, 'size' | 'whyMissing'> {
  /** Whether it is personal only because nobody has said otherwise. */
  readonly isPresumedPersonal: boolean;
}

/** What a relation's source offers a column. */
export interface ColumnSource {
  readonly names: Names;
  readonly meta?: MetaStore;
}

/** A conversion names its value this many times, at most. */
const CONVERSION_GROWTH = 3;
const MAX_SIZE = 500_000;

export function checkSize({ path }: Place, size: number): void {
  if (size > MAX_SIZE)
    refuse(
      path,
      'relation-limit',
      'With all that it names written out, this is too large.',
      'Build it on fewer steps.',
    );
}

function typeOf({ type: named }: Keys, { column }: Lineage): ColumnType {
  const type = named === 'string' ? 'text' : named;
  return column &&
    (type === undefined || baseOf(type) === baseOf(column.type)) &&
    !(type === 'name' && column.type === 'text')
    ? column.type
    : (type ?? 'text');
}

/** How the value is stored, which for a relation's own time is known. */
function storageOf({ path }: Place, keys: Keys, type: ColumnType, lineage: Lineage): Conversion['stored'] {
  const { stored } = keys;
  const isDate = type === 'time' || type === 'day';
  if (stored !== undefined && (stored === 'cents' ? type !== 'money' : !isDate))
    refuse(
      [...path, 'stored'],
      'invalid-column',
      `"stored: ${stored}" does not go with the type ${type}.`,
      'Remove it, or change the type.',
    );
  if (lineage.column?.type === 'time' && isDate) return 'utc';
  if (type === 'time' && stored === undefined && lineage.isRaw)
    refuse(
      path,
      'time-zone',
      'A raw time does not say which clock it is on.',
      'Add "stored: utc", "stored: local" for the site\'s own time zone, or "stored: unix".',
    );
  return stored;
}

function isPersonal({ path }: Place, name: string, { personal }: Keys, type: ColumnType, lineage: Lineage): boolean {
  if (personal === false && lineage.personal !== undefined && type !== 'boolean')
    refuse(
      [...path, 'personal'],
      'personal-column',
      `${lineage.personal} is personal data, and so is what is made from it.`,
      'Remove "personal: false". Only a boolean that is made from personal data can have it.',
    );
  if (personal !== undefined) return personal;
  if (lineage.personal !== undefined || lineage.looksPersonal) return true;
  return lineage.isRaw === true
    ? isText(type) || isLikelyPiiName(name)
    : !lineage.column && !isText(type) && isLikelyPiiName(name);
}

/** A column that a relation already has under this name keeps its class. */
function isCost(name: string, { cost }: Keys, lineage: Lineage, sourceColumn: string | undefined): boolean {
  const isInherited = sourceColumn === name && !lineage.isRaw;
  return (
    lineage.isCost === true ||
    (cost ?? (lineage.looksLikeCost === true || (!isInherited && matchCostName(name) !== undefined)))
  );
}

export async function readColumn(
  around: Surroundings,
  source: ColumnSource,
  name: string,
  given: ColumnKeys,
): Promise<DeclaredColumn> {
  const keys = given ?? {};
  const { meta: key, sql: text } = keys;
  const place = { path: ['columns', name], guardsCost: keys.cost };
  const at = (step: string): Place => ({ ...place, path: [...place.path, step] });

  const named: Named | undefined =
    text !== undefined
      ? await readExpression(around, source.names, at('sql'), text)
      : key === undefined
        ? await findName(source.names, place, name)
        : undefined;
  const lineage = named?.lineage ?? lineageOfKey(at('meta'), key ?? '', around.fields, source.meta?.isOfUsers === true);
  const type = typeOf(keys, lineage);
  const isKept = lineage.column !== undefined && baseOf(lineage.column.type) === baseOf(type);
  if (lineage.column && !isKept && text === undefined)
    refuse(
      at('type').path,
      'invalid-column',
      `${name} is of the type ${baseOf(lineage.column.type)}, and keeps it.`,
      'Remove "type".',
    );
  if (keys.cost === false && lineage.isCost)
    refuse(
      at('cost').path,
      'invalid-column',
      'It is made from a cost, and nothing lifts that.',
      'Remove "cost: false".',
    );
  const stored = storageOf(place, keys, type, lineage);
  const isUnchanged =
    isKept && !lineage.isRaw && stored !== 'cents' && (type !== 'boolean' || lineage.column?.notNull === true);
  const size = lineage.size * (isUnchanged ? 1 : CONVERSION_GROWTH);
  checkSize(place, size);

  const conversionOn = (site: Site): Conversion => ({ type, stored, given: lineage.given?.(site) });
  const convert = (site: Site, value: Sql): Sql => (isUnchanged ? value : converted(site, conversionOn(site), value));
  const personal = isPersonal(place, name, keys, type, lineage);
  const sourceColumn = named?.sourceColumn;
  return {
    type,
    class: classOf(personal, isCost(name, keys, lineage, named?.sourceColumn)),
    isPresumedPersonal: personal && keys.personal === undefined && lineage.personal === undefined,
    notNull: isUnchanged ? lineage.column?.notNull : undefined,
    meaning: keys.description?.trim() ?? (isKept ? lineage.column?.meaning : undefined) ?? '',
    whyOff: lineage.whyOff,
    whyMissing: lineage.whyMissing,
    size,
    value: named
      ? async (row) => convert(row.scope.site, await named.value(row))
      : metaValue(at('meta'), source, key ?? '', type, convert),
    pushDown(lookup, site) {
      const own = isUnchanged ? lookup : lookupOfStored(conversionOn(site), lookup);
      return own && sourceColumn !== undefined ? [[sourceColumn, own]] : [];
    },
  };
}

function metaValue(
  { path }: Place,
  { meta: store }: ColumnSource,
  key: string,
  type: ColumnType,
  convert: (site: Site, value: Sql) => Sql,
): LayerValue {
  if (!store)
    refuse(
      path,
      'invalid-column',
      'The rows of this relation have no meta.',
      'Only posts, products, orders, order lines, users, comments and terms have. For a table of a plugin, write a subquery in "sql".',
    );
  const unlessSecret = (stored: Sql, value: Sql): Sql =>
    isText(type) ? sql`IF(${hasSecretEntry(stored)}, ${REDACTED}, ${value})` : value;
  // A boolean has a value also where the key has no row.
  return type === 'boolean'
    ? (row) => convert(row.scope.site, metaIn(row, store, key))
    : (row) => metaIn(row, store, key, (value) => unlessSecret(value, convert(row.scope.site, value)));
}
