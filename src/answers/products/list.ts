import { readFields, type FieldValues } from '../../model/fields.js';
import type { ModelScope } from '../../model/model.js';
import type { Decimal } from '../../model/money.js';
import {
  countUpToCap,
  direction,
  pageLimit,
  toPage,
  type Direction,
  type PageInfo,
  type Paging,
} from '../../model/paging.js';
import { POST_STATUSES } from '../../model/stored-post.js';
import { everyRowOf } from '../../model/stored-relation.js';
import { everyWord } from '../../model/text-search.js';
import { checkBounds } from '../../model/values.js';
import { readRows } from '../../model/view.js';
import { isLive, storedProduct } from '../../woocommerce/products/stored.js';
import { isInTerm, TAXONOMIES, type TermKind } from '../../woocommerce/products/terms.js';
import { products as productsRelation, productView, type ProductView } from '../../woocommerce/relations/products.js';
import { allOf, sql, when, type Sql } from '../../wordpress/sql.js';
import { chooseFilter, findUnknownValue } from '../filters/choose.js';
import { byField } from '../filters/own-fields.js';
import type { Row } from '../relation-types.js';
import { checkChoices } from './choices.js';
import { gapsOf } from './gaps.js';
import { paceOf, type Pace } from './pace.js';

const DEFAULT_SALES_DAYS = 30;

export interface ProductFilter extends Paging, Partial<Readonly<Record<TermKind, string>>> {
  readonly search?: string;
  readonly sku?: string;
  readonly status?: (typeof POST_STATUSES)[number];
  readonly type?: string;
  readonly stock_status?: string;
  readonly on_sale?: boolean;
  readonly min_price?: number;
  readonly max_price?: number;
  readonly low_stock?: boolean;
  /** Whether variations are rows too. */
  readonly variations?: boolean;
  /** Comma-separated: sku, price, image, description, category. */
  readonly missing?: string;
  /** One of the shop's own plain fields, as `name:value`. */
  readonly field?: string;
  readonly sales_days?: number;
  readonly orderby?: 'date' | 'title' | 'price' | 'stock' | 'sold' | 'days_of_cover';
  readonly order?: Direction;
}

const SHOWN = ['id', 'title', 'sku', 'type', 'status', 'on_sale', 'stock_quantity', 'stock_status'] as const;

export interface Product extends Pick<Row<'products'>, (typeof SHOWN)[number] | 'price' | 'regular_price'> {
  parent_id?: number | null;
  missing?: string[];
  sold?: number;
  days_of_cover?: number | null;
  /** Where the shop declares any. */
  fields?: FieldValues;
}

export interface ProductList extends PageInfo {
  products: Product[];
  count: number;
  currency: string;
}

export async function listProducts(scope: ModelScope, filter: ProductFilter): Promise<ProductList> {
  const { missing, orderby, variations: withVariations = filter.type?.toLowerCase() === 'variation' } = filter;
  const days =
    filter.sales_days ?? (orderby === 'sold' || orderby === 'days_of_cover' ? DEFAULT_SALES_DAYS : undefined);
  const p = productView(scope, 'p');
  const byOwnField =
    filter.field === undefined ? [] : [await chooseFilter(scope, ['field', byField(['products'])], filter.field)];
  const [conditions, pace] = await Promise.all([
    conditionsOf(p, filter, withVariations).then((own) => allOf(own, byOwnField[0]?.ofProduct?.(p.id))),
    days === undefined ? undefined : paceOf(p, days),
    checkChoices(scope, filter),
  ]);
  const statuses = filter.status ?? POST_STATUSES;
  const parent = storedProduct(scope, 'parent');
  const isProduct = sql`p.post_type = 'product' AND p.post_status IN (${statuses})`;
  // A variation of a draft is stored as published.
  const isVariation = sql`${p.isVariation} AND ${isLive(p)} AND (
    SELECT IF(parent.post_status = 'publish', p.post_status, parent.post_status) FROM ${parent.from} WHERE ${parent.id} = p.post_parent) IN (${statuses})`;
  const where = sql`WHERE (${isProduct} ${withVariations ? sql`OR ${isVariation}` : sql``}) AND ${conditions}`;

  const asksOfStock =
    !withVariations && (filter.low_stock === true || (filter.stock_status ?? 'instock') !== 'instock');
  const [found, total, unlisted] = await Promise.all([
    scope.rows<Found>(sql`
      SELECT p.ID AS id, ${when(missing, (typed) => gapsOf(p, typed)) ?? null} AS gaps, ${pace?.sold ?? null} AS sold, ${pace?.daysOfCover ?? null} AS cover
      FROM ${p.from} ${pace?.join ?? sql``} ${where} ${sortingOf(p, filter, pace)} ${pageLimit(filter)}`),
    countUpToCap(scope.rows, sql`SELECT 1 FROM ${p.from} ${where}`),
    asksOfStock ? countUpToCap(scope.rows, sql`SELECT 1 FROM ${p.from} WHERE ${isVariation} AND ${conditions}`) : 0,
  ]);
  const [page, info] = toPage(found, total, filter);
  const ids = page.map(({ id }) => id);
  const [rows, fields] = await Promise.all([
    readRows(p, [...SHOWN, 'parent_id', 'stored_price', 'stored_regular_price'], sql`${p.from} WHERE p.ID IN (${ids})`),
    readFields(scope, scope.fields.products, everyRowOf(productsRelation, p), ids),
  ]);
  const products = page.flatMap(({ id, gaps, sold, cover }) => {
    const row = rows.find((one) => one.id === id);
    if (!row) return [];
    const { stored_price: price, stored_regular_price: regularPrice, parent_id: parentId, ...shown } = row;
    return {
      ...shown,
      price,
      regular_price: regularPrice,
      ...(withVariations && { parent_id: parentId }),
      ...(gaps !== null && { missing: gaps.split(',') }),
      ...(pace && { sold: Number(sold), days_of_cover: cover === null ? null : Number(cover) }),
      ...fields.get(id),
    };
  });
  const notice =
    unlisted > 0
      ? `Variations that match too, and are not listed: ${unlisted}. Send variations: true.`
      : (await findUnknownValue(byOwnField, total > 0))?.message;
  return { products, count: products.length, currency: scope.currency, ...info, ...(notice && { notice }) };
}

