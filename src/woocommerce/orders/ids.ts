// Ways to find orders from an index. Each gives a SELECT of `id`, which may repeat.
import { asId, idsByMeta } from '../../model/meta.js';
import { shortText, startingFrom } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { anyOf, containing, identifier, joinSql, sql, type Sql } from '../../wordpress/sql.js';
import type { PersonalSearch } from '../personal-search.js';
import { orderStorageOf, storageOf } from '../settings.js';
import { linesWithProduct, storedLine } from './stored-line.js';
import { ORDER_STORES, storedOrder, type AddressType, type StoredOrder } from './stored.js';

type Test = (value: Sql) => Sql;

/** One SELECT of `id`, without repeats. */
export const distinctIds = (selects: readonly Sql[]): Sql =>
  selects.length === 0
    ? sql`SELECT 0 AS id`
    : sql`SELECT DISTINCT id FROM (${joinSql(selects, ' UNION ALL ')}) repeated`;

const MAX_READ_AHEAD = 5000;

/**
 * A condition that keeps the orders of a SELECT of `id`. Their ids are read first: in a statement that is not ours, the
 * planner may walk every order and try the SELECT last.
 */
export async function isAmong(o: StoredOrder, select: Sql): Promise<Sql> {
  const found = await o.scope.rows<{ id: number }>(sql`${select} LIMIT ${MAX_READ_AHEAD}`);
  return sql`${o.id} IN (${found.length < MAX_READ_AHEAD ? found.map(({ id }) => id) : select})`;
}

export const idsByOrderMeta = (scope: Scope, keys: readonly string[], test: Test): Sql =>
  idsByMeta(scope, ORDER_STORES[storageOf(scope)].meta, keys, test);

/** The value that is tested is 0 for a guest. */
export const idsByCustomer = (scope: Scope, test: Test): Sql =>
  storageOf(scope) === 'hpos'
    ? sql`SELECT id FROM ${scope.table('wc_orders')} WHERE ${test(sql`customer_id`)}`
    : idsByOrderMeta(scope, ['_customer_user'], (value) => test(asId(value)));

/** A SELECT of the user id of each order. */
export const customerIds = ({ site, table }: Scope): Sql =>
  orderStorageOf(site) === 'hpos'
    ? sql`SELECT customer_id FROM ${table('wc_orders')}`
    : sql`SELECT ${asId(sql`meta_value`)} FROM ${table('postmeta')} WHERE meta_key = '_customer_user'`;

export const idsByEmail = (scope: Scope, test: Test): Sql =>
  storageOf(scope) === 'hpos'
    ? sql`SELECT id FROM ${scope.table('wc_orders')} WHERE ${test(sql`billing_email`)}`
    : idsByOrderMeta(scope, ['_billing_email'], (value) => test(shortText(value)));

/** Where one of the fields passes, in either address. */
function idsByAddress(scope: Scope, fields: readonly string[], test: Test): Sql {
  const keys = fields.flatMap((field) => [`_billing_${field}`, `_shipping_${field}`]);
  return storageOf(scope) === 'hpos'
    ? sql`SELECT order_id AS id FROM ${scope.table('wc_order_addresses')} WHERE ${anyOf(fields.map((field) => test(identifier(field))))}`
    : idsByOrderMeta(scope, keys, test);
}

/** The orders whose person matches, in one of these addresses. */
export function idsByPerson(scope: Scope, search: PersonalSearch, addresses: readonly AddressType[]): Sql[] {
  const o = storedOrder(scope, 'person');
  // One field finds a few candidates; the named addresses of those then decide.
  const confirmed = (candidates: Sql, test: (type: AddressType) => Sql): Sql =>
    sql`SELECT ${o.id} AS id FROM ${startingFrom(candidates, o)} WHERE ${anyOf(addresses.map(test))}`;
  const { email, phone, name } = search;
  const firstWord = containing(search.text.split(' ')[0] ?? '');
  return [
    email && idsByEmail(scope, email),
    phone && confirmed(idsByAddress(scope, ['phone'], phone), (type) => phone(o.address(type, 'phone'))),
    name &&
      confirmed(
        idsByAddress(scope, ['first_name', 'last_name'], (value) => sql`${value} LIKE ${firstWord}`),
        (type) => name(o.address(type, 'first_name'), o.address(type, 'last_name')),
      ),
  ].filter((select) => select !== undefined);
}

export const idsByTransaction = (scope: Scope, id: string): Sql =>
  storageOf(scope) === 'hpos'
    ? sql`SELECT id FROM ${scope.table('wc_orders')} WHERE transaction_id = ${id}`
    : idsByOrderMeta(scope, ['_transaction_id'], (value) => sql`${value} = ${id}`);

/** The orders with a line of one of these products or variations. */
export function idsByProduct(scope: Scope, ids: readonly number[]): Sql {
  const line = storedLine(scope, 'with_product');
  return sql`SELECT ${line.orderId} AS id FROM ${startingFrom(linesWithProduct(scope, ids), line)} WHERE ${line.type} = 'line_item'`;
}
