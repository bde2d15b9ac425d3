import type { Knex } from 'knex';
import { messageOf } from '../errors.js';
import type { ModelScope } from '../model/model.js';
import type { SalesPeriod } from '../model/relation.js';
import { checkArguments, type ARGUMENTS } from './arguments.js';
import type { Builder } from './builder-type.js';
import { listCoupons, type CouponFilter, type CouponList } from './coupons.js';
import { listCustomers, type CustomerFilter, type CustomerList } from './customers/list.js';
import { readHealth, type Health, type HealthInput } from './health/health.js';
import { readInfo, type ShopInfo } from './info.js';
import { listInvoices, type InvoiceFilter, type InvoiceList } from './invoices/list.js';
import { getOrder, type Order, type OrderKey } from './orders/get.js';
import { listOrders, type OrderFilter, type OrderList } from './orders/list.js';
import { listRefunds, type RefundFilter, type RefundList } from './orders/refunds.js';
import { listPosts, type PostFilter, type PostList } from './posts.js';
import { listProducts, type ProductFilter, type ProductList } from './products/list.js';
import { personalKeysOf, type Covered } from './records.js';
import type { RelationName, Row, WholeRow, WithFields } from './relation-types.js';
import { listReviews, type ReviewFilter, type ReviewList } from './reviews.js';
import { readTotals, type SalesTotals } from './sales/dashboard.js';
import type { ProfitFigures } from './sales/figures.js';
import type { ReportInput } from './sales/report-plan.js';
import type { TotalsInput } from './sales/report-query.js';
import { readProfitReport, readSalesReport, type Report } from './sales/report.js';
import { getStock, type Stock, type StockKey } from './stock/get.js';
import { readLowStock, type LowStock } from './stock/low.js';
import { listSubscriptions, type SubscriptionFilter, type SubscriptionList } from './subscriptions.js';

/**
 * WooCommerce and its plugins, on either order store. A wrong argument throws `invalid_input`, and a missing record
 * `not_found`. Every method but `from` gives personal data in the clear: name those keys in `pii_fields`.
 */
export interface Shop<Fields = unknown> {
  /**
   * A Knex builder over a relation, whose alias is its name without the namespace. For a masked caller, each PII value is a token.
   * `period` is for `sales` and `sale_lines`, and defaults to the call's own inputs.
   */
  from<Name extends RelationName>(
    relation: Name,
    period?: SalesPeriod,
  ): Builder<WithFields<WholeRow<Name>, Name, Fields> & object, WithFields<Row<Name>, Name, Fields>>;
  /** Null on a site where WooCommerce is not active. */
  info(): Promise<ShopInfo | null>;
  /** A page of products, newest first. */
  products(filter?: ProductFilter): Promise<ProductList>;
  /** One product or variation, by warehouse. */
  stock(key: StockKey): Promise<Stock>;
  /** The 50 products lowest in stock of those at or under their threshold. */
  lowStock(): Promise<LowStock>;
  /** A page of orders, newest first. For a masked caller, `search` matches a person only as a whole. */
  orders(filter?: OrderFilter): Promise<OrderList>;
  /** One order with its addresses, lines, refunds and notes. */
  order(key: OrderKey): Promise<Order>;
  /** A page of refunds by their own date, and the sum of all that match. */
  refunds(filter?: RefundFilter): Promise<RefundList>;
  /** A page of CRM contacts or shop customers. For a masked caller, `search` matches a person only as a whole. */
  customers(filter?: CustomerFilter): Promise<CustomerList>;
  /** A page of invoices, from each invoice plugin that is active. */
  invoices(filter?: InvoiceFilter): Promise<InvoiceList>;
  /** Revenue in a period and the one it is compared with, for each currency. */
  salesTotals(input?: TotalsInput): Promise<SalesTotals>;
  /** Revenue split by time, product, place or customer. */
  salesReport(input?: ReportInput): Promise<Report>;
  /** The same, with cost, profit and margin. It throws `forbidden` for a caller without `flavor_view_cost`. */
  profitReport(input?: ReportInput): Promise<Report<ProfitFigures>>;
  /** A page of published coupons, newest first. */
  coupons(filter?: CouponFilter): Promise<CouponList>;
  /** A page of product reviews, newest first, and the ratings of all that match. */
  reviews(filter?: ReviewFilter): Promise<ReviewList>;
  /** A page of subscriptions, newest first, and monthly recurring revenue. */
  subscriptions(filter?: SubscriptionFilter): Promise<SubscriptionList>;
  /** A page of posts and pages, newest first. It works on any WordPress site. */
  posts(filter?: PostFilter): Promise<PostList>;
  /** Updates, stuck jobs, the database's size and settings. It works on any WordPress site. */
  health(input?: HealthInput): Promise<Health>;
}

/** `builderOn` gives the Knex builder behind `from`. */
export function createShop(
  scope: ModelScope,
  builderOn: (relation: string, period?: SalesPeriod) => Knex.QueryBuilder,
): Shop {
  function record<Result>(result: Result, piiKeys: readonly string[] = []): Result {
    scope.access.readLog?.recordResult(result, piiKeys);
    return result;
  }
  const method =
    <Name extends keyof typeof ARGUMENTS, Input, Result>(
      name: Name,
      read: ((scope: ModelScope, input: Input) => Promise<Result>) & Covered<Name, Result>,
    ) =>
    async (input = {} as Input): Promise<Result> => {
      try {
        return record(await read(scope, checkArguments(name, input, scope.site)), personalKeysOf(name));
      } catch (error) {
        record(messageOf(error));
        throw error;
      }
    };
  return {
    from: (relation, period) => builderOn(relation, period && checkArguments('from', period, scope.site)) as never,
    info: async () => record(await readInfo(scope)),
    products: method('products', listProducts),
    stock: method('stock', getStock),
    lowStock: async () => record(await readLowStock(scope)),
    orders: method('orders', listOrders),
    order: method('order', getOrder),
    refunds: method('refunds', listRefunds),
    customers: method('customers', listCustomers),
    invoices: method('invoices', listInvoices),
    salesTotals: method('salesTotals', readTotals),
    salesReport: method('salesReport', readSalesReport),
    profitReport: method('profitReport', readProfitReport),
    coupons: method('coupons', listCoupons),
    reviews: method('reviews', listReviews),
    subscriptions: method('subscriptions', listSubscriptions),
    posts: method('posts', listPosts),
    health: method('health', readHealth),
  };
}
