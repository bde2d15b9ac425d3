// How fast each product sells, and so how long its stock lasts.
import { bothWays } from '../../model/planner.js';
import { originalOf } from '../../woocommerce/plugins.js';
import { isStockManaged, productView, type ProductView } from '../../woocommerce/relations/products.js';
import { openLines } from '../../woocommerce/revenue/ledger-lines.js';
import { openLedger } from '../../woocommerce/revenue/ledger.js';
import { readRevenueScope } from '../../woocommerce/revenue/revenue-scope.js';
import { dayRange, today } from '../../wordpress/calendar.js';
import { sql, type Sql } from '../../wordpress/sql.js';

export interface Pace {
  readonly join: Sql;
  /** Units sold in those days, less those given back. A product's are those of all its variations. */
  readonly sold: Sql;
  /** NULL where stock is not managed, or nothing was sold from it. */
  readonly daysOfCover: Sql;
}

/** Over the last `days` days, up to today. */
export async function paceOf(p: ProductView, days: number): Promise<Pace> {
  const { scope } = p;
  const { site } = scope;
  const last = today(site);
  const range = dayRange(site.timezone, last.subtract({ days: days - 1 }).toString(), last.toString());
  const lines = openLines(openLedger(await readRevenueScope(scope, {}), { ranges: [range] }));
  const { product_id: productId, variation_id: variationId, items } = lines.line;
  const v = productView(scope, 'v');
  const byVariation = sql`
    SELECT sold.*, COALESCE((SELECT NOT ${v.manages_stock} FROM ${v.from} WHERE ${v.id} = sold.variation), TRUE) AS is_pooled
    FROM (SELECT ${productId} AS product, ${variationId} AS variation, SUM(${items}) AS items FROM ${lines.from()} GROUP BY 1, 2) sold`;
  // A variation that keeps no stock draws on its product's, and so do its sisters.
  const byId = sql`
    SELECT IF(side.is_product, product, variation) AS id, SUM(items) AS sold, MAX(IF(side.is_product OR is_pooled, pooled, items)) AS drawn
    FROM (SELECT own.*, SUM(is_pooled * items) OVER (PARTITION BY product) AS pooled FROM (${byVariation}) own) own
    JOIN ${bothWays(sql`is_product`)} side GROUP BY 1`;
  return {
    join: sql`LEFT JOIN (${byId}) pace ON pace.id = ${originalOf(scope, p.id)}`,
    sold: sql`COALESCE(pace.sold, 0)`,
    daysOfCover: sql`IF(pace.drawn > 0 AND ${isStockManaged(scope)}, ROUND(GREATEST(${p.stock_quantity}, 0) * ${days} / pace.drawn, 1), NULL)`,
  };
}
