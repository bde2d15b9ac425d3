// Columns that are worked out from another relation's. Every declaration in YAML, and `fields`, is such a layer over a source.
import type { Site } from '../wordpress/site.js';
import { identifier, sql, type Sql } from '../wordpress/sql.js';
import type { ColumnInfo, Lookup } from './column.js';
import { metaOf, type Read } from './meta.js';
import { CURRENCY_COLUMN, META_OWNER_COLUMN, META_PARENT_COLUMN, selectOf } from './relation.js';
import type { Lookups, MetaStore, Open, Relation } from './relation.js';
import type { Scope } from './scope.js';

/** What a layer's expression is written over. Its values are in the clear. */
export interface LayerRow {
  readonly scope: Scope;
  source(this: void, name: string): Sql;
  /** The layer's own column of that name, or else the source's. */
  column(this: void, name: string): Promise<Sql>;
}

export type LayerValue = (row: LayerRow) => Sql | Promise<Sql>;

export interface LayerColumn extends ColumnInfo {
  readonly value: LayerValue;
  /** The look-ups among the source's columns that follow from one of this column. */
  readonly pushDown?: (lookup: Lookup, site: Site) => Lookups;
}

export interface Layer {
  readonly columns: Readonly<Record<string, LayerColumn>>;
  readonly where?: LayerValue;
  readonly currency?: LayerValue;
}

/** Neither can be spelled without quotes, so a bare name in an author's subquery never falls through to the row. */
const SOURCE = identifier('the source');
const nameInSource = (name: string): string => `of ${name}`.slice(0, 64);

export const openLayer =
  (openSource: Open, layer: Layer): Open =>
  async (scope, request) => {
    const ownOf = (name: string): LayerColumn | undefined =>
      Object.hasOwn(layer.columns, name) ? layer.columns[name] : undefined;
    const ownValueOf = (name: string): LayerValue | undefined =>
      name === CURRENCY_COLUMN ? layer.currency : ownOf(name)?.value;
    const lookups = request.lookups.flatMap(([name, lookup]): Lookups => {
      const own = ownOf(name);
      return own ? (own.pushDown?.(lookup, scope.site) ?? []) : [[name, lookup]];
    });
    if (!layer.where && !request.columns.some(ownValueOf)) return openSource(scope, { ...request, lookups });

    const needed = new Set<string>();
    const row: LayerRow = {
      scope,
      source(name) {
        needed.add(name);
        return sql`${SOURCE}.${identifier(nameInSource(name))}`;
      },
      column: async (name) => ownValueOf(name)?.(row) ?? row.source(name),
    };
    const [where, ...values] = await Promise.all([layer.where?.(row), ...request.columns.map(row.column)]);
    const source = await openSource(scope, { ...request, columns: [...needed], lookups });
    const select = selectOf(
      scope,
      source,
      [...needed].map((name) => [nameInSource(name), source.value(name)]),
    );
    return {
      value: (name) => values[request.columns.indexOf(name)] as Sql,
      from: () => sql`(${select}) ${SOURCE}`,
      where,
    };
  };

/** The relation with these columns too. One that has the name of a column that is there takes its place. */
export const extended = (relation: Relation, columns: Layer['columns']): Relation =>
  Object.keys(columns).length === 0
    ? relation
    : { ...relation, columns: { ...relation.columns, ...columns }, open: openLayer(relation.open, { columns }) };

/** A row's meta value. A row that has none under the key has its parent's. */
export function metaIn({ scope, source }: Omit<LayerRow, 'column'>, store: MetaStore, key: string, read?: Read): Sql {
  const valueOf = (owner: string, reading?: Read): Sql =>
    metaOf(scope, store.table(scope.site), source(owner), key, reading);
  const own = valueOf(META_OWNER_COLUMN, read);
  if (!store.hasParent) return own;
  const inherits = sql`${source(META_PARENT_COLUMN)} IS NOT NULL AND ${valueOf(META_OWNER_COLUMN)} IS NULL`;
  return sql`IF(${inherits}, ${valueOf(META_PARENT_COLUMN, read)}, ${own})`;
}
