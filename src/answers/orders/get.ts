import { AbilityError } from '../../errors.js';
import type { Personal } from '../../model/column.js';
import { readFields, type FieldValues } from '../../model/fields.js';
import { money, type Decimal } from '../../model/money.js';
import { startingFrom } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { everyRowOf } from '../../model/stored-relation.js';
import { readRows } from '../../model/view.js';
import { ordersOnPage } from '../../woocommerce/orders/every.js';
import { distinctIds, idsByTransaction } from '../../woocommerce/orders/ids.js';
import { readChosen, type Chosen } from '../../woocommerce/orders/line-options.js';
import { goesBy, idsByNumber } from '../../woocommerce/orders/numbers.js';
import { ORDER, storedOrder } from '../../woocommerce/orders/stored.js';
import { readTracking, type Parcel } from '../../woocommerce/orders/tracking.js';
import { orders, orderView, type OrderView } from '../../woocommerce/relations/orders.js';
import { paidByCards } from '../../woocommerce/revenue/gift-cards.js';
import { allOf, sql, when } from '../../wordpress/sql.js';
import { bytesOf, cutOf, pageOf, roomBeside, type Cut, type Fitting } from '../long-lists.js';
import { PERSONAL_KEYS } from '../records.js';
import { ADDRESS_COLUMNS, toAddress, type Address } from './address.js';
import { isItem, readLines, toItem, type Item, type Line } from './items.js';
import { everyNote, readNotes, type Note } from './notes.js';
import { refundsOfOrder, type RefundHead } from './refunds.js';
import { HEAD, toHead, type OrderHead } from './summary.js';

export interface OrderKey extends Fitting {
  readonly id?: number;
  readonly order_number?: string;
  readonly transaction_id?: string;
}

interface Charge {
  name: string;
  total: string;
  tax: string;
}

export interface Order extends OrderHead, Cut {
  transaction_id: string | null;
  source: string | null;
  customer_id: number;
  discount_total: string;
  shipping_total: string;
  tax_total: string;
  refunded_total: string;
  /** What gift cards paid, beside `grand_total`. */
  gift_card_total: string;
  customer_note: Personal | null;
  billing: Address & { email: Personal | null; vat_number: Personal | null };
  shipping: Address;
  items: (Item & Chosen)[];
  fees: Charge[];
  shipping_lines: Charge[];
  tracking: Parcel[];
  coupons: { code: string; discount: string }[];
  refunds: RefundHead[];
  notes: Note[];
  /** Where the shop declares any. */
  fields?: FieldValues;
}

const AMOUNTS = ['discount', 'shipping', 'tax', 'refunded'] as const;
const DETAILS = ['transaction_id', 'source', 'customer_id', 'customer_note', 'email', 'vat_number'] as const;

export async function getOrder(scope: Scope, key: OrderKey): Promise<Order> {
  const o = orderView(scope, 'o');
  const id = await locate(o, key);
  const page = ordersOnPage(
    scope,
    sql`SELECT ${o.id} AS id FROM ${o.from} WHERE ${o.type} = ${ORDER} AND ${o.id} = ${id}`,
  );
  const [[row], lines, chosenFor, tracking, refunds, notes, [giftCards], fields] = await Promise.all([
    readRows(page.o, [...HEAD, ...AMOUNTS, ...DETAILS, ...ADDRESS_COLUMNS], page.from),
    readLines(scope, [id]),
    readChosen(scope, id),
    readTracking(scope, id),
    refundsOfOrder(scope, id),
    readNotes(scope, id),
    scope.rows<{ amount: Decimal }>(sql`SELECT ${paidByCards(scope, sql`${id}`)} AS amount`),
    readFields(scope, scope.fields.orders, everyRowOf(orders, storedOrder(scope, 'o')), [id]),
  ]);
  if (!row) throw notFound();
  const ofKind = (wanted: string): Line[] => lines.filter(({ kind }) => kind === wanted);
  const order = {
    ...toHead(row),
    transaction_id: row.transaction_id,
    source: row.source,
    customer_id: row.customer_id ?? 0,
    discount_total: row.discount,
    shipping_total: row.shipping,
    tax_total: row.tax,
    refunded_total: row.refunded,
    gift_card_total: money(scope, giftCards?.amount ?? 0, row.currency),
    customer_note: row.customer_note,
    billing: { ...toAddress(row, ''), email: row.email, vat_number: row.vat_number },
    shipping: toAddress(row, 'shipping_'),
    items: lines.filter(isItem).map((line) => ({ ...toItem(line), ...chosenFor(line.id) })),
    fees: ofKind('fee').map(({ name, total, tax }) => ({ name, total, tax })),
    shipping_lines: ofKind('shipping').map(({ name, shipping, shipping_tax: tax }) => ({ name, total: shipping, tax })),
    tracking,
    coupons: ofKind('coupon').map(({ name, discount }) => ({ code: name, discount })),
    refunds,
    notes,
    ...fields.get(row.id),
  };
  return withLists(scope, order, everyNote(scope, id, notes), key);
}

/** The pages hold the items first, and then the notes. */
async function withLists(
  scope: Scope,
  order: Order,
  notes: AsyncIterable<Note>,
  { fit, page = 1 }: Fitting,
): Promise<Order> {
  async function* both(): AsyncGenerator<Order['items'][number] | Note> {
    yield* order.items;
    yield* notes;
  }
  const room = fit ? roomBeside(scope, { ...order, items: [], notes: [] }, PERSONAL_KEYS.order) : Infinity;
  const sizeOf = (entry: unknown): number => bytesOf(scope, entry, PERSONAL_KEYS.order);
  const { entries, hasMore } = await pageOf(both(), sizeOf, room, fit ? page : 1);
  const lists = { items: entries.filter((one) => 'quantity' in one), notes: entries.filter((one) => 'kind' in one) };
  const held = `${lists.items.length} of the ${order.items.length} items and ${lists.notes.length} notes, which come after all the items. The totals are the whole order's`;
  return { ...order, ...lists, ...(fit && cutOf(page, hasMore, held)) };
}

const notFound = (): AbilityError =>
  new AbilityError('not_found', 'No order has that id or number. Find it with the orders query.');

/** Keys that come together must all be one order's. */
async function locate(
  o: OrderView,
  { id, order_number: number, transaction_id: transaction }: OrderKey,
): Promise<number> {
  const { scope } = o;
  const candidates =
    number === undefined ? transaction && [idsByTransaction(scope, transaction.trim())] : idsByNumber(scope, number);
  if (!candidates) {
    if (id === undefined) throw new AbilityError('invalid_input', 'Send id or order_number, or transaction_id.');
    return id;
  }
  const [found] = await readRows(
    o,
    ['id'],
    sql`${startingFrom(distinctIds(candidates), o)} WHERE ${allOf(
      sql`${o.type} = ${ORDER}`,
      when(id, (wanted) => sql`${o.id} = ${wanted}`),
      when(number, (typed) => goesBy(o, typed)),
      when(transaction, (typed) => sql`${o.transaction_id} = ${typed.trim()}`),
    )} ORDER BY ${number === undefined ? sql`${o.parentId} > 0` : sql`${o.order_number} <> ${number.trim()}`}, ${o.id} DESC LIMIT 1`,
  );
  if (found) return found.id;
  if ([id, number, transaction].filter((key) => key !== undefined).length === 1) throw notFound();
  throw new AbilityError('invalid_input', 'Those are not of the same order. Send only one of them.');
}
