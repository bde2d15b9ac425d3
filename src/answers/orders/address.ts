import type { Personal } from '../../model/column.js';
import type { Row } from '../relation-types.js';

const PARTS = ['full_name', 'company', 'address_1', 'address_2', 'city', 'state', 'postcode', 'country'] as const;

const FIELDS = ['first_name', 'last_name', ...PARTS, 'phone'] as const;

type Field = (typeof FIELDS)[number];

export type Address = Record<Exclude<Field, 'country'> | 'formatted', Personal | null> & { country: string | null };

/** The columns of `orders` that hold the two addresses. */
export const ADDRESS_COLUMNS = [...FIELDS, ...FIELDS.map((field) => `shipping_${field}` as const)];

export function toAddress(
  row: Pick<Row<'orders'>, (typeof ADDRESS_COLUMNS)[number]>,
  prefix: '' | 'shipping_',
): Address {
  const valueOf = (field: Field): string | null => row[`${prefix}${field}`];
  const fields = Object.fromEntries(FIELDS.map((field) => [field, valueOf(field)])) as Record<Field, string | null>;
  return { ...fields, formatted: PARTS.map(valueOf).filter(Boolean).join(', ') || null };
}
