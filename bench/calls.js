// The calls that are timed on a large shop.
import { STAFF } from './shops.js';
import { call } from './tools.js';

/** A call that stops at the time limit has still brought part of its tables into the buffer pool. */
const WARM_UP_TRIES = 4;
export const NEW_LISTS = ['coupons-query', 'reviews-query', 'subscriptions-query', 'content-query'];
const created = { date_basis: 'created' };

/**
 * Each built-in's default call. Those that are flat should cost about the same on HPOS at any size.
 */
const defaultCalls = ({ id }) => [
  { tool: 'site-info' },
  { tool: 'products-query' },
  { tool: 'stock-query', input: { sku: 'APRON' } },
  { tool: 'orders-query', isFlat: true },
  { tool: 'order-get', input: { id }, isFlat: true },
  { tool: 'customers-query' },
  { tool: 'customers-query', input: { source: 'woocommerce' }, label: 'customers-query, WooCommerce' },
  { tool: 'invoices-query' },
  { tool: 'refunds-query' },
  { tool: 'erp-dashboard-stats', isReport: true },
  { tool: 'sales-report', isReport: true },
  ...['product', 'customer'].map((group) => ({
    tool: 'sales-report',
    input: { group_by: group },
    label: `report by ${group}`,
    isReport: true,
    isDefault: false,
  })),
  { tool: 'profit-report', account: STAFF.unmasked, isReport: true },
  ...NEW_LISTS.map((tool) => ({ tool })),
];

/** On HPOS, these should cost about the same at any size. */
const everydayCalls = ({ customer }, contact) => [
  { tool: 'orders-query', input: { search: customer.email }, label: 'orders by whole e-mail' },
  { tool: 'orders-query', input: { customer_id: customer.id }, label: 'orders of one customer' },
  { tool: 'customers-query', input: { search: contact.email }, label: 'one CRM contact' },
  {
    tool: 'customers-query',
    input: { source: 'woocommerce', search: customer.email },
    label: 'one WooCommerce customer',
  },
  { tool: 'erp-dashboard-stats', input: created, label: 'dashboard, by creation', isReport: true },
  ...['day', 'product', 'customer', 'customer_type'].map((group) => ({
    tool: 'sales-report',
    input: { ...created, group_by: group },
    label: `report by ${group}, by creation`,
    isReport: true,
  })),
];

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
const YEAR = { date_from: daysAgo(365), date_to: daysAgo(0) };

/** `plain` names the statement of plain.js that each is set beside. */
export const LONG_CALLS = [
  ...['month', 'country', 'product'].map((group) => ({
    tool: 'sales-report',
    input: { ...YEAR, group_by: group },
    label: `a year by ${group}`,
    plain: group,
  })),
  { tool: 'erp-dashboard-stats', input: YEAR, label: "a year's dashboard", plain: 'dashboard' },
  { tool: 'customers-query', input: { orderby: 'spent' }, label: 'customers by `spent`', plain: 'spent' },
];

export const MONTH_CALLS = [
  { tool: 'erp-dashboard-stats', label: "30 days' dashboard" },
  ...['day', 'product', 'customer'].map((group) => ({
    tool: 'sales-report',
    input: { group_by: group },
    label: `30 days by ${group}`,
  })),
];

export async function warmedUp(ask, tries = WARM_UP_TRIES) {
  const answer = await ask();
  return answer.code === 'timeout' && tries > 1 ? warmedUp(ask, tries - 1) : answer;
}

export async function casesFor(url) {
  const { orders } = await call(url, 'flavor-orders-query', { status: 'completed' }, STAFF.unmasked);
  const { customers, code } = await warmedUp(() => call(url, 'flavor-customers-query', {}, STAFF.unmasked));
  if (code) throw new Error(`customers-query gives ${code}: is BENCH_BUFFER_POOL large enough for this shop?`);
  const order = orders.find(({ customer }) => customer.id > 0);
  const contact = customers.find(({ orders_count: count }) => count > 0);
  return [
    ...defaultCalls(order).map((one) => ({ isDefault: true, ...one })),
    ...everydayCalls(order, contact).map((one) => ({ ...one, isFlat: true })),
    // These come last, since they push the others' pages out of the buffer pool.
    ...LONG_CALLS.map((one) => ({ ...one, isReport: true })),
  ];
}
