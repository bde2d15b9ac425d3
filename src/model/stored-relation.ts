// A relation that is written in TypeScript: columns as expressions over a stored row go in, and a `Relation` comes out.
import { allOf, sql, type Sql } from '../wordpress/sql.js';
import type { Column, Columns, Stored, WhyOff } from './column.js';
import { CURRENCY_COLUMN, META_OWNER_COLUMN, META_PARENT_COLUMN } from './relation.js';
import type { Link, MetaStore, Relation, Request, Rowset } from './relation.js';
import type { Scope } from './scope.js';

/** Where the rows come from. */
export interface Source<Row> extends Omit<Rowset, 'value'> {
  readonly row: Row;
}

export interface StoredRelation<Row extends Stored = Stored, C extends Columns<Row> = Columns<Row>>
  extends Pick<Relation, 'key' | 'periodColumns' | 'cautions'>, Partial<Pick<Relation, 'links' | 'whyOff'>> {
  /** Ends the sentence "One row for …". */
  readonly oneRowFor: string;
  readonly columns: C;
  /** What a row's money is in. Without it, the shop's currency. */
  currency?(this: void, row: Row): Sql;
  readonly meta?: Omit<MetaStore, 'hasParent'> & {
    id(this: void, row: Row): Sql;
    parentId?(this: void, row: Row): Sql;
  };
  source(this: void, scope: Scope, request: Request): Source<Row> | Promise<Source<Row>>;
}

export const toOne = (to: string, by: string): Link => ({ to, by, isMany: false });

export const toMany = (to: string, on: string, by = 'id'): Link => ({ to, by, on: [on], isMany: true });

/** The rows that `row` reads, whatever their status, as a relation of ids and meta. The built-ins reach the trash too. */
export const everyRowOf = <Row extends Stored & { readonly from: Sql; readonly id: Sql }>(
  { currency, meta }: Pick<StoredRelation<Row>, 'currency' | 'meta'>,
  row: Row,
): Relation =>
  relationOf<Row>('rows', {
    oneRowFor: 'each stored row',
    columns: { id: { type: 'integer', meaning: 'Its id.', sql: ({ id }) => id } },
    currency,
    meta,
    source: () => ({ row, from: () => row.from }),
  });

/** `whyOff` holds for it unless it has its own. */
export function relationOf<Row extends Stored>(
  name: string,
  stored: StoredRelation<Row>,
  whyOff: WhyOff = () => undefined,
): Relation {
  const { oneRowFor, columns, currency, meta, source: openSource, ...facts } = stored;
  const engineColumns: Readonly<Record<string, ((row: Row) => Sql) | undefined>> = {
    [CURRENCY_COLUMN]: currency ?? (({ scope }) => sql`${scope.shopCurrency}`),
    [META_OWNER_COLUMN]: meta?.id,
    [META_PARENT_COLUMN]: meta?.parentId,
  };
  return {
    name,
    description: `One row for ${oneRowFor}.`,
    columns,
    key: 'id' in columns ? 'id' : undefined,
    links: {},
    meta: meta && { table: meta.table, isOfUsers: meta.isOfUsers, hasParent: meta.parentId !== undefined },
    hasCurrency: currency !== undefined,
    whyOff,
    ...facts,
    async open(scope, request) {
      const source = await openSource(scope, request);
      const { row } = source;
      const predicates = request.lookups.map(async ([column, lookup]) =>
        columns[column]?.indexPredicate?.(row, lookup),
      );
      return {
        ...source,
        value: (column) => (engineColumns[column] ?? (columns[column] as Column<Row>).sql)(row),
        where: allOf(source.where, ...(await Promise.all(predicates))),
      };
    },
  };
}
