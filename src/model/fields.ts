// `fields`, of the config or a manifest: meta values that extend the shop's relations, and are personal unless they say otherwise.
import { sql } from '../wordpress/sql.js';
import { classOf } from './column.js';
import { converted } from './conversion.js';
import { extended, metaIn, type LayerColumn } from './layer.js';
import { fullNameOf, type Model } from './model.js';
import { matchCostName } from './privacy/classifier.js';
import { CURRENCY_COLUMN, selectFrom, type MetaStore, type Relation } from './relation.js';
import type { Fields, Scope } from './scope.js';
import { show } from './show.js';

type Declared = Fields[keyof Fields];
export type Field = NonNullable<Declared>[string];

/** The values of a shop's own fields, by name. */
export type FieldValues = Record<string, string | number | null>;

const isCost = (name: string, { meta, cost }: Field): boolean => cost ?? [name, meta].some(matchCostName);

function columnOf(name: string, field: Field, store: MetaStore): LayerColumn {
  const { meta, type: named, personal } = field;
  const type = named === 'string' ? 'text' : named;
  return {
    type,
    class: classOf(personal, isCost(name, field)),
    meaning: `The meta value ${meta}.`,
    value: (row) => metaIn(row, store, meta, (text) => converted(row.scope.site, { type, given: 'text' }, text)),
  };
}

const withOwnFields = (relation: Relation, fields: Declared = {}): Relation =>
  extended(
    relation,
    Object.fromEntries(
      Object.entries(fields).map(([name, field]) => [name, columnOf(name, field, relation.meta as MetaStore)]),
    ),
  );

/** The model with these fields too. Each wins over a column of its name. */
export function withFields(model: Model, fields: Fields = {}): Model {
  const entries = Object.entries(fields).filter(([, own]) => Object.keys(own).length > 0);
  if (entries.length === 0) return model;
  const changed = entries.map(([name, own]) => withOwnFields(model.relations.get(fullNameOf(name)) as Relation, own));
  return {
    ...model,
    relations: new Map([...model.relations, ...changed.map((relation) => [relation.name, relation] as const)]),
    fields: {
      orders: { ...model.fields.orders, ...fields.orders },
      products: { ...model.fields.products, ...fields.products },
    },
  };
}

/** What a built-in adds to each of these rows of `relation`: the fields that the caller may read, if the shop has any. */
export async function readFields(
  scope: Scope,
  fields: Declared,
  relation: Relation,
  ids: readonly number[],
): Promise<Map<number, { fields: FieldValues }>> {
  const names = Object.entries(fields ?? {}).flatMap(([name, field]) =>
    scope.access.seesCost || !isCost(name, field) ? name : [],
  );
  if (names.length === 0 || ids.length === 0) return new Map();
  const whole = withOwnFields(relation, fields);
  const request = { columns: ['id', CURRENCY_COLUMN, ...names], lookups: [], period: () => ({}) };
  const select = await selectFrom(scope, whole, request);
  const found = await scope.rows<Record<string, unknown>>(sql`SELECT * FROM (${select}) own WHERE id IN (${ids})`);
  const valueIn = (row: Record<string, unknown>, name: string): unknown =>
    show(scope, whole.columns[name]?.type ?? 'text', row[name], row[CURRENCY_COLUMN]);
  return new Map(
    found.map((row) => [
      Number(row.id),
      { fields: Object.fromEntries(names.map((name) => [name, valueIn(row, name)])) as FieldValues },
    ]),
  );
}
