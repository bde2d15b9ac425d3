// The kinds of filter that keep whole orders.
import { AbilityError } from '../../errors.js';
import { startingFrom } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { invalidChoice } from '../../model/values.js';
import { userIdIn } from '../../woocommerce/customers/identity.js';
import { distinctIds, idsByCustomer, idsByOrderMeta } from '../../woocommerce/orders/ids.js';
import { chooseStatuses, isListed, readStatuses } from '../../woocommerce/orders/statuses.js';
import { hasCoupon, spellingsOfCode, storedLine } from '../../woocommerce/orders/stored-line.js';
import { isStoreCreditCoupon, isStoreCreditLine } from '../../woocommerce/store-credit.js';
import { hasTaxRate, rateKeyOf } from '../../woocommerce/orders/tax-lines.js';
import { orderView, type OrderView } from '../../woocommerce/relations/orders.js';
import { storageOf, type OrderStorage } from '../../woocommerce/settings.js';
import { convertible } from '../../wordpress/collations.js';
import { oneOf, sql, type Sql } from '../../wordpress/sql.js';
import type { Condition, Filter } from './filter.js';
import { findsAny, idsIn, isAmong, refusalAmong } from './known-values.js';

/** `candidates` is a SELECT of `id` that has at least the orders that pass. */
function hasOrder(scope: Scope, test: (o: OrderView) => Sql, candidates?: Sql): Promise<boolean> {
  const o = orderView(scope, 'o');
  return findsAny(
    scope,
    sql`SELECT 1 FROM ${candidates ? startingFrom(candidates, o) : o.from} WHERE ${isListed(o)} AND ${test(o)}`,
  );
}

interface TextOptions {
  /** Where a store keeps the value as meta, the keys. Their index finds a value sooner than a walk through every order. */
  readonly keys?: Partial<Record<OrderStorage, readonly string[]>>;
  readonly read?: (typed: string) => string;
}

export function byText(
  name: string,
  valueOf: (o: OrderView) => Sql,
  { keys, read = String }: TextOptions = {},
): Filter {
  return {
    takes: 'text',
    condition(_scope, values) {
      const wanted = values.map((value) => read(value));
      return { ofOrder: (o) => oneOf(valueOf(o), wanted) };
    },
    has(scope, typed) {
      const [value, own] = [read(typed), keys?.[storageOf(scope)]];
      const candidates = own && idsByOrderMeta(scope, own, (stored) => sql`${stored} = ${value}`);
      return hasOrder(scope, (o) => sql`${valueOf(o)} = ${value}`, candidates);
    },
    refusal(scope, typed) {
      const o = orderView(scope, 'o');
      return refusalAmong(scope, name, typed, sql`SELECT ${valueOf(o)} AS value FROM ${o.from} WHERE ${isListed(o)}`);
    },
  };
}

export const byChoice = (
  name: string,
  choices: readonly string[],
  conditionOf: (chosen: string[]) => Condition,
): Filter => ({
  condition(_scope, values) {
    const chosen = values.map((value) => value.toLowerCase());
    const unknown = chosen.find((value) => !choices.includes(value));
    if (unknown !== undefined) throw invalidChoice(name, choices, unknown);
    return conditionOf(chosen);
  },
});

export const byStatus: Filter = {
  async condition(scope, values) {
    const statuses = chooseStatuses(await readStatuses(scope), values.join());
    return { statuses, ofOrder: (o) => oneOf(o.storedStatus, statuses) };
  },
};

/** For an id or a key, of which no list would help. */
const byCustomer = (
  name: string,
  conditionOf: (scope: Scope, values: readonly string[]) => Required<Pick<Condition, 'ofOrder'>> & Condition,
): Filter => ({
  condition: conditionOf,
  has(scope, value) {
    const { ofOrder, orderIds } = conditionOf(scope, [value]);
    return hasOrder(scope, ofOrder, orderIds);
  },
  refusal: () => new AbilityError('invalid_input', `No order has that ${name}. Take one from the customers query.`),
});

const ordersOfUsers = (scope: Scope, ids: readonly number[]): Sql =>
  distinctIds([idsByCustomer(scope, (id) => oneOf(id, ids))]);

/** 0 is guests. */
export const byCustomerId = byCustomer('customer_id', (scope, values) => {
  const ids = idsIn('customer_id', values, 0);
  return {
    ofOrder: (o) => oneOf(sql`COALESCE(${o.customer_id}, 0)`, ids),
    orderIds: ids.includes(0) ? undefined : ordersOfUsers(scope, ids),
  };
});

export const byCustomerKey = byCustomer('customer_key', (scope, keys) => {
  const userIds = keys.flatMap((key) => userIdIn(key) || []);
  const isAllUsers = userIds.length === keys.length;
  return {
    ofOrder: (o) => (isAllUsers ? oneOf(o.customer_id, userIds) : oneOf(o.customer_key, keys)),
    orderIds: isAllUsers ? ordersOfUsers(scope, userIds) : undefined,
  };
});

function couponCodes(scope: Scope, hasStoreCredit: boolean): Sql {
  const line = storedLine(scope);
  const unless = (isStoreCredit: Sql): Sql => (hasStoreCredit ? sql`` : sql`AND NOT ${isStoreCredit}`);
  return sql`
    SELECT ${convertible(sql`LEFT(${line.name}, 100)`)} AS value FROM ${line.from}
    WHERE ${line.type} = 'coupon' ${unless(isStoreCreditLine(scope, line.id, line.name))}
    UNION ALL SELECT LEFT(post_title, 100) FROM ${scope.table('posts')} coupon
    WHERE post_type = 'shop_coupon' AND post_status = 'publish' ${unless(isStoreCreditCoupon(scope, sql`coupon.ID`))}`;
}

export const byCoupon: Filter = {
  takes: 'text',
  condition: (_scope, codes) => ({ ofOrder: (o) => hasCoupon(o, codes) }),
  has: (scope, code) => isAmong(scope, couponCodes(scope, true), spellingsOfCode(code)),
  refusal: (scope, code) => refusalAmong(scope, 'coupon', code, couponCodes(scope, false)),
};

function chargedRates(scope: Scope): Sql {
  const rate = storedLine(scope, 'rate');
  return sql`SELECT ${rateKeyOf(rate)} AS value FROM ${rate.from} WHERE ${rate.type} = 'tax'`;
}

export const byTaxRate: Filter = {
  takes: 'text',
  condition: (_scope, keys) => ({ ofOrder: (o) => hasTaxRate(o, keys) }),
  async has(scope, key) {
    const isDefined =
      scope.site.hasTable('woocommerce_tax_rates') &&
      (await isAmong(scope, sql`SELECT CONCAT(tax_rate_id) AS value FROM ${scope.table('woocommerce_tax_rates')}`, [
        key,
      ]));
    return isDefined || isAmong(scope, chargedRates(scope), [key]);
  },
  refusal: (scope, key) => refusalAmong(scope, 'tax_rate', key, chargedRates(scope)),
};
