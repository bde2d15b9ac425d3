// Written by "flavor-mcp types" from the manifests in this folder. Do not edit.
/// <reference path="./.flavor-types/flavor-mcp.d.ts" />

interface FlavorAbilities {
  'flavor/content-query': { input: $flavor$content_query.input.Root; output: $flavor$content_query.output.Root };
}
declare namespace $flavor$content_query.input {
  export interface Root {
    /** First day. */
    date_from?: string;
    /** Last day. */
    date_to?: string;
    /** Default: both. */
    type?: 'post' | 'page';
    /**
     * Which ones.
     *
     * @default "publish"
     */
    status: 'publish' | 'draft' | 'pending' | 'private' | 'future';
    /** In title or text. */
    search?: string;
    /** Slug or id. */
    category?: string;
    /** One, with its text. */
    id?: number;
    /** Give each text. */
    with_text?: boolean;
    /** Or dates. */
    period?:
      | 'today'
      | 'yesterday'
      | 'this_week'
      | 'last_week'
      | 'this_month'
      | 'last_month'
      | 'this_quarter'
      | 'last_quarter'
      | 'this_year'
      | 'last_year'
      | 'last_7_days'
      | 'last_30_days'
      | 'last_90_days'
      | 'last_12_months'
      | 'all_time';
    /**
     * Page.
     *
     * @default 1
     */
    page: number;
    /**
     * Rows.
     *
     * @default 20
     */
    per_page: number;
  }
}
declare namespace $flavor$content_query.output {
  export interface Root {
    posts?: {
      id?: number;
      type?: string;
      status?: string;
      title?: string;
      slug?: string | null;
      created_at?: string | null;
      modified_at?: string | null;
      excerpt?: string | null;
      text?: string | null;
    }[];
    total?: number;
    total_is_capped?: boolean;
    has_more?: boolean;
    notice?: string;
  }
}

interface FlavorAbilities {
  'flavor/coupons-query': { input: $flavor$coupons_query.input.Root; output: $flavor$coupons_query.output.Root };
}
declare namespace $flavor$coupons_query.input {
  export interface Root {
    /** Part of the code. */
    search?: string;
    /** Now. */
    state?: 'active' | 'expired' | 'used_up';
    /** Sort key. */
    orderby?: 'date' | 'usage_count';
    /**
     * Direction.
     *
     * @default "desc"
     */
    order: 'asc' | 'desc';
    /**
     * Page.
     *
     * @default 1
     */
    page: number;
    /**
     * Rows.
     *
     * @default 20
     */
    per_page: number;
  }
}
declare namespace $flavor$coupons_query.output {
  export interface Root {
    coupons?: {
      id?: number;
      code?: string;
      state?: string;
      discount_type?: string;
      amount?: string;
      free_shipping?: boolean;
      minimum_amount?: string | null;
      usage_count?: number;
      usage_limit?: number | null;
      expires_at?: string | null;
    }[];
    currency?: string;
    total?: number;
    total_is_capped?: boolean;
    has_more?: boolean;
  }
}

interface FlavorAbilities {
  'flavor/customers-query': { input: $flavor$customers_query.input.Root; output: $flavor$customers_query.output.Root };
}
declare namespace $flavor$customers_query.input {
  export interface Root {
    /** Default: the first that is active. */
    source?: 'fluentcrm' | 'jetpack-crm' | 'woocommerce';
    /** A name, e-mail or phone; if masked, a whole one. */
    search?: string;
    /** One customer. */
    customer_key?: string;
    /** Two letters. */
    country?: string;
    /** A CRM status. */
    status?: string;
    /** At least. */
    min_orders?: number;
    /** At most. */
    max_orders?: number;
    /** First ordered on or after. */
    first_order_after?: string;
    /** Lapsed: no order from this day on. */
    last_order_before?: string;
    /** A product id. */
    bought?: number;
    /** Sort key. */
    orderby?: 'spent' | 'orders_count' | 'last_order_at';
    /**
     * Direction.
     *
     * @default "desc"
     */
    order: 'asc' | 'desc';
    /**
     * Page.
     *
     * @default 1
     */
    page: number;
    /**
     * Rows.
     *
     * @default 20
     */
    per_page: number;
  }
}
declare namespace $flavor$customers_query.output {
  export interface Root {
    source?: string;
    customers?: {
      id?: number | null;
      customer_id?: number | null;
      customer_key?: string | null;
      first_name?: string | null;
      last_name?: string | null;
      full_name?: string | null;
      email?: string | null;
      phone?: string | null;
      company?: string | null;
      job_title?: string | null;
      notes?:
        | {
            title?: string | null;
            text?: string | null;
          }[]
        | null;
      customer_name?: string | null;
      status?: string | null;
      country?: string | null;
      orders_count?: number;
      first_order_at?: string | null;
      last_order_at?: string | null;
      spent?: {
        currency?: string;
        amount?: string;
      }[];
    }[];
    total?: number;
    total_is_capped?: boolean;
    has_more?: boolean;
    notice?: string;
  }
}

