// A relation, whether TypeScript or YAML declared it. A request for some of its columns goes in, and a masked SELECT comes out.
import type { Site } from '../wordpress/site.js';
import { identifier, sql, type Sql } from '../wordpress/sql.js';
import { forbid, NEEDS_COST, reveals } from './access.js';
import { REDACTED } from './privacy/redacted.js';
import { convertibleIfText, holdsCost, holdsPersonal, type ColumnInfo, type Lookup, type WhyOff } from './column.js';
import { aliased } from './derived.js';
import type { MetaTable } from './meta.js';
import type { Dated } from './paging.js';
import { lateral } from './planner.js';
import { buildTokenSql } from './privacy/tokens.js';
import type { Scope } from './scope.js';

/** The period of a relation that has one. A bound that is left out is open. */
export interface SalesPeriod extends Dated {
  readonly date_basis?: 'paid' | 'created' | 'completed';
}

export type Lookups = readonly (readonly [column: string, lookup: Lookup])[];

/** What a statement wants of a relation. */
export interface Request {
  readonly columns: readonly string[];
  /** Tests that every useful row passes. The statement still makes them, so a relation uses them only to find rows sooner. */
  readonly lookups: Lookups;
  period(this: void): SalesPeriod;
}

/** The parts of a relation's SELECT. */
export interface Rowset {
  /** Of a requested column, in the clear. */
  value(name: string): Sql;
  /** Called once the columns are written, since they decide what it joins. */
  from(): Sql;
  readonly where?: Sql;
  readonly groupBy?: Sql;
  readonly having?: Sql;
}

export type Open = (scope: Scope, request: Request) => Promise<Rowset>;

export interface Link {
  readonly to: string;
  /** The column on this side. If it is a list, each of its items leads to a row. */
  readonly by: string;
  /** The columns on the other side, one of which must equal it. Default: that relation's key. */
  readonly on?: readonly string[];
  readonly isMany: boolean;
  /** Values that the other side's rows must have too. */
  readonly only?: Readonly<Record<string, string>>;
  readonly whyOff?: WhyOff;
}

/** What a sum or an average leaves unsaid, unless the question has a condition on one of the paths in `unless`. */
export interface Caution {
  readonly text: string;
  readonly unless?: readonly string[];
  /** The columns that it is about. Default: all. */
  readonly columns?: readonly string[];
}

/** Where the meta of a relation's rows is kept. */
export interface MetaStore {
  table(this: void, site: Site): MetaTable;
  /** Whether a row can have a parent, whose values stand in for those that it lacks. */
  readonly hasParent?: boolean;
  readonly isOfUsers?: boolean;
}

export interface Relation {
  /** With its namespace. */
  readonly name: string;
  readonly description: string;
  readonly columns: Readonly<Record<string, ColumnInfo>>;
  /** The column that tells rows apart. */
  readonly key?: string;
  readonly links: Readonly<Record<string, Link>>;
  /** Whether statements rely on what `*` gives, so that a column which is added to it is a later one. */
  readonly hasFixedStar?: boolean;
  readonly meta?: MetaStore;
  /** Whether each row says what its money is in. If not, that is the shop's currency. */
  readonly hasCurrency?: boolean;
  /** Whether cost decides which rows it has. */
  readonly needsCost?: boolean;
  /** The columns whose bounds are its period. */
  readonly periodColumns?: readonly string[];
  readonly cautions?: readonly Caution[];
  readonly whyOff: WhyOff;
  readonly open: Open;
}

/** The columns that the engine alone asks for. No statement can name one, or collide with it. */
export const CURRENCY_COLUMN = 'the currency';
export const META_OWNER_COLUMN = 'the meta owner';
export const META_PARENT_COLUMN = 'the meta parent';

export const columnOf = ({ columns }: Pick<Relation, 'columns'>, name: string): ColumnInfo | undefined =>
  Object.hasOwn(columns, name) ? columns[name] : undefined;

/** A SELECT of these values. `values` may name columns of the rowset, and constants. */
export function selectOf({ site }: Scope, rowset: Rowset, values: readonly (readonly [string, Sql])[]): Sql {
  const { where, groupBy, having } = rowset;
  const named = values.map(([name, value]) => ({ name: identifier(name), value }));
  const apart = site.isMariaDb || groupBy ? [] : named.filter(({ value }) => value.marks.includes('subquery'));
  const list = named.map((one) => (apart.includes(one) ? sql`looked_up.${one.name}` : aliased(one)));
  return sql`SELECT ${list.length > 0 ? list : sql`1 AS present`}
    FROM ${rowset.from()} ${apart.length > 0 ? lateral(apart.map(aliased), sql`looked_up`) : sql``}
    ${where ? sql`WHERE ${where}` : sql``} ${groupBy ? sql`GROUP BY ${groupBy}` : sql``} ${having ? sql`HAVING ${having}` : sql``}`;
}

/**
 * The relation as a SELECT of the requested columns alone, as this call's caller may have them. For a masked caller a
 * personal value never leaves the database, and a cost that they may not see refuses the call.
 */
export async function selectFrom(
  scope: Scope,
  relation: Relation,
  request: Request,
  aliasOf = (name: string): string => name,
): Promise<Sql> {
  const { access } = scope;
  const readsCost = relation.needsCost || request.columns.some((name) => holdsCost(columnOf(relation, name)));
  if (readsCost && !access.seesCost) forbid(access, NEEDS_COST);
  const isClear = (name: string): boolean => !holdsPersonal(columnOf(relation, name)) || reveals(access, name);
  const rowset = await relation.open(scope, {
    ...request,
    columns: request.columns.filter((name) => isClear(name) || scope.usesTokens),
    lookups: request.lookups.filter(([name]) => isClear(name)),
  });
  const buildValue = (name: string): Sql => {
    if (isClear(name)) return convertibleIfText(columnOf(relation, name)?.type, rowset.value(name));
    return scope.usesTokens ? buildTokenSql(scope, rowset.value(name), /email|login/.test(name)) : sql`${REDACTED}`;
  };
  return selectOf(
    scope,
    rowset,
    request.columns.map((name) => [aliasOf(name), buildValue(name)]),
  );
}
