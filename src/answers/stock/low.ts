import type { Decimal } from '../../model/money.js';
import { materialized } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { decoded } from '../../model/values.js';
import { isWatched, productView } from '../../woocommerce/relations/products.js';
import { sql } from '../../wordpress/sql.js';

const MAX_LISTED = 50;

export interface LowStock {
  low_stock: { id: number; title: string; sku: string | null; stock_quantity: number; threshold: number }[];
  low_stock_total: number;
}

type LowRow = { id: number; title: string; sku: string | null } & Record<'stock' | 'threshold' | 'total', Decimal>;

export async function readLowStock(scope: Scope): Promise<LowStock> {
  const p = productView(scope, 'p');
  const managed = sql`
    SELECT ${p.id} AS id, ${p.title} AS title, ${p.sku} AS sku, ${p.stock_quantity} AS stock, ${p.threshold} AS threshold
    FROM ${p.from} WHERE p.post_type IN ('product', 'product_variation') AND ${isWatched(p)}`;
  const found = await scope.rows<LowRow>(sql`
    SELECT id, title, sku, stock, threshold, COUNT(*) OVER () AS total FROM ${materialized(managed)} managed
    WHERE stock <= threshold ORDER BY stock, id DESC LIMIT ${MAX_LISTED}`);
  return {
    low_stock: found.map(({ id, title, sku, stock, threshold }) => ({
      id,
      title: decoded(title),
      sku,
      stock_quantity: Number(stock),
      threshold: Number(threshold),
    })),
    low_stock_total: Number(found[0]?.total ?? 0),
  };
}
