// An order goes in. Out comes the rate that a currency plugin stored on it, as a factor to the shop's currency.
import { asBytes } from '../../model/planner.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import { orderMetaOf } from '../orders/stored.js';
import type { OrderView } from '../relations/orders.js';

interface RateSource {
  readonly plugin: string;
  /** An order's meta keys, of which one shows that the plugin stored a rate. */
  readonly keys: readonly string[];
  /** NULL where there is none, or where it leads to a currency that the shop no longer has as its own. */
  factorOf(o: OrderView): Sql;
}

/** NULL unless it is above 0. */
const asRate = (text: Sql): Sql => sql`NULLIF(GREATEST(CAST(${text} AS DECIMAL(30,15)), 0), 0)`;

const inverseOf = (rate: Sql): Sql => sql`CAST(1 AS DECIMAL(21,20)) / ${rate}`;

const rateUnder = (o: OrderView, key: string): Sql => orderMetaOf(o.scope, o.id, key, asRate);

const WOOPAYMENTS = '_wcpay_multi_currency_';

/** CURCY keeps a serialized map of all its currencies, each with a `rate`, and the base with `is_main`. */
function inCurcyMap(map: Sql, currency: Sql, key: string): Sql {
  const after = (text: Sql, mark: Sql): Sql =>
    sql`IF(LOCATE(${mark}, ${text}), SUBSTRING_INDEX(${text}, ${mark}, -1), NULL)`;
  const entry = sql`SUBSTRING_INDEX(${after(asBytes(map), asBytes(sql`CONCAT('"', ${currency}, '";a:')`))}, ';}', 1)`;
  return sql`REPLACE(SUBSTRING_INDEX(SUBSTRING_INDEX(${after(entry, sql`${`"${key}";`}`)}, ';', 1), ':', -1), '"', '')`;
}

/** The first that has a rate for an order counts. */
export const RATE_SOURCES: readonly RateSource[] = [
  {
    plugin: 'WooPayments',
    keys: [`${WOOPAYMENTS}order_exchange_rate`, `${WOOPAYMENTS}stripe_exchange_rate`],
    factorOf: (o) => sql`IF(${orderMetaOf(o.scope, o.id, `${WOOPAYMENTS}order_default_currency`)} = ${o.scope.currency},
      COALESCE(${rateUnder(o, `${WOOPAYMENTS}stripe_exchange_rate`)}, ${inverseOf(rateUnder(o, `${WOOPAYMENTS}order_exchange_rate`))}), NULL)`,
  },
  {
    plugin: 'Aelia Currency Switcher',
    keys: ['_base_currency_exchange_rate'],
    factorOf: (o) => rateUnder(o, '_base_currency_exchange_rate'),
  },
  {
    plugin: 'CURCY',
    keys: ['wmc_order_info'],
    factorOf: (o) =>
      orderMetaOf(o.scope, o.id, 'wmc_order_info', (map) => {
        const isBase = sql`${inCurcyMap(map, sql`${o.scope.currency}`, 'is_main')} = '1'`;
        return sql`IF(${isBase}, ${inverseOf(asRate(inCurcyMap(map, o.currency, 'rate')))}, NULL)`;
      }),
  },
  {
    plugin: 'FOX Currency Switcher',
    keys: ['_woocs_order_rate'],
    factorOf: (o) => sql`IF(${orderMetaOf(o.scope, o.id, '_woocs_order_base_currency')} <> ${o.scope.currency},
      NULL, ${inverseOf(rateUnder(o, '_woocs_order_rate'))})`,
  },
];

/** NULL for an order that has no rate, and for one that is in the shop's currency. */
export const exchangeRateOf = (o: OrderView): Sql =>
  sql`IF(${o.currency} = ${o.scope.currency}, NULL, CAST(COALESCE(${RATE_SOURCES.map((source) => source.factorOf(o))}) AS DECIMAL(32,20)))`;
