// The least that each long report could cost: a statement that was written for one store and one generated shop. It has no refunds,
// time zone, currencies, plugins or old data, counts no customers, and gives no totals.
const COUNTED = "('wc-completed', 'wc-processing', 'wc-on-hold', 'wc-refunded')";

const POST_KEYS = {
  total: '_order_total',
  tax: '_order_tax',
  shipping_tax: '_order_shipping_tax',
  shipping: '_order_shipping',
  paid: '_date_paid',
  country: '_billing_country',
  email: '_billing_email',
};

const pivot = (table, owner, keys) => `
  SELECT SQL_BIG_RESULT ${owner} + 0 AS id, ${Object.entries(keys)
    .map(([name, key]) => `MAX(IF(meta_key = '${key}', LEFT(meta_value, 100), NULL)) AS ${name}`)
    .join()}
  FROM ${table} WHERE meta_key IN (${Object.values(keys)
    .map((key) => `'${key}'`)
    .join()}) GROUP BY 1`;

const fromPosts = (...names) =>
  `(${pivot('wp_postmeta', 'post_id', Object.fromEntries(names.map((name) => [name, POST_KEYS[name]])))}) o
    STRAIGHT_JOIN wp_posts p ON p.ID = o.id AND p.post_type = 'shop_order' AND p.post_status IN ${COUNTED}`;

/** For each store, SELECTs of the year's orders, and of what each buyer spent. */
const STORES = {
  hpos: {
    year: (withCountry) => `
      SELECT o.id, d.date_paid_gmt AS at, o.total_amount - o.tax_amount - d.shipping_tax_amount - d.shipping_total_amount AS net,
        ${withCountry ? "(SELECT LEFT(country, 2) FROM wp_wc_order_addresses WHERE order_id = o.id AND address_type = 'billing')" : 'NULL'} AS country
      FROM wp_wc_order_operational_data d STRAIGHT_JOIN wp_wc_orders o ON o.id = d.order_id
      WHERE d.date_paid_gmt > NOW() - INTERVAL 365 DAY AND o.type = 'shop_order' AND o.status IN ${COUNTED}`,
    spent: `SELECT CAST(billing_email AS BINARY(64)) AS buyer, SUM(total_amount) AS spent FROM wp_wc_orders
      WHERE CONCAT(type) = 'shop_order' AND CONCAT(status) IN ${COUNTED} GROUP BY 1`,
  },
  posts: {
    year: (withCountry) => `
      SELECT o.id, FROM_UNIXTIME(paid) AS at, total - tax - shipping_tax - shipping AS net, ${withCountry ? 'country' : 'NULL'} AS country
      FROM ${fromPosts('total', 'tax', 'shipping_tax', 'shipping', 'paid', ...(withCountry ? ['country'] : []))}
      WHERE paid > UNIX_TIMESTAMP() - 365 * 86400`,
    spent: `SELECT CAST(email AS BINARY(64)) AS buyer, SUM(total) AS spent FROM ${fromPosts('total', 'email')} GROUP BY 1`,
  },
};

const joinSum = (alias, key) => `LEFT JOIN (
  SELECT SQL_BIG_RESULT line.order_id + 0 AS id, SUM(meta_value) AS amount FROM wp_woocommerce_order_itemmeta
  STRAIGHT_JOIN wp_woocommerce_order_items line USING (order_item_id) WHERE meta_key = '${key}' GROUP BY 1) ${alias} ON ${alias}.id = sold.id`;

export function plainStatements(store) {
  const { year, spent } = STORES[store];
  const by = (key, withCountry) => `SELECT ${key}, COUNT(*), SUM(net), SUM(items.amount), SUM(discount.amount)
    FROM (${year(withCountry)}) sold ${joinSum('items', '_qty')} ${joinSum('discount', 'discount_amount')} GROUP BY 1`;
  const lineKeys = {
    product: '_product_id',
    items: '_qty',
    subtotal: '_line_subtotal',
    net: '_line_total',
    tax: '_line_tax',
  };
  return {
    month: by("DATE_FORMAT(at, '%Y-%m')"),
    country: by('country', true),
    product: `SELECT product + 0, COUNT(DISTINCT sold.id), SUM(items), SUM(own.net), SUM(own.tax), SUM(subtotal - own.net)
      FROM (${pivot('wp_woocommerce_order_itemmeta', 'order_item_id', lineKeys)}) own
      STRAIGHT_JOIN wp_woocommerce_order_items line ON line.order_item_id = own.id
      STRAIGHT_JOIN (SELECT id FROM (${year()}) paid LIMIT 18446744073709551615) sold ON sold.id = line.order_id GROUP BY 1`,
    dashboard: `SELECT COUNT(*), SUM(net), SUM(discount.amount) FROM (${year()}) sold ${joinSum('discount', 'discount_amount')}`,
    spent: `${spent} ORDER BY spent DESC LIMIT 20`,
  };
}
