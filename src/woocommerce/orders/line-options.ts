// What the customer chose for each line of an order: a variation's attributes, and what add-on plugins record.
import type { Personal } from '../../model/column.js';
import { asId, metaOf } from '../../model/meta.js';
import { asBytes, THEN_JOIN } from '../../model/planner.js';
import { matchRestrictedKey } from '../../model/privacy/classifier.js';
import type { Scope } from '../../model/scope.js';
import { decoded } from '../../model/values.js';
import { withoutMarkup } from '../../wordpress/markup.js';
import { entriesOf, maybeUnserialize, textOf } from '../../wordpress/php-serialized.js';
import { sql } from '../../wordpress/sql.js';
import { LINE_META } from '../meta-tables.js';
import { isDeclared, nameOfKey } from '../products/attributes.js';
import { storedLine } from './stored-line.js';

export interface Chosen {
  attributes: { name: string; option: string }[];
  options: { name: string; value: Personal }[];
}

interface Found extends Record<'label' | 'term' | 'declared', string | null> {
  line_id: number;
  name: string;
  value: string;
  is_attribute: number | null;
}

/** WooCommerce shows the customer neither a key that starts with `_`, nor a list or an object. */
const isShown = ({ name, value }: Found): boolean => !matchRestrictedKey(name) && !/^[aOC]:\d+:[{"]/.test(value);

function toAttribute({ name, value, label, term, declared }: Found): Chosen['attributes'][number] {
  const own = textOf(entriesOf(entriesOf(maybeUnserialize(declared ?? '')).get(name)).get('name'));
  return { name: decoded(name.startsWith('pa_') ? label : own) || nameOfKey(name), option: decoded(term ?? value) };
}

/** By the line's id. */
export async function readChosen(scope: Scope, orderId: number): Promise<(lineId: number) => Chosen> {
  const { table, site } = scope;
  const line = storedLine(scope);
  const [key, productId] = [sql`chosen.meta_key`, asId(line.meta('_product_id'))];
  const label = site.hasTable('woocommerce_attribute_taxonomies')
    ? sql`(SELECT attribute_label FROM ${table('woocommerce_attribute_taxonomies')} WHERE ${asBytes(sql`CONCAT('pa_', attribute_name)`)} = ${asBytes(key)} LIMIT 1)`
    : null;
  const found = await scope.rows<Found>(sql`
    SELECT ${line.id} AS line_id, ${key} AS name, chosen.meta_value AS value, ${label} AS label,
      ${isDeclared(scope, key, productId, asId(line.meta('_variation_id')))} AS is_attribute,
      ${metaOf(scope, 'postmeta', productId, '_product_attributes')} AS declared,
      (SELECT term.name FROM ${table('term_taxonomy')} kind JOIN ${table('terms')} term ON term.term_id = kind.term_id
        WHERE ${asBytes(sql`kind.taxonomy`)} = ${asBytes(key)} AND ${asBytes(sql`term.slug`)} = ${asBytes(sql`chosen.meta_value`)} LIMIT 1) AS term
    FROM ${line.from} ${THEN_JOIN} ${table(LINE_META.name)} chosen ON chosen.order_item_id = ${line.id}
    WHERE ${line.of(sql`${orderId}`, 'line_item')} AND LEFT(${key}, 1) <> '_' AND chosen.meta_value <> '' ORDER BY chosen.meta_id`);
  const byLine = Map.groupBy(found.filter(isShown), ({ line_id: id }) => id);
  return (lineId) => {
    const own = byLine.get(lineId) ?? [];
    return {
      attributes: own.filter((one) => one.is_attribute).map(toAttribute),
      options: own
        .filter((one) => !one.is_attribute)
        .map(({ name, value }) => ({ name: decoded(name), value: withoutMarkup(value) })),
    };
  };
}
