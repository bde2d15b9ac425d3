// Guards the raw tables of one statement for one call, whether a manifest or a handler wrote it. It refuses the call,
// or puts screens in the tables' place and classifies each column of the result.
import { forbid, NEEDS_COST } from '../model/access.js';
import {
  classifyKey,
  getNonTextThreshold,
  isAtLeast,
  isSearchableColumn,
  NON_PII,
} from '../model/privacy/classifier.js';
import type { Classification, DataClass } from '../model/privacy/classifier.js';
import { SEARCHABLE_POST_TYPES } from '../model/privacy/names.js';
import type { SecretScope } from '../model/privacy/stored-secrets.js';
import type { Scope } from '../model/scope.js';
import { isKeyword, type Token } from '../wordpress/sql-tokens.js';
import { PII_CAPABILITY } from '../wordpress/users.js';
import { ANY_COLUMN, rawColumn, type Comparison, type Origin, type Probe, type Table, type Value } from './analysis.js';
import { classifyOrigin, classifyValue, getConstantValues, getKeyColumn, getKeys } from './raw-classes.js';
import { getPinnedValues, getRawOrigins, getTableColumns, getTableName, type RawContext } from './raw-classes.js';
import { isKeyedValue, KEY_OF, keyedColumnsOf, keysOf } from './raw.js';
import { buildScreen, COUPON_CODE_COLUMNS, getStoredColumn, isWhole, mayHoldCouponCode } from './screen.js';
import { screenColumn, type ScreenRule } from './screen.js';
import { withoutSemijoins } from './semijoins.js';

export interface RawPolicy {
  /**
   * A handler gets PII as it is stored, and its result is redacted later. It may also read a listed cost, with the
   * capability. A manifest's `sql` has its rows redacted at once.
   */
  readonly isHandler: boolean;
  isCallerControlled(this: void, constant: Token): boolean;
  /** The lowest class that this caller may not get under this output key, or match by part under this column name. */
  getThreshold(this: void, name: string): DataClass;
  /** Whether a column of the result can reach the caller. */
  isOutput(this: void, name: string): boolean;
}

export interface RawGuard {
  readonly replaced: ReadonlyMap<Token, string>;
  /** The class of what is left in this value after the screens. */
  classify(value: Value): Classification;
  /** How to look for secrets inside this value. Undefined if it is proved to hold neither a secret nor PII. */
  getSecretScope(value: Value): SecretScope | undefined;
  /** For a meta or option value that no screen covers: the column of the result that holds each row's key. */
  findKeyName(value: Value): string | undefined;
}

interface ResultColumn {
  readonly name: string;
  readonly value: Value;
  /** Whether it is a column of a table's row as it is stored. */
  readonly isStored: boolean;
  readonly isStarred?: boolean;
}

const SECRET: Classification = { dataClass: 'secret' };
const PII: Classification = { dataClass: 'pii' };
const NUMBER_OR_DATE = /^[-+]?\d[\d .:T-]*Z?$/;

const isSameColumn = (a: Origin, b: Origin): boolean => a.table === b.table && a.column === b.column;

function listResultColumns(context: RawContext): ResultColumn[] {
  const { columns, open } = context.analysis.result;
  const starred = open.flatMap((table) =>
    [
      ...(getTableColumns(context, table)
        ?.values()
        .map(({ name }) => name) ??
        keyedColumnsOf(table) ??
        []),
    ].map((name) => ({ name, value: rawColumn(table, name), isStored: true, isStarred: true })),
  );
  return [...columns.map(({ name = '', value, isStored = false }) => ({ name, value, isStored })), ...starred];
}

class Guard implements RawGuard {
  readonly replaced = new Map<Token, string>();
  readonly #columns: readonly ResultColumn[];
  /** For each table, the rule of each column that is screened. */
  readonly #screens = new Map<Table, Map<string, ScreenRule>>();

