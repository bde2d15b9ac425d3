// Each of Analytics' answers against ours. docs/figures.md says why the two differ where a case is passed over.
import { describe, expect, test } from 'vitest';
import { isCounted, metaOf, sumOf } from './books.js';
import { read, shopsWith, useShop } from './fixtures.js';

/** The values to keep, or else those to leave out, as a filter takes them. */
const listOf = (kept?: unknown[], others?: unknown[]) => kept?.join() ?? (others && `!${others.join()}`);

const ofOrders = { orders: 'orders_count', discount: 'coupons' };
const ofRevenue = { ...ofOrders, total_sales: 'total_sales', shipping: 'shipping' };
const afterRefunds = {
  ...ofRevenue,
  net_sales: 'net_revenue',
  tax: 'taxes',
  refunds: 'refunds',
  items: 'num_items_sold',
};
const ofLines = { items: 'items_sold', net_sales: 'net_revenue' };
const ofTax = { tax: 'total_tax', shipping_tax: 'shipping_tax' };

describe.each(shopsWith('expected/analytics.json'))('%s', (name) => {
  const the = useShop(name);
  const expected = (file: string) => read(name, `expected/${file}.json`);
  const { labels } = read(name, 'shop.json');
  const orders: any[] = expected('orders');
  const refunds = Object.entries<any[]>(expected('refunds')).flatMap(([id, own]) =>
    own.map((refund) => ({
      ...refund,
      order: orders.find((order) => order.id === Number(id)),
      isFull: metaOf(refund, '_refund_type') === 'full',
      isSecond: own.some((other) => other.id < refund.id),
      isOfDeleted: refund.line_items.some((line: any) => line.product_id === 0),
    })),
  );
  const codes = new Map<number, string>(expected('coupons').map(({ id, code }: any) => [id, code]));
  const deletedCode = orders
    .flatMap((order) => order.coupon_lines)
    .find(({ code }) => ![...codes.values()].includes(code))?.code;
  const statuses = new Set(orders.map(({ status }) => status));
  const compared: Record<string, number> = {};

  /** Where Analytics is wrong about a refund, by the kind of report. */
  const MISBOOKS = {
    revenue: (refund: any) =>
      (refund.isFull && refund.isSecond) || (!refund.isFull && refund.shipping_lines.length > 0),
    lines: (refund: any) => (refund.isFull && refund.isSecond) || refund.isOfDeleted,
    tax: (refund: any) =>
      (refund.isFull && refund.line_items.length === 0) || refund.order.id === labels.orders['refund-after-rate-edit'],
  };
  const refundsIn = (from: string, to: string, test: (refund: any) => unknown = () => true) =>
    refunds
      .filter(({ date_created: at }) => at.slice(0, 10) >= from.slice(0, 10) && at.slice(0, 10) <= to.slice(0, 10))
      .filter(test);

  function compare(
    route: string,
    ours: any[],
    theirs: any,
    figures: Record<string, string>,
    label: string,
    slack = 0.011,
  ) {
    for (const [own, their] of Object.entries(figures)) {
      const value = sumOf(ours, (row) => row[own]);
      expect(Math.abs(value - theirs[their]), `${label} ${own}: ${value} against ${theirs[their]}`).toBeLessThan(slack);
      if (theirs[their] !== 0) compared[route] = (compared[route] ?? 0) + 1;
    }
  }

  const report = (params: any, input: object) =>
    the.masked.call('sales-report', {
      date_from: params.after.slice(0, 10),
      date_to: params.before.slice(0, 10),
      date_basis: 'created',
      limit: 1000,
      ...input,
    });

  /** Each interval with our rows for it, and the whole period with all of them. */
  const cellsOf = ({ params, answer }: any, rows: any[], labelKey = 'label') => [
    { from: params.after, to: params.before, ours: rows, theirs: answer.totals },
    ...answer.intervals.map(({ date_start: from, date_end: to, subtotals }: any) => ({
      from,
      to,
      ours: rows.filter((row) => row[labelKey].startsWith(from.slice(0, 10))),
      theirs: subtotals,
    })),
  ];

  async function orderStats(one: any) {
    const { params } = one;
    const codesOf = (ids?: number[]) => ids?.map((id) => codes.get(id) ?? deletedCode);
    const filter = {
      customer_type: params.customer_type,
      with_product: listOf(params.product_includes ?? params.variation_includes, params.product_excludes),
      coupon: listOf(codesOf(params.coupon_includes), codesOf(params.coupon_excludes)),
      tax_rate: listOf(params.tax_rate_includes, params.tax_rate_excludes),
      // Once a status is ruled out, Analytics counts every other, also those that it would leave out.
      status: listOf(
        params.status_is ??
          (params.status_is_not && [...statuses].filter((one) => !params.status_is_not.includes(one))),
      ),
      with_attribute: listOf(params.attribute_is?.map(pairOf), params.attribute_is_not?.map(pairOf)),
      match: params.match,
    };
    const { rows } = await report(params, {
      ...filter,
      group_by: params.interval,
      date_basis: params.date_type?.replace('date_', ''),
    });
    for (const { from, to, ours, theirs } of cellsOf(one, rows)) {
      const check = (figures: Record<string, string>, own = ours) => compare('orders', own, theirs, figures, from);
      const sales = ours.map((row: any) => ({ ...row, total_sales: Number(row.total_sales) + Number(row.refunds) }));
      // By coupon or type of customer, Analytics leaves every refund out. By product, those that have no line of it.
      const paidThen = orders.filter(
        ({ date_paid: at }) => at?.slice(0, 10) >= from.slice(0, 10) && at.slice(0, 10) <= to.slice(0, 10),
      );
      const count = sumOf(ours, (row: any) => row.orders);
      const byLines = filter.with_product ?? filter.with_attribute ?? filter.tax_rate ?? filter.coupon;
      if (params.attribute_is_not) {
        // Analytics keeps every order that also holds something else.
        expect(count).toBe(
          paidThen.filter(
            (order) =>
              isCounted(order) && !order.line_items.some((line: any) => hasValue(line, params.attribute_is_not[0])),
          ).length,
        );
      } else if (params.match === 'any' && params.product_includes) {
        // Analytics forgets the statuses that it leaves out, for all but one of the filters.
        const holds = (order: any) =>
          order.line_items.some((line: any) => params.product_includes.includes(line.product_id));
        expect(count).toBe(theirs.orders_count - paidThen.filter((order) => !isCounted(order) && holds(order)).length);
      } else if (params.date_type === 'date_completed') {
        // Up to version 11.0, Analytics takes off the refunds of orders that were never completed.
        const stray = refundsIn(from, to, ({ order }) => isCounted(order) && !order.date_completed);
        if (stray.length === 0) check(refundsIn(from, to, MISBOOKS.revenue).length > 0 ? ofRevenue : afterRefunds);
        else
          check({ ...ofOrders, total_sales: 'total_sales' }, [
            ...ours,
            { orders: 0, discount: 0, total_sales: -sumOf(stray, ({ amount }) => amount) },
          ]);
      } else if ((params.coupon_includes && !params.match) || filter.customer_type)
        check({ ...ofOrders, total_sales: 'total_sales' }, sales);
      else if (params.product_includes?.includes(labels.products.deleted))
        expect(sumOf(ours, (row: any) => row.orders)).toBeGreaterThanOrEqual(theirs.orders_count);
      else if (byLines) check(refundsIn(from, to).length === 0 ? afterRefunds : ofOrders);
      else check(refundsIn(from, to, MISBOOKS.revenue).length > 0 ? ofRevenue : afterRefunds);
    }
  }

  function pairOf([id, value]: any[]) {
    const global = expected('attributes').find((attribute: any) => attribute.id === id);
    return global ? `${global.name}:${global.terms.find((term: any) => term.id === value).slug}` : `${id}:${value}`;
  }

  function hasValue(line: any, [id, termId]: number[]) {
    const { slug: key, terms } = expected('attributes').find((attribute: any) => attribute.id === id);
    const { slug, name: option } = terms.find((term: any) => term.id === termId);
    const described = products
      .find((product) => product.id === line.product_id)
      ?.attributes.find((one: any) => one.id === id);
    return described?.variation === false ? described.options.includes(option) : metaOf(line, key) === slug;
  }

  /** By "is not", Analytics' report of variations means that a line has the attribute, with another value. */
  function attributeOf({ attribute_is: wanted, attribute_is_not: [[id, value] = []] = [] }: any) {
    const others = expected('attributes')
      .find((attribute: any) => attribute.id === id)
      ?.terms.filter((term: any) => term.id !== value);
    return (wanted ?? others?.map((term: any) => [id, term.id]))?.map(pairOf).join();
  }

  const byLine =
    (group: string, idKey: string, keysOf: (line: any) => number[]) =>
    async ({ params, answer }: any) => {
      const filter = {
        category: params.categories?.[0],
        product_id: params.product_includes?.[0],
        attribute: attributeOf(params),
      };
      const { rows } = await report(params, { ...filter, group_by: group });
      // Filtered by an attribute, Analytics loses the refunds by line.
      const wrong = refundsIn(params.after, params.before, filter.attribute ? undefined : MISBOOKS.lines);
      const keysIn = (some: any[]) => new Set(some.flatMap(({ order }) => order.line_items.flatMap(keysOf)));
      const [misbooked, refunded] = [keysIn(wrong), keysIn(refundsIn(params.after, params.before))];
      // A product whose only order was cancelled has a row of zeros there, and none here.
      const sold = answer.filter((row: any) => row.orders_count > 0 || row.net_revenue !== 0);
      for (const theirs of sold.filter((row: any) => row[idKey] > 0 && !misbooked.has(row[idKey]))) {
        const ours = rows.filter(({ key }: any) => Number(key) === theirs[idKey]);
        expect(ours, `${group} ${theirs[idKey]}`).toHaveLength(1);
        // Analytics counts a refund as one more order here and there.
        const figures = refunded.has(theirs[idKey]) ? ofLines : { ...ofLines, orders: 'orders_count' };
        compare(group, ours, theirs, figures, `${group} ${theirs[idKey]}`);
      }
      const known = new Set([...answer.map((row: any) => row[idKey]), ...misbooked]);
      const isOwn = (key: number) =>
        key > 0 && (group !== 'variation' || !products.some(({ id }) => id === key)) && key !== labels.products.deleted;
      expect(rows.map(({ key }: any) => Number(key)).filter((key: number) => isOwn(key) && !known.has(key))).toEqual(
        [],
      );
    };
  const products: any[] = expected('products');
  const productOf = (line: any) => line.product_id || labels.products.deleted;

  const ROUTES: Record<string, (one: any) => Promise<void>> = {
    'revenue/stats': orderStats,
    'orders/stats': orderStats,
    products: byLine('product', 'product_id', (line) => [productOf(line)]),
    variations: byLine('variation', 'variation_id', (line) => [line.variation_id]),
    categories: byLine(
      'category',
      'category_id',
      (line) => products.find(({ id }) => id === line.product_id)?.categories.map(({ id }: any) => id) ?? [],
    ),
    async coupons({ params, answer }) {
      const rows = (await report(params, { group_by: 'coupon' })).rows.filter(
        ({ key, orders: count }: any) => key && count > 0,
      );
      expect(rows).toHaveLength(answer.length);
      for (const theirs of answer) {
        const code = codes.get(theirs.coupon_id);
        const ours = rows.filter(({ key }: any) => (code ? key === code : ![...codes.values()].includes(key)));
        compare('coupons', ours, theirs, { discount: 'amount', orders: 'orders_count' }, String(code));
      }
    },
    async taxes({ params, answer }) {
      const { rows } = await report(params, { group_by: 'tax_rate' });
      const wrong = refundsIn(params.after, params.before, MISBOOKS.tax).flatMap(({ order }) =>
        order.tax_lines.map((line: any) => line.rate_id),
      );
      for (const theirs of answer.filter(({ tax_rate_id: id }: any) => !wrong.includes(id))) {
        const ours = rows.filter(
          ({ key, rate }: any) => Number(key) === theirs.tax_rate_id && rate === theirs.tax_rate,
        );
        compare('taxes', ours, theirs, ofTax, `rate ${theirs.tax_rate_id} at ${theirs.tax_rate}`);
      }
    },
    async 'taxes/stats'(one) {
      const { rows } = await report(one.params, { group_by: 'tax_rate', then_by: one.params.interval });
      const rated = rows.filter(({ key }: any) => key && (one.params.taxes?.includes(Number(key)) ?? true));
      for (const { from, to, ours, theirs } of cellsOf(one, rated, 'then_label'))
        if (refundsIn(from, to, (refund) => refund.isFull && refund.line_items.length === 0).length === 0)
          compare('taxes', ours, theirs, ofTax, from, 0.0051 * (ours.length + 1));
    },
    async 'products/stats'(one) {
      const { rows } = await report(one.params, { group_by: 'product', then_by: one.params.interval });
      for (const { from, to, ours, theirs } of cellsOf(
        one,
        rows.filter(({ key }: any) => key),
        'then_label',
      ))
        if (refundsIn(from, to, (refund) => refund.isFull && refund.isSecond).length === 0)
          compare('product', ours, theirs, ofLines, from);
    },
    async 'coupons/stats'(one) {
      const { rows } = await report(one.params, { group_by: one.params.interval });
      for (const { from, ours, theirs } of cellsOf(one, rows))
        compare('coupons', ours, theirs, { discount: 'amount' }, from);
    },
    async customers({ params, answer }) {
      const period = { date_from: params.after.slice(0, 10), date_to: params.before.slice(0, 10) };
      const { rows } = await the.unmasked.call('sales-report', {
        ...period,
        date_basis: 'created',
        group_by: 'customer',
        limit: 1000,
      });
      // Analytics gives a guest's orders to the account that has their e-mail, where we keep the two apart.
      const guests = new Set(
        orders.filter((order) => order.customer_id === 0).map(({ billing }) => billing.email.toLowerCase()),
      );
      for (const theirs of answer.filter(({ user_id: id, email }: any) => id && !guests.has(email.toLowerCase()))) {
        const ours = rows.filter((row: any) => row.customer_id === theirs.user_id);
        compare(
          'customers',
          ours,
          theirs,
          { orders: 'orders_count', total_sales: 'total_spend' },
          `user ${theirs.user_id}`,
        );
      }
    },
  };

  /** Each case is asked once, by whichever test comes to it first. */
  const cases = expected('analytics').map((one: any) => {
    const route = one.route.replace('/wc-analytics/reports/', '');
    let asked: Promise<void> | undefined;
    const ask = one.params.refunds ? undefined : () => (asked ??= ROUTES[route]!(one));
    return { title: `${route} ${JSON.stringify(one.params)}`, ask };
  });

  for (const { title, ask } of cases)
    test(title, ({ skip }) => (ask ? ask() : skip('it counts refunds alone, and no orders')));

  test('the cases compare many figures of each kind that are not zero', async () => {
    for (const { ask } of cases) await ask?.();
    const kinds = ['orders', 'product', 'variation', 'category', 'coupons', 'taxes', 'customers'];
    expect(kinds.filter((kind) => !(compared[kind]! > 100))).toEqual([]);
  });
});
