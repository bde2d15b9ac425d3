// One stored value of a row, as far as a definition or a schema tells of it.
import type { ColumnKeys } from '../manifest/relations/relation.gen.js';

export type Keys = NonNullable<ColumnKeys>;

/** What an id names. */
export type Target = { readonly postTypes: readonly string[] } | { readonly relation: string | undefined };

export interface Field {
  /** The meta key, or the column's name. In a repeater, it follows the row's own prefix. */
  readonly key: string;
  readonly label?: string;
  /** Without one, a sample decides. */
  readonly type?: Exclude<Keys['type'], 'string'>;
  readonly stored?: Keys['stored'];
  /** The only values that it can have, with their labels. */
  readonly choices?: ReadonlyMap<string, string>;
  /** If its values are ids. */
  readonly target?: Target;
  readonly isSecret?: boolean;
  /** For a repeater, the fields of each of its rows. */
  readonly inner?: readonly Field[];
}
