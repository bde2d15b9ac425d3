interface Plan {
  list: 'products' | 'orders';
  input: object;
  ids: number[];
  total: number;
  isUnordered?: boolean;
}

const shift = (time: string, seconds: number) => new Date(Date.parse(`${time}Z`) + seconds * 1000).toISOString();

/** One of WooCommerce's filter cases in our inputs, or the reason why they cannot express it. */
export function translate(query: any, expected: (file: string) => any): Plan | string {
  const target = query.route ?? query.function;
  if (target.endsWith('/products')) return productPlan(query, expected);
  if (target.endsWith('/orders')) return orderPlan(query, expected);
  if (target.endsWith('customers')) return 'REST lists accounts alone; the test of customers covers ours';
  const { date_created: days, customer, category } = query.params;
  // The PHP API also lists checkout drafts, which REST and we leave out.
  const drafts = expected('orders-not-in-any').map(({ id }: any) => id);
  const ids = query.ids.filter((id: number) => !drafts.includes(id));
  const plan = { ids, total: ids.length, isUnordered: true };
  if (query.differs_from_local_calendar)
    return 'wc_get_orders loses an order of the 25-hour day; the REST case covers it';
  if (days)
    return {
      ...plan,
      list: 'orders',
      input: { date_from: days.slice(0, 10), date_to: days.slice(-10), per_page: 100 },
    };
  if (customer) return { ...plan, list: 'orders', input: { search: customer, per_page: 100 } };
  if (category) return { ...plan, list: 'products', input: { category: category[0], per_page: 100 } };
  const { limit: _limit, paginate: _paginate, return: _return, type, s: search, sku, ...unknown } = query.params;
  if (Object.keys(unknown).length > 0) throw new Error(`This case is not understood: ${JSON.stringify(query.params)}`);
  if (search ?? sku) return 'wc_get_products reads descriptions, and matches a part of a SKU';
  if (target === 'wc_get_products') return 'wc_get_products has other default statuses and types';
  return type ? 'the test of every order covers it' : 'wc_get_orders lists refunds among the orders';
}

function productPlan({ params, ids, total }: any, expected: (file: string) => any): Plan | string {
  const { search_name_or_sku: inNameOrSku, search = inNameOrSku, ...rest } = params;
  const products: any[] = expected('products');
  if (/ -\w/.test(search)) return 'search has no words to leave out';
  if (params.sku?.includes(',')) return 'sku takes one value';
  if ('on_sale' in params) return "REST's filter disagrees with its own field; ours follows the field";
  if (params.status === 'trash') return 'trashed products are not listed';

  // REST's filters go by meta, terms and lookup rows that a product can lack. Ours go by the fields that REST shows.
  const byField = params.type ? 'type' : params.stock_status ? 'stock_status' : undefined;
  const variations = Object.entries<any[]>(expected('variations'));
  const parents = ids.map((id: number) =>
    Number(variations.find(([, own]) => own.some((variation) => variation.id === id))?.[0] ?? id),
  );
  // REST's plain search reads descriptions and no SKUs. Ours reads SKUs and no descriptions.
  const holds = (text: string) =>
    search &&
    search
      .toLowerCase()
      .split(' ')
      .every((word: string) => text.toLowerCase().includes(word));
  const bySku = products.filter(({ sku }) => holds(sku)).map(({ id }) => id);
  const byDescription = products
    .filter(({ name, description, short_description: short }) => holds(description + short) && !holds(name))
    .map(({ id }) => id);
  const wanted = byField
    ? products.filter((product) => product[byField] === params[byField]).map(({ id }) => id)
    : [...new Set<number>([...parents.filter((id: number) => !byDescription.includes(id)), ...bySku])];
  return {
    list: 'products',
    input: { ...rest, search },
    ids: wanted,
    total: byField || search ? wanted.length : total,
    isUnordered: Boolean(search ?? byField),
  };
}

function orderPlan({ params, ids, total }: any, expected: (file: string) => any): Plan | string {
  const { after, before, customer, product, ...rest } = params;
  const orders: any[] = expected('orders');
  if (total === undefined) return 'REST refuses the wc- prefix, which we accept';
  if (params.dates_are_gmt || (after && !after.endsWith('23:59:59')))
    return "our dates are whole days in the site's time zone";
  if (params.orderby === 'id') return 'orders sort by date or by total, and not by id';
  if (
    params.search &&
    orders.some(({ line_items }) => line_items.some(({ name }: any) => name.includes(params.search)))
  ) {
    return 'search does not read line names; product_id does';
  }
  const days = after && { date_from: shift(after, 1).slice(0, 10), date_to: shift(before, -1).slice(0, 10) };
  // Past the last page, HPOS reports a total of 0.
  return {
    list: 'orders',
    input: { ...rest, ...days, customer_id: customer, product_id: product },
    ids,
    total: params.page ? orders.length : total,
  };
}
