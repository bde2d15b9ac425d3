// A relation as `flavor-mcp relations`, the reference page and `explore` describe it.
import { baseOf, holdsCost, type BaseType, type ColumnInfo } from './column.js';
import { linksOf, type Model } from './model.js';
import type { Relation } from './relation.js';

export interface Described {
  /** Without its namespace, if that is `shop`. */
  readonly name: string;
  readonly full_name: string;
  readonly description: string;
  readonly one_row_for: string;
  readonly key: string | null;
  readonly columns: readonly {
    readonly name: string;
    readonly type: BaseType;
    readonly class: ReturnType<typeof classNameOf>;
    readonly nullable: boolean;
    /** Whether `*` gives it. */
    readonly in_star: boolean;
    readonly meaning: string;
  }[];
  readonly links: readonly { readonly name: string; readonly to: string; readonly many: boolean }[];
}

export const classNameOf = (column: ColumnInfo): 'plain' | 'personal' | 'cost' =>
  holdsCost(column) ? 'cost' : column.class ? 'personal' : 'plain';

export const describeRelation = (model: Model, relation: Relation): Described => ({
  name: relation.name.replace(/^shop\./, ''),
  full_name: relation.name,
  description: relation.description,
  one_row_for: relation.description.replaceAll(/^One row for |\.$/g, ''),
  key: relation.key ?? null,
  columns: Object.entries(relation.columns).map(([name, column]) => ({
    name,
    type: baseOf(column.type),
    class: classNameOf(column),
    nullable: !column.notNull,
    in_star: !column.isLater,
    meaning: column.meaning,
  })),
  links: [...linksOf(model, relation)].map(([name, { to, isMany }]) => ({ name, to, many: isMany })),
});