interface FlavorAbilities {
  'flavor/erp-dashboard-stats': { input: $flavor$erp_dashboard_stats.input.Root; output: $flavor$erp_dashboard_stats.output.Root };
}
declare namespace $flavor$erp_dashboard_stats.input {
  export interface Root {
    /** First day. */
    date_from?: string;
    /** Last day. */
    date_to?: string;
    /** Or dates. */
    period?:
      | 'today'
      | 'yesterday'
      | 'this_week'
      | 'last_week'
      | 'this_month'
      | 'last_month'
      | 'this_quarter'
      | 'last_quarter'
      | 'this_year'
      | 'last_year'
      | 'last_7_days'
      | 'last_30_days'
      | 'last_90_days'
      | 'last_12_months'
      | 'all_time';
    /** Default: the site's setting. */
    date_basis?: 'paid' | 'created' | 'completed';
    /**
     * How far to step back.
     *
     * @default "previous_period"
     */
    compare: 'previous_period' | 'previous_week' | 'previous_month' | 'previous_year';
    /** In the shop's currency at each order's stored rate. */
    convert?: boolean;
  }
}
declare namespace $flavor$erp_dashboard_stats.output {
  export interface Root {
    period?: {
      date_from?: string;
      date_to?: string;
    };
    previous_period?: {
      date_from?: string | null;
      date_to?: string | null;
    };
    date_basis?: string;
    totals?: {
      currency?: string;
      orders?: number;
      total_sales?: string;
      net_sales?: string;
      tax?: string;
      shipping?: string;
      discount?: string;
      refunds?: string;
      average_order_value?: string;
    }[];
    previous_totals?: {
      currency?: string;
      orders?: number;
      total_sales?: string;
      net_sales?: string;
      tax?: string;
      shipping?: string;
      discount?: string;
      refunds?: string;
      average_order_value?: string;
    }[];
    unpaid?: {
      currency?: string;
      orders?: number;
      amount?: string;
    }[];
    paid_not_counted?: {
      currency?: string;
      orders?: number;
      amount?: string;
    }[];
    notice?: string;
    orders_by_status?: {
      [k: string]: number;
    };
    low_stock?: {
      id?: number;
      title?: string;
      sku?: string | null;
      stock_quantity?: number;
      threshold?: number;
    }[];
    low_stock_total?: number;
  }
}

interface FlavorAbilities {
  'flavor/invoices-query': { input: $flavor$invoices_query.input.Root; output: $flavor$invoices_query.output.Root };
}
declare namespace $flavor$invoices_query.input {
  export interface Root {
    /** First day. */
    date_from?: string;
    /** Last day. */
    date_to?: string;
    /** Or dates. */
    period?:
      | 'today'
      | 'yesterday'
      | 'this_week'
      | 'last_week'
      | 'this_month'
      | 'last_month'
      | 'this_quarter'
      | 'last_quarter'
      | 'this_year'
      | 'last_year'
      | 'last_7_days'
      | 'last_30_days'
      | 'last_90_days'
      | 'last_12_months'
      | 'all_time';
    /** One order. */
    order_id?: number;
    /** Whole, as printed. */
    number?: string;
    /** Needs Primer MyData. */
    mydata_status?: 'transmitted' | 'pending' | 'error' | 'cancelled';
    /**
     * Page.
     *
     * @default 1
     */
    page: number;
    /**
     * Rows.
     *
     * @default 20
     */
    per_page: number;
  }
}
declare namespace $flavor$invoices_query.output {
  export interface Root {
    invoices?: {
      order_id?: number;
      number?: string | null;
      type?: string | null;
      issued_at?: string | null;
      total?: string | null;
      currency?: string;
      counterpart_name?: string | null;
      notes?: string | null;
      mydata?: {
        status?: 'transmitted' | 'pending' | 'error' | 'cancelled';
        mark?: string | null;
        uid?: string | null;
        test?: boolean | null;
      } | null;
    }[];
    totals?: {
      currency?: string;
      amount?: string;
      credited?: string;
      in_test_mode?: string;
    }[];
    total?: number;
    total_is_capped?: boolean;
    has_more?: boolean;
    notice?: string;
  }
}

interface FlavorAbilities {
  'flavor/order-get': { input: $flavor$order_get.input.Root; output: $flavor$order_get.output.Root };
}
declare namespace $flavor$order_get.input {
  export interface Root {
    /** Its id. */
    id?: number;
    /** As the customer sees it. */
    order_number?: string;
    /** The gateway's. */
    transaction_id?: string;
    /** Page. */
    page?: number;
  }
}
declare namespace $flavor$order_get.output {
  export interface Root {
    order?: {
      id?: number;
      order_number?: string;
      status?: string;
      currency?: string;
      grand_total?: string;
      created_at?: string | null;
      payment_method?: string | null;
      paid_at?: string | null;
      completed_at?: string | null;
      transaction_id?: string | null;
      source?: string | null;
      customer_id?: number;
      discount_total?: string;
      shipping_total?: string;
      tax_total?: string;
      refunded_total?: string;
      gift_card_total?: string;
      customer_note?: string | null;
      billing?: {
        first_name?: string | null;
        last_name?: string | null;
        full_name?: string | null;
        company?: string | null;
        address_1?: string | null;
        address_2?: string | null;
        city?: string | null;
        state?: string | null;
        postcode?: string | null;
        country?: string | null;
        phone?: string | null;
        formatted?: string | null;
        email?: string | null;
        vat_number?: string | null;
      };
      shipping?: {
        first_name?: string | null;
        last_name?: string | null;
        full_name?: string | null;
        company?: string | null;
        address_1?: string | null;
        address_2?: string | null;
        city?: string | null;
        state?: string | null;
        postcode?: string | null;
        country?: string | null;
        phone?: string | null;
        formatted?: string | null;
      };
      items?: {
        name?: string;
        product_id?: number;
        variation_id?: number;
        sku?: string | null;
        quantity?: number;
        total?: string;
        tax?: string;
        attributes?: {
          name?: string;
          option?: string;
        }[];
        options?: {
          name?: string;
          value?: string;
        }[];
      }[];
      fees?: {
        name?: string;
        total?: string;
        tax?: string;
      }[];
      shipping_lines?: {
        name?: string;
        total?: string;
        tax?: string;
      }[];
      tracking?: {
        carrier?: string | null;
        tracking_number?: string | null;
      }[];
      coupons?: {
        code?: string;
        discount?: string;
      }[];
      refunds?: {
        id?: number;
        created_at?: string | null;
        amount?: string;
        reason?: string | null;
      }[];
      notes?: {
        created_at?: string | null;
        kind?: 'customer' | 'private';
        text?: string;
      }[];
      fields?: {
        [k: string]: string | number | null;
      };
    };
    has_more?: boolean;
    notice?: string;
  }
}

