// Written by "npm run generate" from schemas/relation.schema.json. Do not edit.

/** One column, such as { meta: price, type: number }. With neither meta nor sql, it is the source's column of that name. */
export type ColumnKeys = {
  /** A meta key of the row. */
  meta?: string;
  /** An expression. A name in it is another column, or else the source's. In a subquery, write this.NAME. */
  sql?: string;
  /** What the value is. The default is text, and a column of a relation keeps its type. */
  type?: 'text' | 'string' | 'name' | 'prose' | 'integer' | 'number' | 'money' | 'boolean' | 'day' | 'time' | 'list';
  /** How a raw time is stored: utc, local or unix. For money, cents. */
  stored?: 'utc' | 'local' | 'unix' | 'cents';
  /** Write true or false. Raw text is personal unless this is false. */
  personal?: boolean;
  /** Whether it needs flavor_view_cost. Default: true if its name or key suggests a cost. */
  cost?: boolean;
  /** What an agent is told of it. */
  description?: string;
} | null;
/** A part of the model. It has "relation" and one of table, sql, post_type and from, or it has "extend". */
export interface RelationFile {
  /** Write namespace.name in lower-case letters, digits and _, such as acme.workshops. */
  relation?: string;
  /** The relation to add columns and links to, such as shop.orders. */
  extend?: string;
  /** Tells an agent what one row is. */
  description?: string;
  /** A raw table, without its prefix. */
  table?: string;
  /** One SELECT with no inputs. {{namespace.name}} is a relation, and {{name}} a table. */
  sql?: string;
  /** A post type's name, such as workshop. */
  post_type?: string;
  /** Another relation, such as shop.orders. */
  from?: string;
  /** A condition that each row meets. */
  where?: string;
  /** The column that tells rows apart. Default: id. */
  key?: string;
  /** An expression for what its money is in. Default: its own column currency, or else the shop's currency. */
  currency?: string;
  /** What an agent is told when it sums or averages this relation. */
  caution?: {
    /** One or two sentences. */
    text: string;
    /** Columns or paths. A condition on any of them lifts the caution. */
    unless?: string[];
    /** The columns that it is about. Default: all. */
    columns?: string[];
  };
  /** What the site must have. */
  requires?: {
    /** Plugin folders that must all be active. */
    plugins?: string[];
    /** Plugin folders of which one must be active. */
    any_plugin?: string[];
    /** The folder of the active theme or its parent. */
    theme?: string;
    /** Tables that must exist, without their prefix. */
    tables?: string[];
    /** The order store that must be the active one. */
    order_storage?: 'hpos' | 'posts';
    /** Relations that the site must have. */
    relations?: string[];
  };
  /** Columns by name. */
  columns?: {
    [k: string]: ColumnKeys;
  };
  /** Links by name. */
  links?: {
    [k: string]: LinkKeys;
  };
}
/** One link, such as { to: site.users, by: leader_id, back: workshops }. */
export interface LinkKeys {
  /** The relation that it leads to, such as site.users. */
  to: string;
  /** The column that holds that relation's key, or a list of keys. */
  by: string;
  /** A name for the link from there to all the rows that point at it. */
  back?: string;
}
