// What `analyse.ts` finds out about a statement, and what the rules and the mask then ask of it.
import { holdsPersonal, type ColumnInfo, type ColumnType } from '../model/column.js';
import { columnOf, type Relation } from '../model/relation.js';
import type { Token } from '../wordpress/sql-tokens.js';
import type { Unreadable } from './parse.js';

/** One mention of a table or a relation in a FROM clause. */
export interface Table {
  readonly token: Token;
  /** For a relation and a `{{table}}`, without its prefix. */
  readonly name: string;
  readonly alias?: string;
  readonly hasDatabaseName?: boolean;
  /** Absent for a raw table, whose columns are unknown. */
  readonly relation?: Relation;
  /** The columns that the statement reads, but for those that only a `*` in its result takes in. */
  readonly read: Set<string>;
}

/** A column that a value is made from. */
export interface Origin {
  readonly table: Table;
  /** In lower case, or `ANY_COLUMN`. */
  readonly column: string;
  readonly token: Token;
  /** The comparisons in the same item of a select list, as in `MAX(IF(meta_key = '_sku', meta_value, NULL))`. */
  readonly nearbyTests?: readonly Comparison[];
  /** What holds for its row wherever it is read, since it stands in a branch of CASE or IF. */
  readonly given?: readonly Fact[];
  /** Set where its text does not reach the value: it is only `tested`, measured or sorted by, or `converted` to a number or a date. */
  readonly flow?: 'tested' | 'converted';
  /**
   * Whether it was reached in a roundabout way. The engine treats it as any other, but the rules only warn of it:
   * an ability that loads must go on loading when the analysis learns a new way.
   */
  readonly isRoundabout?: boolean;
}

/** In place of a column's name, where it is not known which of a raw table's columns a value is. */
export const ANY_COLUMN = '*';

/** That a row's column passes one of these tests. */
export interface Fact {
  readonly table: Table;
  readonly column: string;
  readonly tests: readonly Comparison[];
  /** If not, it is only what the author seems to mean, as with a test outside the table's own SELECT. */
  readonly isProved: boolean;
}

export interface Value {
  readonly origins: readonly Origin[];
  /** Whether it is its origin's value unchanged, or the least or greatest of them. */
  readonly isBare?: boolean;
  /** Whether it is a column of the current row of one of this SELECT's own tables. */
  readonly isDirect?: boolean;
  /** What follows from its being true. Only the operators that are known to keep a fact pass one on. */
  readonly implies?: readonly Fact[];
  /** Whether it is its origin, or one JSON item of it, in full: at most trimmed, or in another letter case. */
  readonly isWhole?: boolean;
  /** The strings, numbers and inputs that go into it. */
  readonly constants?: readonly Token[];
  readonly isCount?: boolean;
  /** Where that is plain without a database. */
  readonly type?: ColumnType;
  /** The alias under which its SELECT can ask for the currency of a bare amount. */
  readonly qualifier?: string;
  /** Whether it belongs to an enclosing SELECT, and so is a constant for this one. */
  readonly isOuter?: boolean;
}

export interface OutputColumn {
  /** Absent for an expression with no alias, which the server names after its text. */
  readonly name?: string;
  readonly value: Value;
  readonly isStarred?: boolean;
  /** Whether it is a column of a table's row, unchanged, so that another such column is from the same row. */
  readonly isStored?: boolean;
  /** Whether its position is unknown, as it is behind a raw table's `*`. */
  readonly isAdrift?: boolean;
  /** Whether it can go by any name, as what a UNION puts under a raw table's `*` can. */
  readonly isWild?: boolean;
}

export interface Output {
  readonly columns: readonly OutputColumn[];
  /** The raw tables whose columns a `*` takes in. */
  readonly open: readonly Table[];
}

export interface Comparison {
  readonly subject: Value;
  readonly is: 'one of' | 'from' | 'to' | 'like' | 'other';
  /** The strings, numbers and inputs on the other side. */
  readonly constants: readonly Token[];
  /** Whether the other side is those alone, as they are. */
  readonly isPlain: boolean;
  readonly isInSelectList: boolean;
  /** Whether it stands under a NOT. */
  readonly isNegated?: boolean;
  /** Whether it is written as `:input IS NULL OR …`. */
  readonly isOptional?: boolean;
}

/** Columns that are matched against constants other than as a whole. A caller who controls one can spell them out. */
export interface Probe {
  readonly origins: readonly Origin[];
  readonly constants: readonly Token[];
  /** Whether it is a comparison by order, as with `<`. */
  readonly isRange: boolean;
}

export interface Reference {
  readonly token: Token;
  /** The raw tables, one of which must have the column. With none, no table has it. */
  readonly tables: readonly Table[];
  /** The names that would have been right. */
  readonly known: readonly string[];
}