interface FlavorAbilities {
  'flavor/orders-query': { input: $flavor$orders_query.input.Root; output: $flavor$orders_query.output.Root };
}
declare namespace $flavor$orders_query.input {
  export interface Root {
    /** First day. */
    date_from?: string;
    /** Last day. */
    date_to?: string;
    /** Comma-separated, such as on-hold,failed. */
    status?: string;
    /** Or dates. */
    period?:
      | 'today'
      | 'yesterday'
      | 'this_week'
      | 'last_week'
      | 'this_month'
      | 'last_month'
      | 'this_quarter'
      | 'last_quarter'
      | 'this_year'
      | 'last_year'
      | 'last_7_days'
      | 'last_30_days'
      | 'last_90_days'
      | 'last_12_months'
      | 'all_time';
    /** Default: created. */
    date_basis?: 'paid' | 'created' | 'completed';
    /** Billing, two letters. */
    country?: string;
    /** Such as US-IL. */
    state?: string;
    /** Ids, such as bacs. */
    payment_method?: string;
    /** Ids, such as flat_rate. */
    shipping_method?: string;
    /** Codes. */
    coupon?: string;
    /** Rate ids. */
    tax_rate?: string;
    /** Channels. */
    source?: string;
    /** UTM. */
    campaign?: string;
    /** UTM. */
    medium?: string;
    /** Such as Mobile. */
    device?: string;
    /** Such as checkout. */
    created_via?: string;
    /** purchase or renewal. */
    order_type?: string;
    /** Codes. */
    currency?: string;
    /** User ids; 0 for guests. */
    customer_id?: string;
    /** Customers. */
    customer_key?: string;
    /** new (a first order) or returning. */
    customer_type?: string;
    /** As product_id. */
    with_product?: string;
    /** As attribute. */
    with_attribute?: string;
    /** Holds this product or variation, as for the next five. */
    product_id?: string;
    /** Whole SKUs. */
    sku?: string;
    /** Slug or id. */
    category?: string;
    /** Slug or id. */
    tag?: string;
    /** Slug or id. */
    brand?: string;
    /** Such as size:large. */
    attribute?: string;
    /** The shop's own, as name:value. */
    field?: string;
    /** any: one filter is enough. */
    match?: 'all' | 'any';
    /** At least. */
    min_total?: number;
    /** At most. */
    max_total?: number;
    /** An order number, transaction id, name, e-mail or phone; if masked, a whole one. */
    search?: string;
    /** Sort key. */
    orderby?: 'date' | 'total';
    /**
     * Direction.
     *
     * @default "desc"
     */
    order: 'asc' | 'desc';
    /**
     * Page.
     *
     * @default 1
     */
    page: number;
    /**
     * Rows.
     *
     * @default 20
     */
    per_page: number;
  }
}
declare namespace $flavor$orders_query.output {
  export interface Root {
    orders?: {
      id?: number;
      order_number?: string;
      status?: string;
      currency?: string;
      grand_total?: string;
      created_at?: string | null;
      paid_at?: string | null;
      completed_at?: string | null;
      payment_method?: string | null;
      country?: string | null;
      items_count?: number;
      customer?: {
        id?: number;
        key?: string;
        full_name?: string | null;
        email?: string | null;
      };
    }[];
    total?: number;
    total_is_capped?: boolean;
    has_more?: boolean;
    notice?: string;
  }
}

