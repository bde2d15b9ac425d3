import Big from 'big.js';
import type { Personal } from '../../model/column.js';
import { currencyOrder, money, type Decimal } from '../../model/money.js';
import { startingFrom } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { fullName, nameOrNull, textOrNull } from '../../model/values.js';
import type { Contact, CustomerSource, KeyedPerson, Person } from '../../woocommerce/customers/source.js';
import { distinctIds, idsByCustomer, idsByEmail } from '../../woocommerce/orders/ids.js';
import { orderView } from '../../woocommerce/relations/orders.js';
import { storageOf } from '../../woocommerce/settings.js';
import { toLocalTime } from '../../wordpress/calendar.js';
import { joinSql, oneOf, sql, type Sql } from '../../wordpress/sql.js';
import { purchases } from './purchases.js';

export interface Customer extends Contact {
  customer_id: number | null;
  customer_key: string | null;
  full_name: Personal | null;
  customer_name: Personal | null;
  orders_count: number;
  first_order_at: string | null;
  last_order_at: string | null;
  spent: { currency: string; amount: string }[];
}

const SHOWN = ['orders', 'spent', 'first_order_at', 'last_order_at', 'any_buyer_id'] as const;

interface Purchase {
  ref: number;
  currency: string;
  orders: Decimal | null;
  spent: Decimal;
  any_buyer_id: number | null;
  first_order_at: string | null;
  last_order_at: string | null;
  /** Of the person's own user, if it still exists. */
  account_id: number | null;
  account_name: string | null;
}

/** Fills in a page of people, and totals their orders alone. */
export async function describe(
  scope: Scope,
  source: CustomerSource,
  people: readonly KeyedPerson[],
): Promise<Customer[]> {
  if (people.length === 0) return [];
  const { site } = scope;
  const [contacts, bought] = await Promise.all([source.contacts(scope, people), readPurchases(scope, source, people)]);

  const purchasesOf = Map.groupBy(bought, ({ ref }) => Number(ref));
  return people.flatMap(({ ref, user_id: userId, customer_key: key }) => {
    const contact = contacts.get(ref);
    if (!contact) return [];
    const found = purchasesOf.get(ref) ?? [];
    const [account, own] = [found[0], found.filter(({ orders }) => orders !== null)];
    // A CRM contact that is linked to no account may still have ordered with one.
    const buyerId = userId ?? own.find((purchase) => purchase.any_buyer_id !== null)?.any_buyer_id;
    const times = own
      .flatMap(({ first_order_at: first, last_order_at: last }) => [first ?? [], last ?? []].flat())
      .toSorted();
    return {
      id: contact.id,
      customer_id: account?.account_id ?? null,
      customer_key: buyerId ? `user:${buyerId}` : key,
      first_name: nameOrNull(contact.first_name),
      last_name: nameOrNull(contact.last_name),
      full_name: fullName(contact.first_name, contact.last_name),
      email: textOrNull(contact.email),
      phone: textOrNull(contact.phone),
      company: nameOrNull(contact.company),
      job_title: nameOrNull(contact.job_title),
      notes: contact.notes,
      customer_name: nameOrNull(account?.account_name),
      status: textOrNull(contact.status),
      country: textOrNull(contact.country),
      orders_count: own.reduce((count, purchase) => count + Number(purchase.orders), 0),
      first_order_at: toLocalTime(times[0] ?? null, site.timezone),
      last_order_at: toLocalTime(times.at(-1) ?? null, site.timezone),
      spent: sumByCurrency(scope, own),
    };
  });
}

/** SELECTs of `id` that share no order. The posts store has an index for neither users nor e-mails, so there each has its own. */
function ordersOf(scope: Scope, people: readonly Person[]): Sql[] {
  const o = orderView(scope, 'o');
  const userIds = people.flatMap(({ user_id: id }) => id ?? []);
  const emails = people.flatMap(({ email }) => textOrNull(email) ?? []);
  const byUser = idsByCustomer(scope, (id) => oneOf(id, userIds));
  const byEmail = idsByEmail(scope, (email) => oneOf(email, emails));
  if (storageOf(scope) === 'hpos') return [distinctIds([byUser, byEmail])];
  return [
    distinctIds([byUser]),
    sql`SELECT ${o.id} AS id FROM ${startingFrom(distinctIds([byEmail]), o)} WHERE ${oneOf(o.customer_id, userIds)} IS NOT TRUE`,
  ];
}

async function readPurchases(scope: Scope, source: CustomerSource, people: readonly Person[]): Promise<Purchase[]> {
  const asRow = ({ ref, user_id: userId, email }: Person): Sql =>
    sql`SELECT ${ref} AS ref, ${userId} AS user_id, ${email} AS email`;
  const read = (orderIds: Sql): Promise<Purchase[]> =>
    scope.rows(sql`
      WITH person AS (${joinSql(people.map(asRow), ' UNION ALL ')})
      SELECT bought.*, u.ID AS account_id, u.display_name AS account_name
      FROM (${purchases(scope, source, { figures: SHOWN, byCurrency: true, orderIds })}) bought LEFT JOIN ${scope.table('users')} u ON u.ID = bought.user_id`);
  return (await Promise.all(ordersOf(scope, people).map(read))).flat();
}

function sumByCurrency(scope: Scope, bought: readonly Purchase[]): Customer['spent'] {
  return [...Map.groupBy(bought, ({ currency }) => currency)]
    .toSorted(([a], [b]) => currencyOrder(scope.currency)(a, b))
    .map(([currency, parts]) => ({
      currency,
      amount: money(
        scope,
        parts.reduce((sum, { spent }) => sum.plus(spent), new Big(0)),
        currency,
      ),
    }));
}
