// What a product line sold, in the terms that filters test, whether it is read from the ledger or from an order.
import type { Stored } from '../../model/column.js';
import { idOrNull } from '../../model/meta.js';
import { shortText } from '../../model/planner.js';
import type { Scope } from '../../model/scope.js';
import { oneOf, sql, type Sql } from '../../wordpress/sql.js';
import { originalOf } from '../plugins.js';
import { isDeclared, untranslated, type Attribute } from '../products/attributes.js';
import { storedLine } from './stored-line.js';

export interface SoldLine {
  readonly product_id: Sql;
  readonly variation_id: Sql;
  /** The value that was chosen for it. A variation can leave an attribute open, so only the sold line has it. */
  attribute(attribute: Attribute): Sql;
}

export function attributeOfLine(
  scope: Scope,
  attribute: Attribute,
  line: Omit<SoldLine, 'attribute'>,
  metaOfLine: (key: string) => Sql,
): Sql {
  const underKey = (key: string): Sql =>
    sql`IF(${isDeclared(scope, key, line.product_id, line.variation_id)}, ${untranslated(attribute, metaOfLine(key))}, NULL)`;
  return sql`COALESCE(${attribute.keys.map(underKey)})`;
}

export const soldOneOf = (line: SoldLine, ids: readonly number[]): Sql =>
  sql`(${oneOf(line.product_id, ids)} OR ${oneOf(line.variation_id, ids)})`;

/** Whether the order has a product line that passes. */
export function holdsLine({ scope, id }: Stored & { readonly id: Sql }, test: (line: SoldLine) => Sql): Sql {
  const line = storedLine(scope, 'held');
  const idUnder = (key: string): Sql => originalOf(scope, idOrNull(line.meta(key)));
  const ids = { product_id: idUnder('_product_id'), variation_id: idUnder('_variation_id') };
  const attribute = (chosen: Attribute): Sql =>
    attributeOfLine(scope, chosen, ids, (key) => shortText(line.meta(key), 100));
  return sql`(SELECT 1 FROM ${line.from} WHERE ${line.of(id, 'line_item')} AND ${test({ ...ids, attribute })} LIMIT 1)`;
}
