// Decides from its name whether a raw column, a meta or option key, or an output key is PII, a secret or a cost.
// Manifests, handlers, declarations and `discover` all ask here.
import { LRUCache } from 'lru-cache';
import type { ConfigFile } from '../../config/config.gen.js';
import { literally } from '../values.js';
import * as names from './names.js';
import type { Certainty, NamePatterns, PatternsByTable } from './names.js';

type Fields = NonNullable<ConfigFile['fields']>;
type Field = NonNullable<Fields['orders']>[string];

/** In ascending sensitivity. `unproved` applies only to text. An author may vouch for `unproved` and `likely-pii`. */
const DATA_CLASSES = ['non-pii', 'unproved', 'likely-pii', 'pii', 'secret'] as const;

export type DataClass = (typeof DATA_CLASSES)[number];

export interface Classification {
  readonly dataClass: DataClass;
  /** Independent of `dataClass`, since it needs another capability. An author may deny a `likely` one. */
  readonly cost?: 'known' | 'likely';
}

export const NON_PII: Classification = { dataClass: 'non-pii' };

export const isAtLeast = (dataClass: DataClass, threshold: DataClass): boolean =>
  DATA_CLASSES.indexOf(dataClass) >= DATA_CLASSES.indexOf(threshold);

/** A number or a date is no raw text, so it needs no proof. */
export const getNonTextThreshold = (threshold: DataClass): DataClass =>
  threshold === 'unproved' ? 'likely-pii' : threshold;

export const mergeClassifications = (classifications: readonly Classification[]): Classification =>
  classifications.reduce(
    (merged, { dataClass, cost }) => ({
      dataClass: isAtLeast(dataClass, merged.dataClass) ? dataClass : merged.dataClass,
      cost: merged.cost === 'known' ? 'known' : (cost ?? merged.cost),
    }),
    NON_PII,
  );

export const toWholePattern = (patterns: readonly string[]): string => `^(${patterns.join('|')})$`;

/** Approximates the equality of a WordPress collation, which ignores accents and trailing spaces. */
const normalizeName = (name: string): string =>
  name
    .normalize('NFKD')
    .replaceAll(/[\p{M}\p{C}]/gu, '')
    .trimEnd();

