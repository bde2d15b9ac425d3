// What is known of a column. The row types, the reference page, the lint rules and the mask all come from it.
import { convertible } from '../wordpress/collations.js';
import type { Site } from '../wordpress/site.js';
import type { Sql } from '../wordpress/sql.js';
import type { Scope } from './scope.js';

/** What a column of each type is in a result. */
interface Shown {
  integer: number;
  number: number;
  text: string;
  /** Text that WordPress may have stored with HTML entities. */
  name: string;
  /** Text that is shown without its markup, and the same cut to its first words. */
  prose: string;
  summary: string;
  money: string;
  /** Money or a percentage, so it is never rounded. */
  decimal: string;
  time: string;
  day: string;
  boolean: boolean;
  /** In SQL it is the text of a JSON array. */
  list: (string | number)[];
}

export type ColumnType = keyof Shown;

/** The types that differ from another only in how they are shown. */
const VARIANTS = { name: 'text', prose: 'text', summary: 'text', decimal: 'money' } as const;

export type BaseType = Exclude<ColumnType, keyof typeof VARIANTS>;

export const baseOf = (type: ColumnType): BaseType =>
  (VARIANTS as Partial<Record<ColumnType, BaseType>>)[type] ?? (type as BaseType);

/** A value of this type, marked so that it can be compared with a text of another table. */
export const convertibleIfText = (type: ColumnType | undefined, value: Sql): Sql =>
  type !== undefined && baseOf(type) === 'text' ? convertible(value) : value;

export const isNumeric = (type: ColumnType): boolean => ['integer', 'number', 'money'].includes(baseOf(type));

/** What a column's expression is written over: one stored row under an alias. */
export interface Stored {
  readonly scope: Scope;
}

export type Expression<Row> = (row: Row) => Sql;

/** A statement's test of one column against constants. A lower or upper bound may be taken as included. */
export type Lookup =
  | { readonly is: 'one of'; readonly values: readonly (string | number)[] }
  | { readonly is: 'from' | 'to'; readonly value: string | number };

/** Gives the reason why a site cannot have something, or undefined if it can. */
export type WhyOff = (site: Site) => string | undefined;

/** A column as its readers know it. */
export interface ColumnInfo {
  readonly type: ColumnType;
  /** Absent for a plain column. */
  readonly class?: 'personal' | 'cost' | 'personal cost';
  readonly notNull?: true;
  readonly meaning: string;
  /** Statements may be older than it. So `*` leaves it out, and a bare name means it only where it can mean nothing else. */
  readonly isLater?: true;
  readonly whyOff?: WhyOff;
}

export const holdsPersonal = (column: Pick<ColumnInfo, 'class'> | undefined): boolean =>
  column?.class === 'personal' || column?.class === 'personal cost';

export const holdsCost = (column: Pick<ColumnInfo, 'class'> | undefined): boolean =>
  column?.class === 'cost' || column?.class === 'personal cost';

export const classOf = (isPersonal: boolean, isCost: boolean): ColumnInfo['class'] =>
  isPersonal && isCost ? 'personal cost' : isPersonal ? 'personal' : isCost ? 'cost' : undefined;

/** A column that is written in TypeScript, as an expression over a stored row. */
export interface Column<Row = never> extends ColumnInfo {
  readonly sql: Expression<Row>;
  /** For an expression that no index serves: a condition that one does, and that every row which passes `lookup` meets. */
  readonly indexPredicate?: (row: Row, lookup: Lookup) => Sql | undefined | Promise<Sql | undefined>;
}

export type Columns<Row = never> = Readonly<Record<string, Column<Row>>>;

/** A personal value. It is an ordinary string, but `validate` warns where one goes to a key that `pii_fields` omits. */
export type Personal = string & { readonly __personal?: true };

type ValueOf<C extends Column> =
  (C extends { class: 'personal' } ? Personal : Shown[C['type']]) | (C extends { notNull: true } ? never : null);

export type RowOf<C extends Columns> = { -readonly [Name in keyof C]: ValueOf<C[Name]> };

/** A row with the columns that `*` gives. */
export type StarredRowOf<C extends Columns> = {
  -readonly [Name in keyof C as C[Name] extends { isLater: true } ? never : Name]: ValueOf<C[Name]>;
};