  constructor(
    private readonly context: RawContext,
    private readonly scope: Scope,
    private readonly policy: RawPolicy,
  ) {
    this.#columns = listResultColumns(context);
    const { uses, probes, comparisons } = context.analysis;
    const outputs = this.#columns.filter(({ name, isStarred }) => !isStarred || policy.isOutput(name));
    // A cost column behind a `*` is dealt with in the rows, since the author may never use it.
    const readOrigins = outputs
      .flatMap(({ value, isStarred }) =>
        getRawOrigins(context, value).filter((origin) => !isStarred || getKeyColumn(context, origin) !== undefined),
      )
      .concat(getRawOrigins(context, { origins: uses }));
    for (const origin of readOrigins) this.#checkAccess(origin);
    for (const probe of probes) this.#checkProbe(probe);
    for (const comparison of comparisons) this.#screenComparison(comparison);
    for (const column of outputs) this.#screenOutput(column);
    for (const [table, rules] of this.#screens) this.#replaceTable(table, rules);
  }

  classify(value: Value): Classification {
    const { isHandler } = this.policy;
    // A handler could make the same test in its own code.
    const origins = isHandler ? value.origins.filter(({ flow }) => flow !== 'tested') : value.origins;
    const classification = classifyValue(this.context, { ...value, origins }, (origin) =>
      this.#classifyUnpinned(origin),
    );
    return classification.cost === 'known' && !isHandler ? SECRET : classification;
  }

  getSecretScope(value: Value): SecretScope | undefined {
    const { dataClass } = classifyValue(this.context, value, () => PII);
    if (dataClass === 'non-pii') return undefined;
    return value.isBare && value.origins.some(({ column }) => column === 'option_value') ? 'tokens' : 'named';
  }

  findKeyName({ origins: [origin, ...others] }: Value): string | undefined {
    const keyColumn = origin && others.length === 0 ? getKeyColumn(this.context, origin) : undefined;
    if (!origin || keyColumn === undefined || !this.policy.isHandler) return undefined;
    const findStored = (column: string): ResultColumn[] =>
      this.#columns.filter(({ value }) => value.origins.some((other) => isSameColumn(other, { ...origin, column })));
    const isUnambiguous = ({ name, isStored }: ResultColumn): boolean =>
      isStored && this.#columns.filter((other) => other.name === name).length === 1;
    return findStored(origin.column).every(isUnambiguous) ? findStored(keyColumn).find(isUnambiguous)?.name : undefined;
  }

  #getKeys(origin: Origin): string[] {
    return getKeyColumn(this.context, origin) === undefined ? [] : getKeys(this.context, origin).keys;
  }

  #classifyUnpinned({ table, column, flow }: Origin): Classification {
    if (flow === 'tested') return NON_PII;
    if (!this.#screens.get(table)?.has(column)) return SECRET;
    // A manifest's screen has already redacted what this caller may not have.
    return this.policy.isHandler ? PII : NON_PII;
  }

