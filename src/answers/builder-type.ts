import type { Knex } from 'knex';
import type { RelationName, WholeRow } from './relation-types.js';

type AnyColumn = { [Name in RelationName]: keyof WholeRow<Name> }[RelationName];

/** A bare name that no relation has. Any other may belong to a table that is joined further on. */
type Misspelt<Name, Own> = string extends Name
  ? never
  : Exclude<Name, keyof Own | AnyColumn | `${string}${'.' | ' ' | '*'}${string}`>;

type IfMisspelt<Name, Own> = [Misspelt<Name, Own>] extends [never] ? never : unknown;

/** Nothing can be done with it, so the type check fails where it is used, and shows the name. */
interface NoSuchColumn<Name> {
  readonly noSuchColumn: Name;
}

/** Knex takes any text for a column, and types its rows as `any` from there on. These overloads come before its own. */
interface Spelling<Own extends object, Starred> {
  select<Name extends string>(...columns: Name[] & IfMisspelt<Name, Own>): NoSuchColumn<Misspelt<Name, Own>>;
  where<Name extends string>(column: Name & IfMisspelt<Name, Own>, ...test: unknown[]): NoSuchColumn<Name>;
  where(column: keyof Own, ...test: [value: Knex.Value] | [operator: string, value: Knex.Value]): Builder<Own, Starred>;
}

/** `Own` has every column that can be named, and `Starred` those of a row if none is. */
export type Builder<Own extends object, Starred> = Spelling<Own, Starred> & Knex.QueryBuilder<Own, Starred[]>;