interface FlavorAbilities {
  'flavor/products-query': { input: $flavor$products_query.input.Root; output: $flavor$products_query.output.Root };
}
declare namespace $flavor$products_query.input {
  export interface Root {
    /** Words of the title or SKU. */
    search?: string;
    /** A whole SKU. */
    sku?: string;
    /** Default: all. */
    status?: 'publish' | 'draft' | 'pending' | 'private' | 'future';
    /** Slug or id. */
    category?: string;
    /** Slug or id. */
    tag?: string;
    /** Slug or id. */
    brand?: string;
    /** Such as simple, variable, or variation for those alone. */
    type?: string;
    /** Its own. */
    stock_status?: 'instock' | 'outofstock' | 'onbackorder';
    /** At or under its threshold. */
    low_stock?: boolean;
    /** Now. */
    on_sale?: boolean;
    /** At least. */
    min_price?: number;
    /** At most. */
    max_price?: number;
    /** List variations as rows too. */
    variations?: boolean;
    /** Lacks any of, comma-separated: sku, price, image, description, category. */
    missing?: string;
    /** The shop's own, as name:value. */
    field?: string;
    /** Adds sold in the last N days, and days_of_cover: when stock runs out. */
    sales_days?: number;
    /**
     * Sort key.
     *
     * @default "date"
     */
    orderby: 'date' | 'title' | 'price' | 'stock' | 'sold' | 'days_of_cover';
    /** Default: asc for title and days_of_cover. */
    order?: 'asc' | 'desc';
    /**
     * Page.
     *
     * @default 1
     */
    page: number;
    /**
     * Rows.
     *
     * @default 20
     */
    per_page: number;
  }
}
declare namespace $flavor$products_query.output {
  export interface Root {
    products?: {
      id?: number;
      parent_id?: number | null;
      title?: string;
      sku?: string | null;
      type?: string;
      status?: string;
      price?: string | null;
      regular_price?: string | null;
      on_sale?: boolean;
      stock_quantity?: number | null;
      stock_status?: string;
      missing?: string[];
      sold?: number;
      days_of_cover?: number | null;
      fields?: {
        [k: string]: string | number | null;
      };
    }[];
    count?: number;
    currency?: string;
    total?: number;
    total_is_capped?: boolean;
    has_more?: boolean;
    notice?: string;
  }
}

interface FlavorAbilities {
  'flavor/profit-report': { input: $flavor$profit_report.input.Root; output: $flavor$profit_report.output.Root };
}
declare namespace $flavor$profit_report.input {
  export interface Root {
    /** First day. */
    date_from?: string;
    /** Last day. */
    date_to?: string;
    /** Or dates. */
    period?:
      | 'today'
      | 'yesterday'
      | 'this_week'
      | 'last_week'
      | 'this_month'
      | 'last_month'
      | 'this_quarter'
      | 'last_quarter'
      | 'this_year'
      | 'last_year'
      | 'last_7_days'
      | 'last_30_days'
      | 'last_90_days'
      | 'last_12_months'
      | 'all_time';
    /** Date. */
    date_basis?: 'paid' | 'created' | 'completed';
    /** With. */
    compare?: 'previous_period' | 'previous_week' | 'previous_month' | 'previous_year';
    /** To one currency. */
    convert?: boolean;
    /**
     * Group.
     *
     * @default "day"
     */
    group_by:
      | 'day'
      | 'week'
      | 'month'
      | 'quarter'
      | 'year'
      | 'weekday'
      | 'hour'
      | 'product'
      | 'variation'
      | 'attribute'
      | 'category'
      | 'tag'
      | 'brand'
      | 'country'
      | 'state'
      | 'payment_method'
      | 'shipping_method'
      | 'coupon'
      | 'tax_rate'
      | 'source'
      | 'campaign'
      | 'medium'
      | 'device'
      | 'status'
      | 'created_via'
      | 'order_type'
      | 'field'
      | 'customer'
      | 'customer_type'
      | 'cohort';
    /** Second. */
    then_by?:
      | 'day'
      | 'week'
      | 'month'
      | 'quarter'
      | 'year'
      | 'weekday'
      | 'hour'
      | 'product'
      | 'variation'
      | 'attribute'
      | 'category'
      | 'tag'
      | 'brand'
      | 'country'
      | 'state'
      | 'payment_method'
      | 'shipping_method'
      | 'coupon'
      | 'tax_rate'
      | 'source'
      | 'campaign'
      | 'medium'
      | 'device'
      | 'status'
      | 'created_via'
      | 'order_type'
      | 'field'
      | 'customer'
      | 'customer_type'
      | 'cohort';
    /** Such as size. */
    by_attribute?: string;
    /** Its name. */
    by_field?: string;
    /** Subterms. */
    roll_up?: boolean;
    /** Comma-separated. */
    columns?: string;
    /** A figure. */
    orderby?: string;
    /** Direction. */
    order?: 'asc' | 'desc';
    /** Time too. */
    rank?: boolean;
    /** Groups. */
    limit?: number;
    /** By product. */
    include_unsold?: boolean;
    /** Filter. */
    country?: string;
    /** Filter. */
    state?: string;
    /** Filter. */
    payment_method?: string;
    /** Filter. */
    shipping_method?: string;
    /** Filter. */
    coupon?: string;
    /** Filter. */
    tax_rate?: string;
    /** Filter. */
    source?: string;
    /** Filter. */
    campaign?: string;
    /** Filter. */
    medium?: string;
    /** Filter. */
    device?: string;
    /** Filter. */
    created_via?: string;
    /** Filter. */
    order_type?: string;
    /** Comma-separated. */
    status?: string;
    /** Filter. */
    currency?: string;
    /** Filter. */
    customer_id?: string;
    /** Filter. */
    customer_key?: string;
    /** Filter. */
    customer_type?: string;
    /** Filter. */
    with_product?: string;
    /** Filter. */
    with_attribute?: string;
    /** Filter. */
    product_id?: string;
    /** Filter. */
    category?: string;
    /** Filter. */
    tag?: string;
    /** Filter. */
    brand?: string;
    /** Filter. */
    attribute?: string;
    /** Filter. */
    field?: string;
    /** Of filters. */
    match?: 'all' | 'any';
  }
}
declare namespace $flavor$profit_report.output {
  export interface Root {
    period?: {
      date_from?: string;
      date_to?: string;
    };
    previous_period?: {
      date_from?: string | null;
      date_to?: string | null;
    };
    date_basis?: string;
    rows?: {
      key?: string | null;
      label?: string;
      then_key?: string | null;
      then_label?: string;
      currency?: string;
      customer_id?: number | null;
      customer_key?: string | null;
      full_name?: string | null;
      rate?: number | null;
      net_sales?: string;
      uncosted_sales?: string;
      cost?: string;
      profit?: string;
      margin?: number | null;
      orders?: number;
      customers?: number;
      items?: number;
      refunded_items?: number;
      total_sales?: string;
      tax?: string;
      shipping?: string;
      discount?: string;
      refunds?: string;
      average_order_value?: string;
      fees?: string;
      gift_cards_used?: string;
      gift_cards_sold?: string;
      previous?: {
        key?: string | null;
        date_from?: string | null;
        date_to?: string | null;
        net_sales?: string;
        uncosted_sales?: string;
        cost?: string;
        profit?: string;
        margin?: number | null;
        orders?: number;
        customers?: number;
        items?: number;
        refunded_items?: number;
        total_sales?: string;
        tax?: string;
        shipping?: string;
        discount?: string;
        refunds?: string;
        average_order_value?: string;
        fees?: string;
        gift_cards_used?: string;
        gift_cards_sold?: string;
      };
      change?: string;
    }[];
    totals?: {
      currency?: string;
      net_sales?: string;
      uncosted_sales?: string;
      cost?: string;
      profit?: string;
      margin?: number | null;
      orders?: number;
      customers?: number;
      items?: number;
      refunded_items?: number;
      total_sales?: string;
      tax?: string;
      shipping?: string;
      discount?: string;
      refunds?: string;
      average_order_value?: string;
      fees?: string;
      gift_cards_used?: string;
      gift_cards_sold?: string;
    }[];
    previous_totals?: {
      currency?: string;
      net_sales?: string;
      uncosted_sales?: string;
      cost?: string;
      profit?: string;
      margin?: number | null;
      orders?: number;
      customers?: number;
      items?: number;
      refunded_items?: number;
      total_sales?: string;
      tax?: string;
      shipping?: string;
      discount?: string;
      refunds?: string;
      average_order_value?: string;
      fees?: string;
      gift_cards_used?: string;
      gift_cards_sold?: string;
    }[];
    unpaid?: {
      currency?: string;
      orders?: number;
      amount?: string;
    }[];
    paid_not_counted?: {
      currency?: string;
      orders?: number;
      amount?: string;
    }[];
    has_more?: boolean;
    notice?: string;
    advice?: string;
  }
}