interface Found {
  readonly id: number;
  readonly gaps: string | null;
  readonly sold: Decimal | null;
  readonly cover: Decimal | null;
}

async function conditionsOf(p: ProductView, filter: ProductFilter, withVariations: boolean): Promise<Sql> {
  const { scope } = p;
  checkBounds('price', filter.min_price, filter.max_price);
  const terms = await Promise.all(
    (Object.keys(TAXONOMIES) as TermKind[]).flatMap((kind) => {
      const typed = filter[kind];
      return typed === undefined ? [] : isInTerm(scope, kind, typed);
    }),
  );
  const v = storedProduct(scope, 'v');
  /** Where variations are not rows, one's SKU finds its product. */
  const hasSku = (test: (sku: Sql) => Sql): Sql =>
    withVariations
      ? test(p.sku)
      : sql`${test(p.meta('_sku'))} OR EXISTS (
          SELECT 1 FROM ${v.from} WHERE v.post_parent = p.ID AND ${v.isVariation} AND v.post_status <> 'trash' AND ${test(v.meta('_sku'))})`;
  return allOf(
    ...terms.map((isIn) => isIn(p.productId)),
    when(filter.type, (type) => sql`${p.type} = ${type}`),
    when(filter.stock_status, (status) => sql`${p.stock_status} = ${status}`),
    when(filter.on_sale, (wanted) => sql`${p.on_sale} = ${wanted}`),
    when(filter.min_price, (least) => sql`${p.price} >= ${least}`),
    when(filter.max_price, (most) => sql`${p.price} <= ${most}`),
    when(filter.low_stock, (wanted) => sql`${p.is_low_stock} = ${wanted}`),
    when(filter.missing, (typed) => sql`${gapsOf(p, typed)} <> ''`),
    when(filter.sku, (typed) => hasSku((sku) => sql`${sku} = ${typed.trim()}`)),
    everyWord(filter.search, (holds) => sql`${holds(p.title)} OR ${hasSku(holds)}`),
  );
}

/** As in WooCommerce, no price sorts as 0, and by the local date, which a draft has too. No quantity sorts last. */
function sortingOf(p: ProductView, { orderby = 'date', order: asked }: ProductFilter, pace?: Pace): Sql {
  const order = direction(asked ?? (orderby === 'title' || orderby === 'days_of_cover' ? 'asc' : 'desc'));
  const key = {
    date: sql`p.post_date`,
    title: sql`p.post_title`,
    price: sql`COALESCE(${p.price}, 0)`,
    stock: sql`${p.stock_quantity} IS NULL, ${p.stock_quantity}`,
    sold: sql`${pace?.sold ?? null}`,
    days_of_cover: sql`cover IS NULL, cover`,
  }[orderby];
  return sql`ORDER BY ${key} ${order}, p.ID ${order}`;
}