  /** Refuses a cost without its capability, and a secret or cost key that the caller chose for a manifest. */
  #checkAccess(origin: Origin): void {
    const { context, scope, policy } = this;
    const keys = this.#getKeys(origin);
    const byKey = keys.map((key) => classifyKey(getTableName(context, origin.table), key, context.fields));
    const costs = [classifyOrigin(context, origin), ...byKey].map((classification) => classification?.cost);
    if (!scope.access.seesCost && costs.some((cost) => cost === 'likely' || (cost && policy.isHandler)))
      forbid(scope.access, NEEDS_COST);
    if (policy.isHandler) return;
    const isRestricted = (index: number): boolean =>
      byKey[index]?.dataClass === 'secret' || byKey[index]?.cost === 'known';
    if (!keys.some((_, index) => isRestricted(index))) return;
    const inputValues = Object.values(context.inputs).flat();
    if (keys.some((key, index) => isRestricted(index) && inputValues.includes(key)))
      forbid(scope.access, 'That key holds a secret or a cost, which this tool cannot read.');
    this.#addScreen(origin, 'secret');
  }

  /** The threshold of a column that is matched against: that of its own name, its key, or an output key that carries it. */
  #getProbeThreshold(origin: Origin): DataClass {
    const { policy } = this;
    const keys = this.#getKeys(origin);
    const carriers = this.#columns.filter(({ value }) =>
      value.origins.some((other) => isSameColumn(other, origin) && !other.flow),
    );
    return [origin.column, ...(keys.length === 1 ? keys : []), ...carriers.map(({ name }) => name)]
      .map(policy.getThreshold)
      .reduce((highest, threshold) => (isAtLeast(threshold, highest) ? threshold : highest));
  }

  #isSearchable({ table, column }: Origin): boolean {
    const tableName = getTableName(this.context, table);
    const types = tableName === 'posts' ? getPinnedValues(this.context, table, 'post_type') : [];
    return (
      Object.values(KEY_OF).includes(column) ||
      (isSearchableColumn(tableName, column) && types?.every((type) => SEARCHABLE_POST_TYPES.includes(type)) === true)
    );
  }

  /** A caller who can match a part of a value can spell all of it out, one call after another. */
  #checkProbe(probe: Probe): void {
    const { context, scope, policy } = this;
    // A caller who chooses the key aims the author's pattern.
    const keyConstants = probe.origins.flatMap((origin) =>
      !policy.isHandler && isKeyedValue(origin) && classifyOrigin(context, origin)?.dataClass === 'pii'
        ? keysOf(context.analysis, origin).constants
        : [],
    );
    const values = getConstantValues(context, [...probe.constants, ...keyConstants].filter(policy.isCallerControlled));
    if (values.length === 0) return;
    const isText = values.some((value) => typeof value === 'string' && !(probe.isRange && NUMBER_OR_DATE.test(value)));
    for (const origin of getRawOrigins(context, probe)) {
      const threshold = this.#getProbeThreshold(origin);
      const pinned = classifyOrigin(context, origin);
      const isScreened = !pinned && this.#addScreen(origin, isText ? threshold : getNonTextThreshold(threshold), true);
      const { dataClass } = pinned ?? (isScreened ? (policy.isHandler ? PII : NON_PII) : SECRET);
      const isExempt = dataClass === 'unproved' && (!isText || this.#isSearchable(origin));
      if (isAtLeast(dataClass, threshold) && !isExempt) forbid(scope.access, describeProbe(origin, dataClass));
      this.#screenSecretKeys(origin);
      const mayHoldSecret = pinned && dataClass !== 'non-pii' && isText && !this.#isSearchable(origin);
      if (mayHoldSecret) this.#addScreen(origin, 'secret', true);
    }
  }

  /** Whether the value is a whole stored text, or the entry of one that a JSON path names. */
  #keepsEntryNames({ isBare, isWhole: isWholeValue, constants = [] }: Value): boolean {
    const isNamingPath = (constant: unknown): boolean =>
      !String(constant).startsWith('$') || /^\$(\.\w+)+$/.test(String(constant));
    return isBare === true || (isWholeValue === true && getConstantValues(this.context, constants).every(isNamingPath));
  }

  /** A cost has few possible values, so even matching it as a whole would reveal it. */
  #screenComparison({ subject, constants }: Comparison): void {
    for (const origin of getRawOrigins(this.context, subject))
      if (!classifyOrigin(this.context, origin) && constants.some(this.policy.isCallerControlled))
        this.#addScreen(origin, 'secret');
  }

  #screenOutput({ name, value }: ResultColumn): void {
    const { context, scope, policy } = this;
    const threshold = policy.getThreshold(name);
    const isClassifiedByRow = this.findKeyName(value) !== undefined;
    for (const origin of getRawOrigins(context, value)) {
      const { table, column, flow } = origin;
      this.#screenSecretKeys(origin);
      // A test by the author's own constants gives nothing of a value away, and a screen would change its figure.
      if (flow === 'tested') continue;
      const pinned = classifyOrigin(context, origin);
      if (!isClassifiedByRow && !pinned) this.#addScreen(origin, flow ? getNonTextThreshold(threshold) : threshold);
      const isRedactedAnyway = threshold === 'unproved' && !policy.isHandler;
      if (isRedactedAnyway) continue;
      // An expression can cut off the name by which a secret entry is known, so the database must look first.
      if (!flow && pinned?.dataClass !== 'non-pii' && !this.#keepsEntryNames(value) && !this.#isSearchable(origin))
        this.#addScreen(origin, 'secret', true);
      const tableName = getTableName(context, table);
      if (!mayHoldCouponCode(scope, tableName, column)) continue;
      const { typeColumn = '', type = '' } = COUPON_CODE_COLUMNS[tableName] ?? {};
      // Whoever gives the whole value already has it, and a screen would hide the column's index.
      const isGiven = getPinnedValues(context, table, column) !== undefined;
      if (!isGiven && getPinnedValues(context, table, typeColumn)?.includes(type) !== false)
        this.#addScreen(origin, 'secret');
    }
  }

  /** Every screen of `usermeta` leaves out the rows whose key is a secret. */
  #screenSecretKeys(origin: Origin): void {
    const { table, column } = origin;
    const isUserKey = column === 'meta_key' && getTableName(this.context, table).endsWith('usermeta');
    if (isUserKey && !getPinnedValues(this.context, table, column)) this.#addScreen(origin, 'secret');
  }

  /** Returns false if the table cannot be screened. Of two rules for one column, the stricter holds. */
  #addScreen({ table, column }: Origin, requested: DataClass, hidesSecretArrays = false): boolean {
    const { context, scope, policy } = this;
    const { tokens, problem } = context.analysis;
    // A derived table has no full-text index.
    const isFullText = tokens.some((token) => isKeyword(token, 'AGAINST'));
    if (problem || isFullText || column === ANY_COLUMN || !getTableColumns(context, table) || !isWhole(tokens, table))
      return false;
    const rules = this.#screens.getOrInsert(table, new Map());
    const previous = rules.get(column);
    const threshold = policy.isHandler ? 'secret' : requested;
    rules.set(column, {
      threshold: previous && isAtLeast(threshold, previous.threshold) ? previous.threshold : threshold,
      costThreshold: scope.access.seesCost ? (policy.isHandler ? undefined : 'known') : 'likely',
      keepsJson: true,
      hidesSecretArrays: hidesSecretArrays || previous?.hidesSecretArrays === true,
    });
    return true;
  }

  #replaceTable(table: Table, rules: ReadonlyMap<string, ScreenRule>): void {
    const { context, scope } = this;
    const columns = getTableColumns(context, table);
    const row = { scope, table: getTableName(context, table), columns, getColumn: getStoredColumn };
    const values = [...(columns ?? [])].map(([column, { name }]) => {
      const rule = rules.get(column);
      return [name, rule ? screenColumn(row, column, rule) : getStoredColumn(name)] as const;
    });
    const isLateral = !scope.site.isMariaDb && values.some(([, value]) => value.marks.includes('subquery'));
    const replacements = [
      ...buildScreen(row, context.analysis, table, values),
      ...(isLateral ? withoutSemijoins(context.analysis) : []),
    ];
    for (const [token, text] of replacements) this.replaced.set(token, text);
  }
}

function describeProbe({ column }: Origin, dataClass: DataClass): string {
  const start = `This matches an argument against a part of ${column}`;
  if (dataClass === 'secret') return `${start}, which can hold a secret.`;
  const needs = `needs the WordPress capability ${PII_CAPABILITY}`;
  return dataClass === 'pii'
    ? `${start}, which is PII. That ${needs}. A masked caller can match it only as a whole.`
    : `${start}, which is not proved non-PII. That ${needs}, or ${column} in the manifest's non_pii_fields.`;
}

/** Throws `forbidden`. */
export const guardRawTables = (context: RawContext, scope: Scope, policy: RawPolicy): RawGuard =>
  new Guard(context, scope, policy);
