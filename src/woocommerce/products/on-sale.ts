import { orZero } from '../../model/meta.js';
import { THEN_JOIN, unindexedText } from '../../model/planner.js';
import { toSqlTime } from '../../wordpress/calendar.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { behaviourOf, storedProduct, type StoredProduct } from './stored.js';

/** Worked out from the sale's own dates: when the scheduler misses one, the stored price says otherwise. */
function hasRunningSale(p: StoredProduct): Sql {
  const now = sql`CAST(${toSqlTime(Date.now())} AS DATETIME)`;
  const date = (key: string): Sql => sql`COALESCE(${p.date(key)}, ${now})`;
  return sql`COALESCE(${p.amount('_sale_price')} < ${p.amount('_regular_price')}
    AND ${date('_sale_price_dates_from')} <= ${now} AND ${date('_sale_price_dates_to')} >= ${now}, FALSE)`;
}

/** For a variable product WooCommerce goes by its published variations' stored prices, and not by their dates. */
function hasVariationOnSale(p: StoredProduct): Sql {
  const v = storedProduct(p.scope, 'variation');
  const price = v.amount('_price');
  const isReduced = sql`${price} <> ${orZero(v.amount('_regular_price'))}`;
  return sql`COALESCE((
    SELECT MIN(${price} <=> ${v.amount('_sale_price')}) FROM ${v.from}
    WHERE variation.post_parent = ${p.id} AND ${unindexedText(v.own('post_type'))} = 'product_variation'
      AND variation.post_status = 'publish' AND ${isReduced}), FALSE)`;
}

/** A group's children are a serialized list. Stripped to its numbers it is JSON, in which every second one is an id. */
function hasChildOnSale(p: StoredProduct): Sql {
  const child = storedProduct(p.scope, 'child');
  const numbers = sql`REGEXP_REPLACE(children.meta_value, '^a:[0-9]+:|s:[0-9]+:|[^0-9;]', '')`;
  const json = sql`CONCAT('[', REPLACE(${numbers}, ';', ','), '0]')`;
  return sql`COALESCE((
    SELECT MAX(${hasRunningSale(child)}) FROM ${p.scope.table('postmeta')} children
    ${THEN_JOIN} JSON_TABLE(IF(JSON_VALID(${json}), ${json}, '[]'), '$[*]' COLUMNS (place FOR ORDINALITY, id BIGINT PATH '$')) listed
    ${THEN_JOIN} ${child.from} ON ${child.id} = listed.id
    WHERE children.post_id = ${p.id} AND children.meta_key = '_children' AND listed.place % 2 = 0
      AND child.post_status <> 'trash' AND ${child.meta('_price')} IS NOT NULL), FALSE)`;
}

export const isOnSale = (p: StoredProduct): Sql => sql`CASE ${behaviourOf(p)}
  WHEN 'variable' THEN ${hasVariationOnSale(p)} WHEN 'grouped' THEN ${hasChildOnSale(p)} ELSE ${hasRunningSale(p)} END`;
