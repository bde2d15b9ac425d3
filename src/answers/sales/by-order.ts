// The groups by something of the order. An entry goes in, and its order's country, method, channel or coupons come out.
import { shortText } from '../../model/planner.js';
import { decoded } from '../../model/values.js';
import { countryName } from '../../woocommerce/countries.js';
import { ofFirstLine, storedLine } from '../../woocommerce/orders/stored-line.js';
import { orderTypeOf, stateOf } from '../../woocommerce/orders/traits.js';
import { couponDiscountOf } from '../../woocommerce/revenue/discounts.js';
import { redactLineName } from '../../woocommerce/store-credit.js';
import { sql, type Sql } from '../../wordpress/sql.js';
import type { AddColumn, Grouping } from './grouping.js';

type TextColumn =
  | 'country'
  | 'payment_method'
  | 'shipping_method'
  | 'source'
  | 'campaign'
  | 'medium'
  | 'device'
  | 'status'
  | 'created_via';

/** Each order, with its refunds, falls in one group. */
export function byColumn(name: TextColumn, none: string, labelOf = (key: string): string => key): Grouping {
  return {
    split: ({ ledger }) => ({ key: ledger.ofOrder(name, (o) => shortText(o[name], 100)) }),
    label: ({ key, name: own }) => ({ key, label: key === null ? none : labelOf(own ?? key) }),
  };
}

export const byCountry = byColumn('country', 'No country', (code) => countryName(code) ?? code);

export const byState: Grouping = {
  split: ({ ledger }) => ({ key: ledger.ofOrder('state', stateOf) }),
  label: ({ key }) => ({ key, label: key ?? 'No state' }),
};

export const byOrderType: Grouping = {
  split: ({ ledger }) => ({ key: ledger.ofOrder('order_type', orderTypeOf) }),
  label: ({ key }) => ({ key, label: key === 'renewal' ? 'Renewals' : 'Purchases' }),
};

const byMethodId = byColumn('shipping_method', 'No shipping method', decoded);

/** By the first shipping line, so that an order split into parcels is still counted once. */
export const byShippingMethod: Grouping = {
  ...byMethodId,
  split: (parts, query, isNow) => ({
    ...byMethodId.split(parts, query, isNow),
    name: parts.ledger.ofOrder('shipping_name', (o) =>
      ofFirstLine(o.scope, o.id, 'shipping', (line) => shortText(line.name, 150)),
    ),
  }),
};

/** An order falls in one group for each of its coupons. A line's discount cannot be told apart by coupon, so it stays whole. */
export const byCoupon: Grouping = {
  overlaps: true,
  split({ scope, ledger: { entry, converted }, amounts, ofLine }) {
    const line = storedLine(scope, 'coupon');
    const discount = (column: AddColumn): Sql =>
      column(
        'discount',
        sql`IF(${line.id} IS NULL OR ${entry.is_refund}, ${amounts.discount}, ${converted(couponDiscountOf(line))})`,
      );
    return {
      key: sql`LOWER(${redactLineName(scope, line)})`,
      join: sql`LEFT JOIN ${line.from} ON ${line.of(entry.order_id, 'coupon')}`,
      amounts: ofLine ? {} : { discount },
    };
  },
  label: ({ key }) => ({ key, label: key === null ? 'No coupon' : decoded(key) }),
};
