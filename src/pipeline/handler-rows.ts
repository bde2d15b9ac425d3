// Applies the classes of a handler's statement to its rows, before the handler gets them.
import type { FieldPacket } from 'mysql2';
import { forbid, NEEDS_COST, type Access } from '../model/access.js';
import { toSnakeCase } from '../model/privacy/classifier.js';
import { isIdentifier } from '../model/privacy/read-log.js';
import type { Scope } from '../model/scope.js';
import { sentAs, type Origin, type Value } from '../query/analysis.js';
import type { RawGuard } from '../query/guard-raw.js';
import {
  getKeyColumn,
  getKeys,
  getRawOrigins,
  getTableName,
  isKeyName,
  type RawContext,
} from '../query/raw-classes.js';
import type { Query, Result } from '../wordpress/session.js';
import { isDateField, isTextField } from '../wordpress/field-types.js';
import { getRuleOfKey, guardCell, toCellRule, type CellRule } from './raw-cells.js';

export interface GuardedStatement {
  readonly context: RawContext;
  readonly scope: Scope;
  readonly guard: RawGuard;
  readonly layout: Pick<Query, 'nestTables' | 'rowsAsArray'>;
  /** The folded words of the handler's code. */
  readonly getSourceWords: () => ReadonlySet<string>;
}

type Holder = Record<string | number, unknown>;

/** Where each row has the cell of one field. */
interface Column {
  readonly field: FieldPacket;
  readonly property: string | number;
  readonly holders: readonly Holder[];
}

const NON_PII_RULE: CellRule = { dataClass: 'non-pii' };
const UNPROVED_RULE: CellRule = { dataClass: 'unproved', secretScope: 'tokens' };
const REDACTED_RULE: CellRule = { dataClass: 'non-pii', isRedacted: true };

/** Knex's `options()` can make the driver give each row as an array, or with its tables apart. */
function locateColumns({ rows, fields }: Result, { nestTables, rowsAsArray }: GuardedStatement['layout']): Column[] {
  const isNested = nestTables === true;
  const columns = fields.map((field, index) => {
    const { name, table } = field;
    return {
      field,
      property: typeof nestTables === 'string' ? table + nestTables + name : rowsAsArray && !isNested ? index : name,
      holders: (isNested ? rows.map((row) => (row as Holder)[table]) : rows) as Holder[],
    };
  });
  // Of two columns with one name, a row keeps the last.
  return columns.filter(
    (column) => isNested || columns.findLast(({ property }) => property === column.property) === column,
  );
}

/** A `*` can include a cost that the handler never uses, so the call is refused only if it reads this property. */
export function forbidOnRead(access: Access, holders: readonly object[], property: string | number): void {
  for (const holder of holders)
    Object.defineProperty(holder, property, { enumerable: true, get: () => forbid(access, NEEDS_COST) });
}

/** The rule of each row's meta value. A cost is only redacted among other keys, unless the handler's code names it. */
function getRulesByKey({ scope, getSourceWords }: GuardedStatement, table: string, keyColumn: Column): CellRule[] {
  const rules = new Map<string, CellRule>();
  const getRule = (key: string): CellRule => {
    const rule = getRuleOfKey(scope, table, key);
    const isNamed = (): boolean =>
      toSnakeCase(key)
        .split('_')
        .every((word) => getSourceWords().has(word));
    return rule.isRedacted && isNamed() ? forbid(scope.access, NEEDS_COST) : rule;
  };
  return keyColumn.holders.map((holder) => {
    const key = holder[keyColumn.property];
    return typeof key === 'string' ? rules.getOrInsertComputed(key, getRule) : REDACTED_RULE;
  });
}

function getRuleOfColumn({ context, scope, guard }: GuardedStatement, value: Value, field: FieldPacket): CellRule {
  const classification = guard.classify(value);
  const { dataClass, cost } = classification;
  const origins = getRawOrigins(context, value);
  const isDerivedNumber = dataClass !== 'secret' && !isDateField(field) && origins.every(({ flow }) => flow);
  if (!cost && !isTextField(field) && (dataClass === 'unproved' || isDerivedNumber)) return NON_PII_RULE;
  const listNames = (origin: Origin): string[] =>
    getKeyColumn(context, origin) === undefined ? [origin.column] : getKeys(context, origin).keys;
  return toCellRule(scope, classification, origins.flatMap(listNames), guard.getSecretScope(value));
}

/** One rule for the whole column, or one for each row. */
function getRules(statement: GuardedStatement, column: Column, columns: readonly Column[]): CellRule | CellRule[] {
  const { context, guard } = statement;
  const { field, holders, property } = column;
  const value = sentAs(context.analysis, field.name);
  const keyName = guard.findKeyName(value);
  const keyColumn = columns.find((other) => other.field.name === keyName);
  const [origin] = value.origins;
  if (keyColumn && origin) return getRulesByKey(statement, getTableName(context, origin.table), keyColumn);
  if (isKeyName(value))
    return holders.map((holder) => (isIdentifier(String(holder[property])) ? NON_PII_RULE : UNPROVED_RULE));
  return getRuleOfColumn(statement, value, field);
}

/** Changes the rows in place. */
export function guardRows(statement: GuardedStatement, result: Result): void {
  const { scope } = statement;
  const columns = locateColumns(result, statement.layout);
  // All rules first, since one column's rules depend on another's stored cells.
  const rulesByColumn = new Map(columns.map((column) => [column, getRules(statement, column, columns)]));
  for (const [{ field, holders, property }, rules] of rulesByColumn) {
    scope.access.readLog?.nonPii.add(field.name);
    if (!Array.isArray(rules) && rules.isRedacted) {
      forbidOnRead(scope.access, holders, property);
      continue;
    }
    for (const [index, holder] of holders.entries()) {
      const cell = holder[property];
      const guarded = guardCell(
        scope,
        holder,
        field.name,
        cell,
        Array.isArray(rules) ? (rules[index] as CellRule) : rules,
      );
      if (guarded !== cell) holder[property] = guarded;
    }
  }
}
