// The name of a column that the shop added to its orders or products goes in. Out comes its value for an id, and the filter on it.
import { AbilityError } from '../../errors.js';
import { forbid, NEEDS_COST } from '../../model/access.js';
import { baseOf, holdsCost, holdsPersonal, type ColumnType } from '../../model/column.js';
import { testOf } from '../../model/explore/conditions.js';
import { whyRelationIsOff, type ModelScope } from '../../model/model.js';
import { selectFrom, type Relation } from '../../model/relation.js';
import { invalidChoice } from '../../model/values.js';
import type { SoldLine } from '../../woocommerce/orders/sold-line.js';
import { SHOP_RELATIONS } from '../../woocommerce/relations.js';
import { anyOf, sql, type Sql } from '../../wordpress/sql.js';
import type { Filter } from './filter.js';
import { findsAny, matching, pairIn, refusalAmong, unlessRefused, valuesByName } from './known-values.js';

export type FieldOwner = 'orders' | 'products';

export const FIELD_OWNERS: readonly FieldOwner[] = ['orders', 'products'];

export interface OwnField {
  readonly name: string;
  readonly owner: FieldOwner;
  readonly type: ColumnType;
  /** A SELECT of `id` and `value`, for every order or product. */
  readonly values: Sql;
}

/** The columns that `fields` or `extend` declared, also those that take the place of one of ours. */
function ownColumnsOf(
  { model }: ModelScope,
  owner: FieldOwner,
): { relation: Relation; name: string; owner: FieldOwner }[] {
  const relation = model.relations.get(`shop.${owner}`);
  const shipped = SHOP_RELATIONS.find(({ name }) => name === `shop.${owner}`);
  return Object.entries(relation?.columns ?? {}).flatMap(([name, column]) =>
    relation && column !== shipped?.columns[name] ? { relation, name, owner } : [],
  );
}

/** `typed` is the name alone, or such as `products.origin` where the orders have one of that name too. */
export async function chooseField(scope: ModelScope, typed: string, owners = FIELD_OWNERS): Promise<OwnField> {
  const { access, site } = scope;
  const all = owners.flatMap((owner) => ownColumnsOf(scope, owner));
  const found = all.find(({ name, owner }) =>
    [name, `${owner}.${name}`].some((one) => one.toLowerCase() === typed.trim().toLowerCase()),
  );
  const column = found?.relation.columns[found.name];
  if (holdsCost(column) && !access.seesCost) forbid(access, NEEDS_COST);
  if (holdsPersonal(column) && !access.seesPii)
    forbid(access, 'That field is personal data, so nothing can be grouped or filtered by it.');
  if (!found || !column || column.class) {
    const plain = all.filter(({ relation, name }) => !relation.columns[name]?.class).map(({ name }) => name);
    throw invalidChoice(`The shop's own field, which must be declared as plain,`, plain, typed);
  }
  const { relation, name, owner } = found;
  const whyOff = whyRelationIsOff(site, relation, [name]);
  if (whyOff) throw new AbilityError('invalid_input', `The field ${name} is off on this site. ${whyOff}`);
  const request = { columns: ['id', name], lookups: [], period: () => ({}) };
  const values = await selectFrom(scope, relation, request, (one) => (one === name ? 'value' : one));
  return { name, owner, type: column.type, values };
}

export const valueOfField = ({ values }: OwnField, id: Sql): Sql =>
  sql`(SELECT own_field.value FROM (${values}) own_field WHERE own_field.id = ${id})`;

/** A variation's own value, or else its product's. */
export const valueOnLine = (field: OwnField, line: SoldLine): Sql =>
  sql`COALESCE(${valueOfField(field, line.variation_id)}, ${valueOfField(field, line.product_id)})`;

function hasOneOf({ site }: ModelScope, { name, type }: OwnField, value: Sql, texts: readonly string[]): Sql {
  const operand = { name, type, value };
  return type === 'list'
    ? anyOf(texts.map((text) => testOf(site, operand, { column: name, is: 'contains', value: text }).sql))
    : testOf(site, operand, { column: name, is: 'in', values: texts }).sql;
}

const pairOf = (typed: string): [string, string] => pairIn('field', 'delivery_slot:morning', typed);

/** An order's field keeps whole orders, and a product's the lines that sold it. */
export const byField = (owners: readonly FieldOwner[]): Filter => ({
  takes: 'pairs',
  async condition(scope, pairs, match) {
    const wanted = await Promise.all(
      valuesByName(pairs.map(pairOf)).map(async ([name, texts]) => ({
        field: await chooseField(scope, name, owners),
        texts,
      })),
    );
    function testBy<Row>(
      owner: FieldOwner,
      valueOf: (field: OwnField, row: Row) => Sql,
    ): ((row: Row) => Sql) | undefined {
      const own = wanted.filter(({ field }) => field.owner === owner);
      if (own.length === 0) return undefined;
      return (row) =>
        matching(
          match,
          own.map(({ field, texts }) => hasOneOf(scope, field, valueOf(field, row), texts)),
        );
    }
    return {
      ofOrder: testBy('orders', (field, o: { id: Sql }) => valueOfField(field, o.id)),
      ofLine: testBy('products', valueOnLine),
      ofProduct: testBy('products', valueOfField),
    };
  },
  has: (scope, typed) =>
    unlessRefused(async () => {
      const [name, text] = pairOf(typed);
      const field = await chooseField(scope, name, owners);
      const test = hasOneOf(scope, field, sql`own_field.value`, [text]);
      // Only a text can be misspelled.
      if (baseOf(field.type) !== 'text' && field.type !== 'list') return true;
      return findsAny(scope, sql`SELECT 1 FROM (${field.values}) own_field WHERE ${test}`);
    }),
  async refusal(scope, typed) {
    const [name, text] = pairOf(typed);
    const field = await chooseField(scope, name, owners);
    return refusalAmong(scope, field.name, text, field.values, field.owner === 'orders' ? 'order' : 'product');
  },
});