interface FlavorAbilities {
  'flavor/refunds-query': { input: $flavor$refunds_query.input.Root; output: $flavor$refunds_query.output.Root };
}
declare namespace $flavor$refunds_query.input {
  export interface Root {
    /** First day. */
    date_from?: string;
    /** Last day. */
    date_to?: string;
    /** Or dates. */
    period?:
      | 'today'
      | 'yesterday'
      | 'this_week'
      | 'last_week'
      | 'this_month'
      | 'last_month'
      | 'this_quarter'
      | 'last_quarter'
      | 'this_year'
      | 'last_year'
      | 'last_7_days'
      | 'last_30_days'
      | 'last_90_days'
      | 'last_12_months'
      | 'all_time';
    /** Gave back this product or variation. */
    product_id?: number;
    /**
     * Page.
     *
     * @default 1
     */
    page: number;
    /**
     * Rows.
     *
     * @default 20
     */
    per_page: number;
  }
}
declare namespace $flavor$refunds_query.output {
  export interface Root {
    refunds?: {
      id?: number;
      order_id?: number;
      created_at?: string | null;
      amount?: string;
      currency?: string;
      items?: {
        name?: string;
        product_id?: number;
        variation_id?: number;
        sku?: string | null;
        quantity?: number;
        total?: string;
        tax?: string;
      }[];
      reason?: string | null;
    }[];
    totals?: {
      currency?: string;
      amount?: string;
      product_amount?: string;
      product_items?: number;
    }[];
    total?: number;
    total_is_capped?: boolean;
    has_more?: boolean;
    notice?: string;
  }
}

