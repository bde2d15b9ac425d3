// The types of relations' rows, as a handler gets them from `shop.from`.
import type { ShopRelationName, ShopRow, WholeShopRow } from '../woocommerce/relations.js';
import type { ShippedRows } from './shipped-rows.gen.js';

declare global {
  /** The rows of the relations that a user declares, and the columns that `extend` adds to others. `flavor-mcp types` fills both in. */
  interface FlavorRelations {}
  interface FlavorExtensions {}
}

/** One of the shop's needs no namespace. */
export type RelationName = ShopRelationName | `shop.${ShopRelationName}` | keyof (ShippedRows & FlavorRelations);

type Short<Name> = Name extends `shop.${infer Own}` ? Own : Name;
type Full<Name> = Name extends ShopRelationName ? `shop.${Name}` : Name;

/** `Base` with what `Added` has under `Key`, which wins. */
type With<Base, Added, Key> = Key extends keyof Added ? Omit<Base, keyof Added[Key]> & Added[Key] : Base;

type Declared<Name> = With<
  Name extends keyof FlavorRelations ? FlavorRelations[Name] : ShippedRows[Name & keyof ShippedRows],
  FlavorExtensions,
  Name
>;

/** A row of a relation as `*` gives it, with its values as every tool shows them. */
export type Row<Name extends RelationName> = Name extends unknown
  ? Short<Name> extends ShopRelationName
    ? ShopRow<Short<Name>>
    : Declared<Name>
  : never;

/** The same with the columns that must be named. */
export type WholeRow<Name extends RelationName> = Name extends unknown
  ? Short<Name> extends ShopRelationName
    ? With<WholeShopRow<Short<Name>>, FlavorExtensions, Full<Name>>
    : Declared<Name>
  : never;

/** A row with the columns that `fields` add. */
export type WithFields<Own, Name, Fields> = With<Own, Fields, Short<Name>>;
