// The kinds of filter that go by what was sold.
import { escape } from 'node:querystring';
import { AbilityError } from '../../errors.js';
import { idsByMeta } from '../../model/meta.js';
import type { Scope } from '../../model/scope.js';
import { distinctIds, idsByProduct } from '../../woocommerce/orders/ids.js';
import { holdsLine, soldOneOf, type SoldLine } from '../../woocommerce/orders/sold-line.js';
import { inEveryLanguage } from '../../woocommerce/plugins.js';
import {
  chooseAttribute,
  hasAttributeTerm,
  slugOf,
  untranslated,
  valuesOf,
  type Attribute,
} from '../../woocommerce/products/attributes.js';
import { isInTerm, type TermKind } from '../../woocommerce/products/terms.js';
import { allOf, anyOf, oneOf, sql, type Sql } from '../../wordpress/sql.js';
import type { Condition, Filter } from './filter.js';
import {
  findsAny,
  idsIn,
  isAmong,
  matching,
  pairIn,
  refusalAmong,
  unlessRefused,
  valuesByName,
} from './known-values.js';

/** Keeps the whole orders that hold a line that the condition keeps. */
export function ofWholeOrders({ ofLine, ofProduct: _ofProduct, ...condition }: Condition): Condition {
  const { ofOrder } = condition;
  if (!ofLine) return condition;
  return { ...condition, ofOrder: (o) => allOf(ofOrder?.(o), holdsLine(o, ofLine)) };
}

export const holding = (filter: Filter): Filter => ({
  ...filter,
  condition: async (scope, values, match) => ofWholeOrders(await filter.condition(scope, values, match)),
});

const ofProducts = (scope: Scope, ids: readonly number[]): Condition => ({
  ofLine: (line) => soldOneOf(line, ids),
  ofProduct: (productId) => oneOf(productId, ids),
  orderIds: distinctIds([idsByProduct(scope, ids)]),
});

const withTranslations = async (scope: Scope, ids: readonly number[]): Promise<number[]> =>
  (await Promise.all(ids.map((id) => inEveryLanguage(scope, id)))).flat();

export const byProduct = (name: string): Filter => ({
  condition: async (scope, values) => ofProducts(scope, await withTranslations(scope, idsIn(name, values))),
  async has(scope, value) {
    const exists = sql`SELECT 1 FROM ${scope.table('posts')} WHERE ID = ${Number(value)} AND post_type IN ('product', 'product_variation')`;
    return (await findsAny(scope, exists)) || findsAny(scope, idsByProduct(scope, [Number(value)]));
  },
  refusal: () =>
    new AbilityError('invalid_input', `${name} is no product's or variation's id. Find it with the products query.`),
});

const withSkus = (scope: Scope, skus: readonly string[]): Sql =>
  idsByMeta(scope, 'postmeta', ['_sku'], (value) => oneOf(value, skus));

/** The products and variations that have the SKU now. */
export const bySku: Filter = {
  takes: 'text',
  async condition(scope, skus) {
    const ids = (await scope.rows<{ id: number }>(withSkus(scope, skus))).map(({ id }) => id);
    return ofProducts(scope, await withTranslations(scope, ids));
  },
  has: (scope, sku) => findsAny(scope, withSkus(scope, [sku])),
  refusal: () => new AbilityError('invalid_input', 'No product has that whole SKU. Find it with the products query.'),
};

export const byTerm = (kind: TermKind): Filter => ({
  takes: 'text',
  async condition(scope, values) {
    const tests = await Promise.all(values.map((typed) => isInTerm(scope, kind, typed, { inEveryLanguage: true })));
    const ofProduct = (productId: Sql): Sql => anyOf(tests.map((isIn) => isIn(productId)));
    return { ofProduct, ofLine: (line) => ofProduct(line.product_id) };
  },
  has: (scope, typed) => unlessRefused(() => isInTerm(scope, kind, typed).then(() => true)),
});

/** A slug in another script is stored percent-encoded. */
const spellingsOf = (attribute: Attribute, value: string): Sql[] =>
  [value, escape(value)].map((one) => untranslated(attribute, slugOf(sql`${one}`)));

/** By the value that was chosen for a variation. `withSimpleProducts` adds products that have the value and no variations. */
export function byAttribute(name: string, { withSimpleProducts = false } = {}): Filter {
  const pairOf = (typed: string): [string, string] => pairIn(name, 'size:large', typed);
  const find = async (scope: Scope, typed: string): Promise<[Attribute, string]> => {
    const [attributeName, value] = pairOf(typed);
    return [await chooseAttribute(scope, attributeName), value];
  };
  return {
    takes: 'pairs',
    async condition(scope, pairs, match) {
      const wanted = await Promise.all(
        valuesByName(pairs.map(pairOf)).map(async ([typed, values]) => {
          const attribute = await chooseAttribute(scope, typed);
          return { attribute, spellings: values.flatMap((value) => spellingsOf(attribute, value)) };
        }),
      );
      const passes = (line: SoldLine, { attribute, spellings }: (typeof wanted)[number]): Sql => {
        const wasChosen = oneOf(slugOf(line.attribute(attribute)), spellings);
        return withSimpleProducts
          ? sql`(${wasChosen} OR ${line.variation_id} IS NULL AND ${hasAttributeTerm(scope, attribute, line.product_id, spellings)})`
          : wasChosen;
      };
      return {
        ofLine: (line) =>
          matching(
            match,
            wanted.map((one) => passes(line, one)),
          ),
      };
    },
    has: (scope, typed) =>
      unlessRefused(async () => {
        const [attribute, value] = await find(scope, typed);
        return isAmong(scope, valuesOf(scope, attribute), spellingsOf(attribute, value));
      }),
    async refusal(scope, typed) {
      const [attribute, value] = await find(scope, typed);
      return refusalAmong(scope, attribute.name, value, valuesOf(scope, attribute));
    },
  };
}