interface FlavorAbilities {
  'flavor/reviews-query': { input: $flavor$reviews_query.input.Root; output: $flavor$reviews_query.output.Root };
}
declare namespace $flavor$reviews_query.input {
  export interface Root {
    /** First day. */
    date_from?: string;
    /** Last day. */
    date_to?: string;
    /** One product. */
    product_id?: number;
    /** At least. */
    min_rating?: number;
    /** At most. */
    max_rating?: number;
    /**
     * Which ones.
     *
     * @default "approved"
     */
    status: 'approved' | 'pending';
    /** No reply from staff. */
    unanswered?: boolean;
    /** Or dates. */
    period?:
      | 'today'
      | 'yesterday'
      | 'this_week'
      | 'last_week'
      | 'this_month'
      | 'last_month'
      | 'this_quarter'
      | 'last_quarter'
      | 'this_year'
      | 'last_year'
      | 'last_7_days'
      | 'last_30_days'
      | 'last_90_days'
      | 'last_12_months'
      | 'all_time';
    /**
     * Page.
     *
     * @default 1
     */
    page: number;
    /**
     * Rows.
     *
     * @default 20
     */
    per_page: number;
  }
}
declare namespace $flavor$reviews_query.output {
  export interface Root {
    reviews?: {
      id?: number;
      product_id?: number;
      product_title?: string;
      rating?: number | null;
      verified?: boolean;
      answered?: boolean;
      created_at?: string | null;
      author?: string | null;
      text?: string | null;
      pending_text?: string | null;
    }[];
    average_rating?: number | null;
    ratings?: {
      '1'?: number;
      '2'?: number;
      '3'?: number;
      '4'?: number;
      '5'?: number;
    };
    total?: number;
    total_is_capped?: boolean;
    has_more?: boolean;
  }
}

interface FlavorAbilities {
  'flavor/sales-report': { input: $flavor$sales_report.input.Root; output: $flavor$sales_report.output.Root };
}
declare namespace $flavor$sales_report.input {
  export interface Root {
    /** First day. */
    date_from?: string;
    /** Last day. */
    date_to?: string;
    /** Or dates. */
    period?:
      | 'today'
      | 'yesterday'
      | 'this_week'
      | 'last_week'
      | 'this_month'
      | 'last_month'
      | 'this_quarter'
      | 'last_quarter'
      | 'this_year'
      | 'last_year'
      | 'last_7_days'
      | 'last_30_days'
      | 'last_90_days'
      | 'last_12_months'
      | 'all_time';
    /** Default: the site's setting. */
    date_basis?: 'paid' | 'created' | 'completed';
    /** Adds previous and change. */
    compare?: 'previous_period' | 'previous_week' | 'previous_month' | 'previous_year';
    /** In the shop's currency at each order's stored rate. */
    convert?: boolean;
    /**
     * source is the marketing channel. cohort is the month of a customer's first order.
     *
     * @default "day"
     */
    group_by:
      | 'day'
      | 'week'
      | 'month'
      | 'quarter'
      | 'year'
      | 'weekday'
      | 'hour'
      | 'product'
      | 'variation'
      | 'attribute'
      | 'category'
      | 'tag'
      | 'brand'
      | 'country'
      | 'state'
      | 'payment_method'
      | 'shipping_method'
      | 'coupon'
      | 'tax_rate'
      | 'source'
      | 'campaign'
      | 'medium'
      | 'device'
      | 'status'
      | 'created_via'
      | 'order_type'
      | 'field'
      | 'customer'
      | 'customer_type'
      | 'cohort';
    /** A second group. cohort then month is retention. */
    then_by?:
      | 'day'
      | 'week'
      | 'month'
      | 'quarter'
      | 'year'
      | 'weekday'
      | 'hour'
      | 'product'
      | 'variation'
      | 'attribute'
      | 'category'
      | 'tag'
      | 'brand'
      | 'country'
      | 'state'
      | 'payment_method'
      | 'shipping_method'
      | 'coupon'
      | 'tax_rate'
      | 'source'
      | 'campaign'
      | 'medium'
      | 'device'
      | 'status'
      | 'created_via'
      | 'order_type'
      | 'field'
      | 'customer'
      | 'customer_type'
      | 'cohort';
    /** For the group attribute, such as size. */
    by_attribute?: string;
    /** For the group field. */
    by_field?: string;
    /** Category and brand groups include subterms. */
    roll_up?: boolean;
    /** Figures wanted, comma-separated. */
    columns?: string;
    /** Any figure, or change. Default: net_sales. */
    orderby?: string;
    /** Default: asc in date order, else desc. */
    order?: 'asc' | 'desc';
    /** Rank time groups too. */
    rank?: boolean;
    /** First groups. Default: 50, or 400 by date. */
    limit?: number;
    /** By product: also those that sold nothing. */
    include_unsold?: boolean;
    /** Two letters. */
    country?: string;
    /** Such as US-IL. */
    state?: string;
    /** Ids. */
    payment_method?: string;
    /** Ids. */
    shipping_method?: string;
    /** Codes. */
    coupon?: string;
    /** Rate ids. */
    tax_rate?: string;
    /** Channels. */
    source?: string;
    /** UTM. */
    campaign?: string;
    /** UTM. */
    medium?: string;
    /** Such as Mobile. */
    device?: string;
    /** Such as checkout. */
    created_via?: string;
    /** purchase or renewal. */
    order_type?: string;
    /** Comma-separated; also those that are not revenue. */
    status?: string;
    /** Codes. */
    currency?: string;
    /** User ids. */
    customer_id?: string;
    /** Customers. */
    customer_key?: string;
    /** new (a first order) or returning. */
    customer_type?: string;
    /** Whole orders that hold it. By product: bought together. */
    with_product?: string;
    /** The same, such as size:large. */
    with_attribute?: string;
    /** Only its lines, as for the next four. */
    product_id?: string;
    /** Slug or id. */
    category?: string;
    /** Slug or id. */
    tag?: string;
    /** Slug or id. */
    brand?: string;
    /** Such as size:large. */
    attribute?: string;
    /** The shop's own, as name:value. */
    field?: string;
    /** any: one filter of whole orders is enough. */
    match?: 'all' | 'any';
  }
}
declare namespace $flavor$sales_report.output {
  export interface Root {
    period?: {
      date_from?: string;
      date_to?: string;
    };
    previous_period?: {
      date_from?: string | null;
      date_to?: string | null;
    };
    date_basis?: string;
    rows?: {
      key?: string | null;
      label?: string;
      then_key?: string | null;
      then_label?: string;
      currency?: string;
      customer_id?: number | null;
      customer_key?: string | null;
      full_name?: string | null;
      rate?: number | null;
      orders?: number;
      customers?: number;
      items?: number;
      refunded_items?: number;
      total_sales?: string;
      net_sales?: string;
      tax?: string;
      shipping?: string;
      discount?: string;
      refunds?: string;
      average_order_value?: string;
      fees?: string;
      gift_cards_used?: string;
      gift_cards_sold?: string;
      taxable?: string;
      shipping_tax?: string;
      refunded_tax?: string;
      previous?: {
        key?: string | null;
        date_from?: string | null;
        date_to?: string | null;
        orders?: number;
        customers?: number;
        items?: number;
        refunded_items?: number;
        total_sales?: string;
        net_sales?: string;
        tax?: string;
        shipping?: string;
        discount?: string;
        refunds?: string;
        average_order_value?: string;
        fees?: string;
        gift_cards_used?: string;
        gift_cards_sold?: string;
        taxable?: string;
        shipping_tax?: string;
        refunded_tax?: string;
      };
      change?: string;
    }[];
    totals?: {
      currency?: string;
      orders?: number;
      customers?: number;
      items?: number;
      refunded_items?: number;
      total_sales?: string;
      net_sales?: string;
      tax?: string;
      shipping?: string;
      discount?: string;
      refunds?: string;
      average_order_value?: string;
      fees?: string;
      gift_cards_used?: string;
      gift_cards_sold?: string;
      taxable?: string;
      shipping_tax?: string;
      refunded_tax?: string;
    }[];
    previous_totals?: {
      currency?: string;
      orders?: number;
      customers?: number;
      items?: number;
      refunded_items?: number;
      total_sales?: string;
      net_sales?: string;
      tax?: string;
      shipping?: string;
      discount?: string;
      refunds?: string;
      average_order_value?: string;
      fees?: string;
      gift_cards_used?: string;
      gift_cards_sold?: string;
      taxable?: string;
      shipping_tax?: string;
      refunded_tax?: string;
    }[];
    unpaid?: {
      currency?: string;
      orders?: number;
      amount?: string;
    }[];
    paid_not_counted?: {
      currency?: string;
      orders?: number;
      amount?: string;
    }[];
    has_more?: boolean;
    notice?: string;
    advice?: string;
  }
}

