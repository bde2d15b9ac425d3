// Written by "npm run generate" from schemas/ability.schema.json. Do not edit.

/** An ability manifest. It has one of handler, sql, uses and explore. */
export interface ManifestFile {
  /** Write namespace/name in lower-case letters, digits and dashes, such as acme/new-accounts. */
  slug: string;
  /** A short title for people. */
  label: string;
  /** Tells an agent when to use the tool and what its figures mean. */
  description: string;
  /** The WordPress capability that a caller must hold, such as manage_options. */
  capability: string;
  /** The bare output key names that hold personal data, or [] for none. */
  pii_fields?: string[];
  /** The bare output key names whose raw text you vouch is not PII. Known PII, secrets and costs stay redacted. */
  non_pii_fields?: string[];
  /** JSON Schema 2020-12 of the arguments, with type: object. */
  input_schema?: {
    [k: string]: unknown;
  };
  /** JSON Schema 2020-12 of the result, with type: object. */
  output_schema?: {
    [k: string]: unknown;
  };
  /** A .ts, .js or .mjs module, relative to the manifest, whose default export answers. */
  handler?: string;
  /** One SELECT, in place of a handler. {{namespace.name}} is a relation, {{name}} a table and :name an input. */
  sql?: string;
  /** The relations that an agent can question through this tool, such as ["*", "!site.users"]. It needs no schemas. */
  explore?: string[];
  /** The slug of another ability, to make a narrower tool from it with no code and no schema. */
  uses?: string;
  /** For uses: the other ability's arguments that are fixed. */
  with?: {
    [k: string]: unknown;
  };
  /** Meta values to add as columns, by relation and then by the column's name. */
  fields?: {
    orders?: Fields;
    products?: Fields;
  };
  view?: View;
  /**
   * A name to group by.
   *
   * @default "flavor"
   */
  category: string;
  /** Calls for each user on this ability. */
  rate_limit?: {
    /** In a UTC minute. */
    per_minute?: number;
    /** In a UTC day. */
    per_day?: number;
  };
  /** The time for a whole call, queries included. */
  timeout_ms?: number;
  /** MCP hints. */
  annotations?: {
    /** A title for clients to show. */
    title?: string;
    /** Always true. */
    readOnlyHint?: true;
    /** Default: false. */
    destructiveHint?: boolean;
    /** Default: true. */
    idempotentHint?: boolean;
    /** Default: false. */
    openWorldHint?: boolean;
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
    /** Relations that a handler reads, and that the site must therefore have. */
    relations?: string[];
    /** The order store that must be the active one. */
    order_storage?: 'hpos' | 'posts';
  };
  /**
   * For sql: the most rows returned.
   *
   * @default 100
   */
  max_rows: number;
  /**
   * Personal-data rules or warnings that are wrong about one key.
   *
   * Items: One waiver.
   */
  waive?: {
    /** The name of the rule. */
    rule: string;
    /** The key that it is wrong about. */
    key: string;
    /** Why it is wrong. */
    reason: string;
  }[];
  /**
   * Calls for flavor-mcp test to make.
   *
   * Items: One test.
   */
  tests?: {
    /** What the test shows. */
    name: string;
    /** The login to call as. Default: the first administrator. */
    user?: string;
    /** The arguments. */
    input?: {
      [k: string]: unknown;
    };
    /** A subset of the result. */
    expect?: {
      [k: string]: unknown;
    };
  }[];
}
/** Columns by name, such as delivery_slot: { meta: _delivery_slot, personal: false }. */
export interface Fields {
  /** One column, such as { meta: _delivery_slot, personal: false }. */
  [k: string]: {
    /** The meta key. */
    meta: string;
    /**
     * What the value is. Text that is not of this type is NULL.
     *
     * @default "string"
     */
    type: 'string' | 'integer' | 'number' | 'money';
    /**
     * Whether it is masked like personal data.
     *
     * @default true
     */
    personal: boolean;
    /** Whether it needs flavor_view_cost. Default: true if its name or key suggests a cost. */
    cost?: boolean;
  };
}
/** How the result is drawn, such as { rows: rows, chart: line, x: label, y: [net_sales] }. */
export interface View {
  /** The list to draw and to tabulate. Default: the first list of objects. */
  rows?: string;
  /** The kind of chart. Default: none. */
  chart?: 'line' | 'bar' | 'heatmap' | 'none';
  /** The key in a row that names a point, a bar or a heatmap's column. */
  x?: string;
  /** The keys in a row of the figures to draw, such as [net_sales]. */
  y?: string[];
  /** The key in a row that names its line, or its row of a heatmap. */
  series?: string;
  /** Keys of the result to leave out, such as rows.key. */
  hide?: string[];
  /** The keys in a row of the columns that come first in the table. */
  first?: string[];
  /** An argument that, when it names a figure, stands in for y. */
  y_from?: string;
  /** For a key in a row, the argument whose value says what that column holds, such as { label: group_by }. */
  headings_from?: {
    /** An argument. */
    [k: string]: string;
  };
  /** The key in a row of the object that holds its earlier figures. */
  previous?: string;
  /** The object, or the list with one for each currency, that holds the headline figures. */
  cards?: string;
  /** The same for the earlier period, to show each figure's change. */
  previous_cards?: string;
  /** The headline figures: keys of cards, or else of the result. */
  figures?: string[];
  /** The object that the view's other keys start from, in place of the result. */
  record?: string;
  /** The key that names a single record, such as an order's number. */
  heading?: string;
  /** Amounts to set under the table, as on a receipt. */
  sums?: string[];
  /** Other charts for some arguments. The first that matches applies. */
  cases?: ViewCase[];
}
/** What differs when the arguments match. */
export interface ViewCase {
  /** Arguments, each with a value or a list of values, such as group_by: [day, week]. */
  when: {
    [k: string]: unknown;
  };
  /** The kind of chart. Default: none. */
  chart?: 'line' | 'bar' | 'heatmap' | 'none';
  /** The key in a row that names a point, a bar or a heatmap's column. */
  x?: string;
  /** The keys in a row of the figures to draw, such as [net_sales]. */
  y?: string[];
  /** The key in a row that names its line, or its row of a heatmap. */
  series?: string;
  /** Keys of the result to leave out, such as rows.key. */
  hide?: string[];
  /** The keys in a row of the columns that come first in the table. */
  first?: string[];
}
