import Big from 'big.js';
import { AbilityError } from '../../errors.js';
import type { Scope } from '../../model/scope.js';
import { POST_STATUSES } from '../../model/stored-post.js';
import { readRows } from '../../model/view.js';
import { isStockManaged, productView } from '../../woocommerce/relations/products.js';
import { stockLocations } from '../../woocommerce/stock/stock-locations.js';
import type { Warehouse, WarehouseSource } from '../../woocommerce/stock/warehouses.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { bytesOf, cutOf, pageOf, roomBeside, type Cut, type Fitting } from '../long-lists.js';
import type { Row } from '../relation-types.js';

const WAREHOUSE_SOURCES: readonly WarehouseSource[] = [stockLocations];

export interface StockKey extends Fitting {
  readonly product_id?: number;
  readonly sku?: string;
}

const SHOWN = ['id', 'title', 'sku', 'stock_status', 'stock_quantity', 'shares_parent_stock'] as const;

interface StockLevel extends Pick<Row<'products'>, (typeof SHOWN)[number]> {
  warehouses: Warehouse[];
  total: number | null;
}

export interface Stock extends StockLevel, Cut {
  variations: StockLevel[];
}

type Member = Pick<Row<'products'>, (typeof SHOWN)[number] | 'type'> & { manages_stock: boolean };

export async function getStock(scope: Scope, key: StockKey): Promise<Stock> {
  const { id, productId } = await locate(scope, key);
  const [product, ...children] = await readFamily(scope, productId);
  if (!product) throw notFound();
  const isOfSku = (member: Member): boolean =>
    member.id === id && member.sku?.toLowerCase() === key.sku?.trim().toLowerCase();
  if (key.product_id !== undefined && key.sku !== undefined && ![product, ...children].some(isOfSku))
    throw new AbilityError('invalid_input', 'Those are not of the same product. Send only one of them.');
  const variations = product.type === 'simple' ? children.filter((child) => child.id === id) : children;
  const source = WAREHOUSE_SOURCES.find((candidate) => candidate.isActive(scope.site));
  const counted = await source?.read(
    scope,
    productId,
    [product, ...variations].map((member) => member.id),
  );

  const holderOf = (member: Member): Member | undefined =>
    [member, product].find((one) => isStockManaged(scope) && one.manages_stock);
  const warehousesOf = (holder: Member): Warehouse[] =>
    counted?.get(holder.id) ?? [{ id: 0, name: 'WooCommerce stock', quantity: holder.stock_quantity ?? 0 }];
  const levelOf = (
    { type: _type, manages_stock: _manages, ...shown }: Member,
    pools: readonly (Member | undefined)[],
  ): StockLevel => {
    const warehouses = merge([...new Set(pools)].flatMap((pool) => (pool ? warehousesOf(pool) : [])));
    return { ...shown, warehouses, total: warehouses.length === 0 ? null : sumOf(warehouses) };
  };

  const levels = variations.map((variation) => levelOf(variation, [holderOf(variation)]));
  const asked = levels.find((level) => level.id === id);
  if (asked) return { ...asked, variations: [] };
  // A product's stock is the pools that its variations sell from, each counted once.
  const whole = levelOf(product, (variations.length > 0 ? variations : [product]).map(holderOf));
  if (!key.fit) return { ...whole, variations: levels };
  const { page = 1 } = key;
  const { entries, hasMore } = await pageOf(levels, (level) => bytesOf(scope, level), roomBeside(scope, whole), page);
  const held = `${entries.length} of the ${levels.length} variations, and the product's own figures are for all`;
  return { ...whole, variations: entries, ...cutOf(page, hasMore, held) };
}

const sumOf = (warehouses: readonly Warehouse[]): number =>
  warehouses.reduce((sum, { quantity }) => sum.plus(quantity), new Big(0)).toNumber();

function merge(warehouses: readonly Warehouse[]): Warehouse[] {
  const places = [...Map.groupBy(warehouses, ({ id }) => id).values()];
  return places.map((same) => ({ ...(same[0] as Warehouse), quantity: sumOf(same) })).toSorted((a, b) => a.id - b.id);
}

const notFound = (): AbilityError =>
  new AbilityError('not_found', 'No product or variation has that id or SKU. Find it with the products query.');

async function locate(
  { rows, table }: Scope,
  { product_id: id, sku }: StockKey,
): Promise<{ id: number; productId: number }> {
  if (id === undefined && sku === undefined) throw new AbilityError('invalid_input', 'Send product_id or sku.');
  const bySku = (text: string): Sql =>
    sql`SELECT post_id FROM ${table('postmeta')} WHERE meta_key = '_sku' AND meta_value = ${text.trim()} AND meta_value <> ''`;
  const [found] = await rows<{ id: number; productId: number }>(sql`
    SELECT ID AS id, IF(post_type = 'product', ID, post_parent) AS productId FROM ${table('posts')}
    WHERE ID IN (${id ?? bySku(sku ?? '')}) AND post_type IN ('product', 'product_variation') AND post_status IN (${POST_STATUSES})
    ORDER BY post_type, ID LIMIT 1`);
  if (!found) throw notFound();
  return found;
}

/** The product, then its variations; nothing if the product is gone. */
async function readFamily(scope: Scope, productId: number): Promise<Member[]> {
  const p = productView(scope, 'p');
  const family = await readRows(
    p,
    [...SHOWN, 'type', 'manages_stock'],
    sql`${p.from} WHERE (p.ID = ${productId} OR (p.post_parent = ${productId} AND ${p.isVariation}))
      AND p.post_status IN (${POST_STATUSES}) ORDER BY p.ID <> ${productId}, p.menu_order, p.ID`,
  );
  return family[0]?.id === productId ? family : [];
}
