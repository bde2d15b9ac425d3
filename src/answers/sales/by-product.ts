// The groups by what was sold. A product line goes in, and its product, variation, term or attribute comes out.
import { asId, orZero } from '../../model/meta.js';
import { asBytes, shortText } from '../../model/planner.js';
import { decoded } from '../../model/values.js';
import { storedLine } from '../../woocommerce/orders/stored-line.js';
import { slugOf, type Attribute } from '../../woocommerce/products/attributes.js';
import { termsOfProducts, type TermKind } from '../../woocommerce/products/terms.js';
import type { LedgerLine } from '../../woocommerce/revenue/ledger-lines.js';
import { identifier, sql, type Sql } from '../../wordpress/sql.js';
import type { Grouping } from './grouping.js';
import type { Parts } from './parts.js';
import type { ReportQuery } from './report-query.js';

const NO_PRODUCT = 'No product (shipping, fees, refunds of an amount alone)';

const ofLine = (parts: Parts, valueOf: (line: LedgerLine) => Sql): Sql => parts.ofLine?.(valueOf) ?? sql`NULL`;

const ID_DIGITS = 20;

/** NULL for what is on no line, and 0 for a line that has none of the thing. As bytes it sorts several times as fast. */
const idKey = (parts: Parts, idOf: (line: LedgerLine) => Sql): Sql =>
  ofLine(parts, (line) => shortText(asBytes(orZero(idOf(line))), ID_DIGITS));

const labelled =
  (missing: string): Grouping['label'] =>
  ({ key, found }) => ({ key, label: key === null ? NO_PRODUCT : decoded(found ?? missing) });

/** A deleted one is known by the name that it was last sold under. */
function titleOf({ revenue: { scope } }: ReportQuery, key: Sql, orderId: Sql): Sql {
  const [line, id, posts] = [storedLine(scope), asId(key), scope.table('posts')];
  // WooCommerce leaves a variation's attributes out of its title when they are many, and always keeps them in the excerpt.
  return sql`COALESCE(
    (SELECT IF(own.post_title = parent.post_title AND own.post_excerpt <> '', CONCAT(own.post_title, ' - ', own.post_excerpt), own.post_title)
      FROM ${posts} own LEFT JOIN ${posts} parent ON parent.ID = own.post_parent AND own.post_type = 'product_variation'
      WHERE own.ID = ${id} AND own.post_type IN ('product', 'product_variation')),
    (SELECT ${line.name} FROM ${line.from} WHERE ${line.of(orderId, 'line_item')}
      AND ${id} > 0 AND ${id} IN (${asId(line.meta('_product_id'))}, ${asId(line.meta('_variation_id'))}) LIMIT 1))`;
}

export const byProduct: Grouping = {
  needsLines: true,
  split: (parts) => ({ key: idKey(parts, (line) => line.product_id) }),
  lookUp: titleOf,
  label: labelled('Deleted product'),
};

export const byVariation: Grouping = {
  ...byProduct,
  split: (parts) => ({
    key: idKey(parts, (line) => sql`COALESCE(${line.variation_id}, ${line.product_id})`),
  }),
};

/** A product counts in each term that it is in: directly, or with `roll_up` also through a term below. */
export const byTerm = (kind: TermKind): Grouping => ({
  needsLines: true,
  overlaps: true,
  split(parts, { rollsUp = false }) {
    const alias = identifier(`in_${kind}`);
    return {
      key: idKey(parts, () => sql`${alias}.term_id`),
      join: sql`LEFT JOIN (${termsOfProducts(parts.scope, kind, rollsUp)}) ${alias} ON ${alias}.product_id = ${ofLine(parts, (line) => line.product_id)}`,
    };
  },
  lookUp: ({ revenue: { scope } }, key) => sql`(SELECT name FROM ${scope.table('terms')} WHERE term_id = ${asId(key)})`,
  label: labelled(`No ${kind}`),
});

const attributeIn = ({ attribute }: ReportQuery): Attribute => attribute as Attribute;

/** Lines without the attribute share the null key with what is on no line. */
export const byAttribute: Grouping = {
  needsLines: true,
  split(parts, query) {
    const value = ofLine(parts, (line) => shortText(line.attribute(attributeIn(query)), 100));
    return { key: slugOf(value), name: value };
  },
  lookUp: (query, key) => sql`(
    SELECT term.name FROM ${query.revenue.scope.table('terms')} term JOIN ${query.revenue.scope.table('term_taxonomy')} kind ON kind.term_id = term.term_id
    WHERE kind.taxonomy IN (${attributeIn(query).keys}) AND ${asBytes(sql`term.slug`)} = ${asBytes(key)} LIMIT 1)`,
  label: ({ key, name, found }, query) => ({
    key,
    label: key === null ? `No ${attributeIn(query).name}` : decoded(found ?? name ?? key),
  }),
};