export interface Notes {
  readonly tables: Map<Token, Table>;
  /** The columns that are filtered, joined, grouped, sorted or counted by. */
  readonly uses: Origin[];
  readonly probes: Probe[];
  readonly comparisons: Comparison[];
  /** What holds for every row of a table that counts towards the result, unless an optional test's input is absent. */
  readonly facts: Fact[];
  /** Each SUM and AVG, with the columns that are the same for all the rows that it adds. */
  readonly sums: { readonly token: Token; readonly value: Value; readonly fixed: readonly Origin[] }[];
  /** The names that are not a relation's or a subquery's columns. */
  readonly references: Reference[];
  /** Each call of a window function. */
  readonly windows: Token[];
  /** Whether one column is made of several of those. */
  mixesWindows: boolean;
  /** The names of relations' later columns, each with whether it is a whole item of a select list. */
  readonly later: Map<Token, boolean>;
  /** Whether an outer join, an aggregate or a subquery can make any column NULL. */
  makesNulls: boolean;
  /** As for an origin, but for all of its raw tables. */
  isRoundabout: boolean;
}

/** What a statement does with each column that it names. */
export interface Analysis extends Readonly<Notes> {
  readonly tokens: readonly Token[];
  readonly result: Output;
  /** If the parser could not follow it, the origins of its result are unknown. */
  readonly problem?: Unreadable;
}

export const NOTHING: Value = { origins: [] };

export const declarationOf = ({ table, column }: Origin): ColumnInfo | undefined =>
  table.relation && columnOf(table.relation, column);

export const isPersonal = (origin: Origin): boolean => holdsPersonal(declarationOf(origin));

export const madeOf = (values: readonly Value[], type?: ColumnType): Value => ({
  origins: [...new Set(values.flatMap(({ origins }) => origins))],
  constants: values.flatMap(({ constants = [] }) => constants),
  type,
});

export const roundabout = (value: Value): Value => ({
  ...value,
  origins: value.origins.map((origin) => ({ ...origin, isRoundabout: true })),
});

export const withFlow = (value: Value, flow: NonNullable<Origin['flow']>): Value => ({
  ...value,
  origins: value.origins.map((origin) => (origin.flow === 'tested' ? origin : { ...origin, flow })),
});

/** A value as it is seen from another row or another SELECT. */
export const detached = (value: Value): Value => ({ ...value, isDirect: false, implies: undefined });

/** A value of which nothing is known. Its table has no name. */
export const unknownAt = (token: Token): Value =>
  madeOf([roundabout(rawColumn({ token, name: '', read: new Set() }, ANY_COLUMN))]);

/** A value that is one or another of these, as a column of a UNION is. */
export function eitherOf(values: readonly Value[]): Value {
  const [only, ...others] = values;
  if (only && others.length === 0) return only;
  const types = new Set(values.map(({ type }) => type));
  const isBare = types.size === 1 && values.every((value) => value.isBare);
  return { ...madeOf(values, types.size === 1 ? only?.type : undefined), isBare };
}

export const rawColumn = (table: Table, column: string, token = table.token): Value => ({
  origins: [{ table, column: column.toLowerCase(), token }],
  isBare: true,
});

export const isNamed = (column: OutputColumn, name: string): boolean =>
  column.name?.toLowerCase() === name.toLowerCase();

/** The server names an expression that has no alias after its text. */
export const mayBeNamed = (column: OutputColumn, name: string): boolean =>
  column.isWild === true || (column.name === undefined && !/^[\w$\u0080-\uffff]*$/.test(name));

/** What the result holds under this key. */
export function resultOf({ result: { columns, open } }: Analysis, key: string): Value {
  const named = columns.filter((column) => isNamed(column, key)).map(({ value }) => value);
  const others = columns.flatMap((column) => {
    if (named.length === 0) return column.name === undefined ? madeOf([column.value]) : [];
    return column.isWild || (key.includes('(') && mayBeNamed(column, key)) ? roundabout(madeOf([column.value])) : [];
  });
  return eitherOf([...named, ...others, ...open.map((table) => rawColumn(table, key))]);
}

/** The same for a key that the server did send. If we know of no such column, we have misread the statement. */
export function sentAs(analysis: Analysis, key: string): Value {
  const { columns, open } = analysis.result;
  const isForeseen = open.length > 0 || columns.some((column) => column.name === undefined || isNamed(column, key));
  return isForeseen ? resultOf(analysis, key) : unknownAt(analysis.tokens[0] as Token);
}

export const relationsIn = ({ tables }: Analysis): Table[] => [...tables.values()].filter(({ relation }) => relation);
