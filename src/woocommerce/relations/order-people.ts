// The columns of an order that say who made it and where it goes.
import type { Column, Columns } from '../../model/column.js';
import { joinedName, nullIfEmpty } from '../../model/meta.js';
import { shortText } from '../../model/planner.js';
import { VAT_KEYS } from '../../model/privacy/names.js';
import { anyOf, sql, type Sql } from '../../wordpress/sql.js';
import type { AddressType, StoredOrder } from '../orders/stored.js';
import { byStore } from '../settings.js';

const addressPart = (type: AddressType, field: string, what: string) =>
  ({
    type: 'name',
    class: 'personal',
    meaning: `The ${type} ${what}.`,
    sql: (o) => o.address(type, field),
  }) satisfies Column<StoredOrder>;

const nameIn = (type: AddressType) =>
  ({
    ...addressPart(type, '', 'first and last name'),
    sql: (o) => joinedName(o.address(type, 'first_name'), o.address(type, 'last_name')),
  }) satisfies Column<StoredOrder>;

export const PERSONAL_COLUMNS = {
  full_name: nameIn('billing'),
  first_name: addressPart('billing', 'first_name', 'first name'),
  last_name: addressPart('billing', 'last_name', 'last name'),
  email: {
    type: 'text',
    class: 'personal',
    meaning: 'The billing e-mail.',
    sql: byStore<StoredOrder>({
      hpos: (o) => nullIfEmpty(o.own('billing_email')),
      posts: (o) => shortText(o.meta('_billing_email')),
    }),
  },
  phone: addressPart('billing', 'phone', 'phone number'),
  company: addressPart('billing', 'company', 'company'),
  address_1: addressPart('billing', 'address_1', 'street address'),
  address_2: addressPart('billing', 'address_2', "address's second line"),
  city: addressPart('billing', 'city', 'city'),
  state: addressPart('billing', 'state', 'state or region'),
  postcode: addressPart('billing', 'postcode', 'postcode'),
  vat_number: {
    type: 'text',
    class: 'personal',
    meaning: 'The VAT number, from any of the plugins that add one.',
    sql: (o) => o.meta(VAT_KEYS),
  },
  customer_note: {
    type: 'text',
    class: 'personal',
    meaning: 'What the customer wrote at checkout.',
    sql: byStore<StoredOrder>({
      hpos: (o) => nullIfEmpty(o.own('customer_note')),
      posts: (o) => nullIfEmpty(o.own('post_excerpt')),
    }),
  },
  shipping_full_name: nameIn('shipping'),
  shipping_first_name: addressPart('shipping', 'first_name', 'first name'),
  shipping_last_name: addressPart('shipping', 'last_name', 'last name'),
  shipping_phone: addressPart('shipping', 'phone', 'phone number'),
  shipping_company: addressPart('shipping', 'company', 'company'),
  shipping_address_1: addressPart('shipping', 'address_1', 'street address'),
  shipping_address_2: addressPart('shipping', 'address_2', "address's second line"),
  shipping_city: addressPart('shipping', 'city', 'city'),
  shipping_state: addressPart('shipping', 'state', 'state or region'),
  shipping_postcode: addressPart('shipping', 'postcode', 'postcode'),
} satisfies Columns<StoredOrder>;

const PLACE = ['address_1', 'address_2', 'city', 'postcode', 'country'];

/** An order that needs no shipping has no shipping address. */
export function shipsElsewhere(o: StoredOrder): Sql {
  const part = (type: AddressType, field: string): Sql => sql`TRIM(COALESCE(${o.address(type, field)}, ''))`;
  const differs = PLACE.map((field) => sql`${part('shipping', field)} <> ${part('billing', field)}`);
  return sql`(${part('shipping', 'address_1')} <> '' AND ${anyOf(differs)})`;
}