interface FlavorAbilities {
  'flavor/site-health': { input: $flavor$site_health.input.Root; output: $flavor$site_health.output.Root };
}
declare namespace $flavor$site_health.input {
  export interface Root {
    /** Comma-separated: summary, software, jobs, database, settings, shop. Default: all but summary. */
    sections?: string;
  }
}
declare namespace $flavor$site_health.output {
  export interface Root {
    summary?: {
      updates?: string[] | null;
      failed_jobs?: number | null;
      overdue_jobs?: number | null;
      overdue_cron?: number | null;
    };
    software?: {
      wordpress?: {
        version?: string | null;
        update?: string | null;
      } | null;
      plugins?:
        | {
            slug?: string;
            active?: boolean;
            version?: string | null;
            update?: string | null;
          }[]
        | null;
      themes?:
        | {
            slug?: string;
            active?: boolean;
            version?: string | null;
            update?: string | null;
          }[]
        | null;
      checked_at?: string | null;
    } | null;
    jobs?: {
      overdue_cron?:
        | {
            hook?: string;
            count?: number;
          }[]
        | null;
      failed?:
        | {
            hook?: string;
            count?: number;
          }[]
        | null;
      overdue?:
        | {
            hook?: string;
            count?: number;
          }[]
        | null;
    };
    database?: {
      tables?: {
        name?: string;
        megabytes?: number;
      }[];
      autoload_bytes?: number;
      largest_options?: {
        name?: string;
        bytes?: number;
      }[];
      expired_transients?: number;
      revisions?: number;
      spam_comments?: number;
    };
    settings?: {
      hidden_from_search?: boolean;
      open_registration?: boolean;
      default_role?: string | null;
      administrators?: number;
    };
    shop?: {
      order_storage?: 'hpos' | 'posts';
      order_sync?: boolean;
      stores_in_step?: boolean | null;
      gateways?: {
        id?: string;
        enabled?: boolean;
        test_mode?: boolean | null;
      }[];
      shipping_zones?:
        | {
            name?: string;
            methods?: {
              id?: string;
              enabled?: boolean;
            }[];
          }[]
        | null;
      webhooks?:
        | {
            topic?: string;
            status?: string;
            failures?: number;
          }[]
        | null;
      api_keys?: {
        read?: number;
        write?: number;
        read_write?: number;
      } | null;
      coming_soon?: boolean;
    } | null;
    notice?: string;
    [k: string]:
      | null
      | {
          updates?: string[] | null;
          failed_jobs?: number | null;
          overdue_jobs?: number | null;
          overdue_cron?: number | null;
        }
      | {
          wordpress?: {
            version?: string | null;
            update?: string | null;
          } | null;
          plugins?:
            | {
                slug?: string;
                active?: boolean;
                version?: string | null;
                update?: string | null;
              }[]
            | null;
          themes?:
            | {
                slug?: string;
                active?: boolean;
                version?: string | null;
                update?: string | null;
              }[]
            | null;
          checked_at?: string | null;
        }
      | {
          overdue_cron?:
            | {
                hook?: string;
                count?: number;
              }[]
            | null;
          failed?:
            | {
                hook?: string;
                count?: number;
              }[]
            | null;
          overdue?:
            | {
                hook?: string;
                count?: number;
              }[]
            | null;
        }
      | {
          tables?: {
            name?: string;
            megabytes?: number;
          }[];
          autoload_bytes?: number;
          largest_options?: {
            name?: string;
            bytes?: number;
          }[];
          expired_transients?: number;
          revisions?: number;
          spam_comments?: number;
        }
      | {
          hidden_from_search?: boolean;
          open_registration?: boolean;
          default_role?: string | null;
          administrators?: number;
        }
      | {
          order_storage?: 'hpos' | 'posts';
          order_sync?: boolean;
          stores_in_step?: boolean | null;
          gateways?: {
            id?: string;
            enabled?: boolean;
            test_mode?: boolean | null;
          }[];
          shipping_zones?:
            | {
                name?: string;
                methods?: {
                  id?: string;
                  enabled?: boolean;
                }[];
              }[]
            | null;
          webhooks?:
            | {
                topic?: string;
                status?: string;
                failures?: number;
              }[]
            | null;
          api_keys?: {
            read?: number;
            write?: number;
            read_write?: number;
          } | null;
          coming_soon?: boolean;
        }
      | string
      | undefined;
  }
}