/** `_VenuePhone` becomes `venue_phone`, and `your-phone` becomes `your_phone`. */
export const toSnakeCase = (name: string): string =>
  normalizeName(name)
    .replaceAll(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replaceAll(/[^a-z\d]+/g, '_')
    .replaceAll(/^_|_$/g, '');

function createNameTest(...patterns: string[]): (name: string) => boolean {
  const regex = new RegExp(toWholePattern(patterns), 'i');
  return (name) => regex.test(name);
}

function createWordTest(...patterns: string[]): (name: string) => boolean {
  const regex = new RegExp(patterns.join('|'));
  return (name) => regex.test(toSnakeCase(name));
}

function createTableTest(patterns: PatternsByTable): (table: string, name: string) => boolean {
  const tests = new Map(Object.entries(patterns).map(([table, pattern]) => [table, createNameTest(pattern)]));
  return (table, name) => tests.get(table)?.(name) === true;
}

function createMatcher({ certain, likely }: NamePatterns): (name: string) => Certainty | undefined {
  const [isCertain, isListed] = [createNameTest(...certain), createNameTest(...certain, ...likely)];
  return (name) => (isCertain(name) ? 'certain' : isListed(normalizeName(name)) ? 'likely' : undefined);
}

// Secrets and cost

const matchSecretKey = createMatcher(names.SECRET_KEYS);
const matchCostKey = createMatcher(names.COST_KEYS);
const isSecretColumn = createNameTest(...names.SECRET_COLUMNS);
const isSecretColumnOfTable = createTableTest(names.SECRET_COLUMNS_BY_TABLE);
const hasSecretWord = createWordTest(names.SECRET_WORDS);
const hasCostWord = createWordTest(names.COST_WORDS);
const hasLikelyCostWord = createWordTest(names.LIKELY_COST_WORDS);

/** A key that a manifest's `sql` may not read: a listed secret, or a listed cost, which only a relation can guard. */
export const matchRestrictedKey = (key: string): Certainty | undefined => matchSecretKey(key) ?? matchCostKey(key);

/** The same for a column. */
export const isRestrictedColumn = createNameTest(...names.SECRET_COLUMNS, names.COST_COLUMNS);

export const hasSecretColumns = createNameTest(names.TABLES_WITH_SECRETS);
export const isSettingsKey = createNameTest(names.SETTINGS_KEYS);
export const isSecretName = (name: string): boolean => isSecretColumn(name) || hasSecretWord(name);
export const isSecretEntryName = createWordTest(names.SECRET_WORDS, ...names.SECRET_ENTRY_WORDS);
export const isPossibleSecretName = createWordTest(...names.POSSIBLE_SECRET_WORDS);
export const isOpaqueName = createWordTest(names.OPAQUE_WORDS);

/** `cost_center_id` is an id, and no amount. */
export function matchCostName(name: string): Classification['cost'] {
  if (matchCostKey(name) ?? hasCostWord(name)) return 'known';
  return hasLikelyCostWord(name) && !/_ids?$/.test(toSnakeCase(name)) ? 'likely' : undefined;
}

// PII

const matchListedPiiColumn = createMatcher(names.PII_COLUMNS);
const isPiiColumnOfTable = createTableTest(names.PII_COLUMNS_BY_TABLE);
const isAmbiguousPiiColumn = createNameTest(names.AMBIGUOUS_PII_COLUMNS);
const isTableOfPeople = createNameTest(names.TABLES_OF_PEOPLE);
const isPiiKeyOfUsers = createNameTest(names.PII_KEYS_OF_USERS);
const isCheckoutFieldKey = createNameTest(names.CHECKOUT_FIELD_KEYS);
const hasLikelyPiiWord = createWordTest(...names.LIKELY_PII_WORDS);
const hasPiiOutputKeyWord = createWordTest(names.PII_OUTPUT_KEY_WORDS);
const isPersonOutputKey = createWordTest(names.PERSON_OUTPUT_KEY_WORDS);

const isCountOrFlagName = createWordTest(names.COUNT_OR_FLAG_WORDS);
export const isPersonName = createNameTest(names.PERSON_NAMES);

/** A key that no declaration may call non-PII, in any table. */
export const matchPiiKey = createMatcher(names.PII_KEYS);

export const matchPiiColumn = (table: string, column: string): Certainty | undefined =>
  matchListedPiiColumn(column) ?? (isPiiColumnOfTable(table, column) ? 'likely' : undefined);

/** Whether a column or key of this name is PII unless its author says otherwise, whatever its type. */
export const isLikelyPiiName = (name: string): boolean =>
  matchListedPiiColumn(toSnakeCase(name)) !== undefined || hasLikelyPiiWord(name);

export const isPiiOutputKey = (key: string, parentKey = ''): boolean =>
  !/^(has|is|total|num)_/.test(toSnakeCase(key)) &&
  (hasPiiOutputKeyWord(key) || (/^(name|login)$/i.test(key) && isPersonOutputKey(parentKey)));

// Whole classifications. `table` is without its prefix.

const isNonPiiColumn = createTableTest(names.NON_PII_COLUMNS);
const isNonPiiKey = createTableTest(names.NON_PII_KEYS);

export const isSearchableColumn = createTableTest(names.SEARCHABLE_COLUMNS);

const classifyUnlistedName = (name: string): DataClass =>
  isLikelyPiiName(name) && !isCountOrFlagName(name) ? 'likely-pii' : 'unproved';

/** A handler's reads are classified at every call, and a caller can choose a key, so the cache is bounded. */
function memoize(classify: (table: string, name: string) => Classification): typeof classify {
  const cache = new LRUCache<string, Classification>({ maxSize: 200_000, sizeCalculation: (_, key) => key.length });
  return (table, name) => {
    const key = `${table}\0${name}`;
    let classification = cache.get(key);
    if (!classification) cache.set(key, (classification = classify(table, name)));
    return classification;
  };
}

export const classifyColumn = memoize((table, column) => {
  const cost = matchCostName(column);
  if (isNonPiiColumn(table, column) || cost === 'known') return { dataClass: 'non-pii', cost };
  if (isSecretName(column) || isSecretColumnOfTable(table, column)) return { dataClass: 'secret' };
  if (!matchPiiColumn(table, column)) return { dataClass: classifyUnlistedName(column), cost };
  return { dataClass: isTableOfPeople(table) || !isAmbiguousPiiColumn(column) ? 'pii' : 'likely-pii', cost };
});

/** An option that is named for a cost or a margin is a setting, such as a fee or a layout's. */
const classifyUndeclaredKey = memoize((table, key) => {
  const cost = matchCostName(key);
  if (cost === 'known') return { dataClass: 'non-pii', cost };
  if (matchSecretKey(key) ?? hasSecretWord(key)) return { dataClass: 'secret' };
  if (matchPiiKey(key) ?? (table === 'usermeta' && isPiiKeyOfUsers(normalizeName(key)))) return { dataClass: 'pii' };
  if (isNonPiiKey(table, key)) return NON_PII;
  return {
    dataClass: isCheckoutFieldKey(key) ? 'likely-pii' : classifyUnlistedName(key),
    cost: table === 'options' ? undefined : cost,
  };
});

const listFields = (fields: Fields): Field[] =>
  Object.values(fields).flatMap((fieldsOfRelation) => Object.values(fieldsOfRelation));

/** The tables that `fields` are stored in. */
const FIELD_TABLES = ['postmeta', 'wc_orders_meta'];

export function classifyKey(table: string, key: string, fields: Fields): Classification {
  const undeclared = classifyUndeclaredKey(table, key);
  const declarations = listFields(fields).filter(({ meta }) => meta.toLowerCase() === normalizeName(key).toLowerCase());
  if (declarations.length === 0) return undeclared;
  const isDenied = undeclared.cost === 'likely' && declarations.every(({ cost }) => cost === false);
  const cost = declarations.some((field) => field.cost) ? 'known' : isDenied ? undefined : undeclared.cost;
  if (isAtLeast(undeclared.dataClass, 'pii')) return { ...undeclared, cost };
  if (declarations.some(({ personal }) => personal)) return { dataClass: 'pii', cost };
  return { dataClass: FIELD_TABLES.includes(table) ? 'non-pii' : undeclared.dataClass, cost };
}

/** `classifyKey` as regular expressions, with which the database classifies each row by its own key. */
export interface KeyPatterns {
  /** Redacted in any case. */
  readonly denied: string;
  /** Redacted unless the key matches `allowed`. */
  readonly suspected?: string;
  readonly allowed: string;
}

/** The patterns of the keys whose class is at least `threshold`, and of the cost keys that are at least `costThreshold`. */
export function buildKeyPatterns(
  table: string,
  fields: Fields,
  threshold: DataClass,
  costThreshold?: Classification['cost'],
): KeyPatterns {
  const getDeclaredKeys = (test: (field: Field) => boolean | undefined): string[] =>
    listFields(fields).flatMap((field) => (test(field) ? literally(field.meta) : []));
  const isRedacted = (dataClass: DataClass): boolean => isAtLeast(dataClass, threshold);
  const deniedKeys = [
    ...Object.values(names.SECRET_KEYS),
    costThreshold ? [...Object.values(names.COST_KEYS).flat(), ...getDeclaredKeys(({ cost }) => cost)] : [],
    isRedacted('pii') ? [...Object.values(names.PII_KEYS).flat(), ...getDeclaredKeys(({ personal }) => personal)] : [],
    isRedacted('pii') && table === 'usermeta' ? [names.PII_KEYS_OF_USERS] : [],
  ].flat();
  const suspected = [
    ...(costThreshold === 'likely' && table !== 'options' ? [names.LIKELY_COST_WORDS] : []),
    ...(isRedacted('pii') ? [toWholePattern([names.CHECKOUT_FIELD_KEYS])] : []),
    ...(isRedacted('likely-pii') ? names.LIKELY_PII_WORDS : []),
    ...(isRedacted('unproved') ? ['^'] : []),
  ];
  const isAllowed = ({ personal, cost, meta }: Field): boolean =>
    !personal && (costThreshold !== 'likely' || cost === false || !matchCostName(meta));
  return {
    denied: [toWholePattern(deniedKeys), names.SECRET_WORDS, ...(costThreshold ? [names.COST_WORDS] : [])].join('|'),
    suspected: suspected.length > 0 ? suspected.join('|') : undefined,
    allowed: toWholePattern([
      Object.hasOwn(names.NON_PII_KEYS, table) ? (names.NON_PII_KEYS[table] as string) : '(?!)',
      ...listFields(fields).flatMap((field) =>
        FIELD_TABLES.includes(table) && isAllowed(field) ? literally(field.meta) : [],
      ),
    ]),
  };
}
