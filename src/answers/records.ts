// Which keys of a `shop` method's result hold personal data. Most follow from the classes of a relation's columns, and
// the compiler refuses a method whose result has a `Personal` value under any other key.
import { holdsPersonal } from '../model/column.js';
import { SHOP_RELATIONS, type ShopRelationName, type WholeShopRow } from '../woocommerce/relations.js';

/** The keys of `Personal` values, at any depth. */
export type PersonalKeysOf<Value> = Value extends readonly (infer Item)[]
  ? PersonalKeysOf<Item>
  : Value extends string
    ? never
    : Value extends object
      ? {
          [Key in keyof Value]-?: '__personal' extends keyof NonNullable<Value[Key]>
            ? string extends keyof NonNullable<Value[Key]>
              ? never
              : Key
            : PersonalKeysOf<Value[Key]>;
        }[keyof Value]
      : never;

const personalIn = <Name extends ShopRelationName>(relation: Name): PersonalKeysOf<WholeShopRow<Name>>[] =>
  SHOP_RELATIONS.filter(({ name }) => name === `shop.${relation}`).flatMap(({ columns }) =>
    Object.keys(columns).filter((name) => holdsPersonal(columns[name])),
  ) as PersonalKeysOf<WholeShopRow<Name>>[];

const OF_ORDERS = [...personalIn('orders'), ...personalIn('refunds')];

export const PERSONAL_KEYS = {
  orders: OF_ORDERS,
  order: [...OF_ORDERS, 'formatted', 'text', 'tracking_number', 'value'],
  refunds: OF_ORDERS,
  customers: [...OF_ORDERS, 'job_title', 'customer_name', 'notes', 'title', 'text'],
  invoices: ['counterpart_name', 'notes'],
  salesReport: OF_ORDERS,
  profitReport: OF_ORDERS,
  reviews: personalIn('reviews'),
  subscriptions: personalIn('subscriptions'),
} as const;

/** `unknown` if the keys above cover a method's result. If not, a type that no function has, and that names the keys. */
export type Covered<Method, Result, Missing = Exclude<PersonalKeysOf<Result>, ListedFor<Method>>> = [Missing] extends [
  never,
]
  ? unknown
  : { readonly missingFromPersonalKeys: Missing };

type ListedFor<Method> = Method extends keyof typeof PERSONAL_KEYS ? (typeof PERSONAL_KEYS)[Method][number] : never;

export const personalKeysOf = (method: string): readonly string[] =>
  (PERSONAL_KEYS as Partial<Record<string, readonly string[]>>)[method] ?? [];

/** Every key under which a handler that passes a record or a row on may have its value withheld. */
export const RECORD_KEYS: readonly string[] = [...new Set(Object.values(PERSONAL_KEYS).flat())];