interface FlavorAbilities {
  'flavor/site-info': { input: $flavor$site_info.input.Root; output: $flavor$site_info.output.Root };
}
declare namespace $flavor$site_info.input {
  export interface Root {
    [k: string]: never;
  }
}
declare namespace $flavor$site_info.output {
  export interface Root {
    name?: string;
    url?: string;
    timezone?: string;
    today?: string;
    as_of?: string;
    currency?: string;
    order_storage?: 'hpos' | 'posts';
    order_statuses?: string[];
    last_order_at?: string | null;
    gateways?: {
      id?: string;
      title?: string | null;
    }[];
    shipping_methods?: {
      id?: string;
      title?: string | null;
    }[];
    attributes?: string[];
    fields?: {
      orders?: string[];
      products?: string[];
    };
  }
}

interface FlavorAbilities {
  'flavor/stock-query': { input: $flavor$stock_query.input.Root; output: $flavor$stock_query.output.Root };
}
declare namespace $flavor$stock_query.input {
  export interface Root {
    /** A product or variation. */
    product_id?: number;
    /** A whole SKU. */
    sku?: string;
    /** Page. */
    page?: number;
  }
}
declare namespace $flavor$stock_query.output {
  export interface Root {
    id?: number;
    title?: string;
    sku?: string | null;
    stock_status?: string;
    stock_quantity?: number | null;
    shares_parent_stock?: boolean;
    warehouses?: {
      id?: number;
      name?: string;
      quantity?: number;
    }[];
    total?: number | null;
    variations?: {
      id?: number;
      title?: string;
      sku?: string | null;
      stock_status?: string;
      stock_quantity?: number | null;
      shares_parent_stock?: boolean;
      warehouses?: {
        id?: number;
        name?: string;
        quantity?: number;
      }[];
      total?: number | null;
    }[];
    has_more?: boolean;
    notice?: string;
  }
}

interface FlavorAbilities {
  'flavor/subscriptions-query': { input: $flavor$subscriptions_query.input.Root; output: $flavor$subscriptions_query.output.Root };
}
declare namespace $flavor$subscriptions_query.input {
  export interface Root {
    /** Comma-separated, such as active,on-hold. */
    status?: string;
    /** Holds this product. */
    product_id?: number;
    /** One customer. */
    customer_key?: string;
    /** Active, and next due before this day. */
    renews_before?: string;
    /**
     * Page.
     *
     * @default 1
     */
    page: number;
    /**
     * Rows.
     *
     * @default 20
     */
    per_page: number;
  }
}
declare namespace $flavor$subscriptions_query.output {
  export interface Root {
    subscriptions?: {
      id?: number;
      status?: string;
      currency?: string;
      total?: string;
      billing_period?: string | null;
      billing_interval?: number;
      started_at?: string | null;
      next_payment_at?: string | null;
      ended_at?: string | null;
      customer?: {
        id?: number;
        key?: string;
        full_name?: string | null;
        email?: string | null;
      };
    }[];
    by_status?: {
      [k: string]: number;
    };
    totals?: {
      currency?: string;
      mrr?: string;
    }[];
    total?: number;
    total_is_capped?: boolean;
    has_more?: boolean;
  }
}
