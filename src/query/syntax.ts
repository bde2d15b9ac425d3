// The parts of the parser's tree that we read. Its own typings describe another version of that tree.

/** A node is an object with one key, its kind. */
export type Node = Readonly<Record<string, unknown>>;

/** The parser gets one token a line, so a line number names a token. */
export interface Placed {
  readonly span: { readonly start: { readonly line: number } };
  readonly value?: unknown;
}

export type ObjectName = readonly { readonly Identifier: Placed }[];

export interface Alias {
  readonly name: Placed;
  readonly columns: readonly { readonly name: Placed }[];
}

export interface Query {
  readonly with?: {
    readonly recursive: boolean;
    readonly cte_tables: readonly { readonly alias: Alias; readonly query: Query }[];
  };
  readonly body: Body;
  readonly order_by?: { readonly kind: { readonly Expressions: readonly { readonly expr: Node }[] } };
}

export interface Body {
  readonly Select?: Select;
  readonly Query?: Query;
  readonly SetOperation?: {
    readonly left: Body;
    readonly right: Body;
    readonly op: string;
    readonly set_quantifier: string;
  };
  readonly Values?: { readonly rows: readonly { readonly content: readonly Node[] }[] };
}

export interface Select {
  readonly distinct?: string;
  readonly projection: readonly SelectItem[];
  readonly from: readonly Joined[];
  readonly selection?: Node;
  readonly group_by: { readonly Expressions?: readonly [readonly Node[], unknown] };
  readonly having?: Node;
  readonly named_window: unknown;
}

export interface SelectItem {
  readonly UnnamedExpr?: Node;
  readonly ExprWithAlias?: { readonly expr: Node; readonly alias: Placed };
  readonly QualifiedWildcard?: readonly [{ readonly ObjectName: ObjectName }, unknown];
  readonly Wildcard?: unknown;
}

export interface Joined {
  readonly relation: Factor;
  readonly joins: readonly {
    readonly relation: Factor;
    readonly join_operator: Readonly<Record<string, Constraint>>;
  }[];
}

export type Constraint = 'None' | 'Natural' | { readonly On?: Node; readonly Using?: readonly ObjectName[] };

export interface Factor {
  readonly Table?: {
    readonly name: ObjectName;
    readonly alias?: Alias;
    readonly index_directives: readonly unknown[];
    readonly partitions: readonly unknown[];
  };
  readonly Derived?: { readonly lateral: boolean; readonly subquery: Query; readonly alias?: Alias };
  readonly NestedJoin?: { readonly table_with_joins: Joined };
  readonly JsonTable?: { readonly json_expr: Node; readonly columns: readonly JsonColumn[]; readonly alias?: Alias };
}

export interface JsonColumn {
  readonly Named?: { readonly name: Placed };
  readonly ForOrdinality?: Placed;
  readonly Nested?: { readonly columns: readonly JsonColumn[] };
}

export interface Call {
  readonly name: ObjectName;
  readonly args: { readonly List?: { readonly args: readonly Node[]; readonly clauses: unknown } } | string;
  readonly over?: Node;
  readonly within_group?: unknown;
}

export interface Binary {
  readonly left: Node;
  readonly op: string;
  readonly right: Node;
}
