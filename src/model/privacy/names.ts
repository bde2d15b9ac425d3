// Every list of names that `classifier.ts` decides by. A statement can name any table, so all of them apply whichever
// plugins are active. Each pattern is written in what JavaScript, MariaDB and MySQL have in common.

/** A manifest that outputs a `certain` name does not load. A `likely` one is a warning. Both are redacted alike. */
export type Certainty = 'certain' | 'likely';

/** Each pattern matches a whole name. */
export type NamePatterns = Readonly<Record<Certainty, readonly string[]>>;

/** Patterns that match a whole name, by table name without the prefix. */
export type PatternsByTable = Readonly<Record<string, string>>;

// Secrets

/** Options that hold a plugin's ordinary settings and its credentials in one array. */
export const SETTINGS_KEYS = 'woocommerce_.+_settings|edd_settings|wpcf7';

export const SECRET_KEYS: NamePatterns = {
  certain: [
    '_application_passwords|session_tokens|jetpack_(private_options|secrets)|\\w+_api_key',
    '(auth|secure_auth|logged_in|nonce)_(key|salt)|secret_key|mailserver_pass|recovery_keys',
    '_order_key|_payment_tokens|_stripe_\\w+|response_invoice_authcode|woocommerce_\\w+_settings',
  ],
  likely: [
    SETTINGS_KEYS,
    '_new_email|adminhash|.*_(client_secret|secret_key|access_token|refresh_token)',
    'pmpro_\\w*(key|secret|token|password|signature)|.+_(password|secretkey|apikey|webhook_secret)',
    'woocommerce_(bacs_accounts|helper_data|share_key)|primer_(licenses|enc_key|emails|mydata)|_oxygen_invoice.*',
    'wc_gc_giftcard_code|pw_gift_card_number|_ywgc_(gift_card_code|applied_gift_cards)',
    'smart_coupons_contribution|_store_credit_used|_two_factor_(totp_key|backup_codes)',
  ],
};

export const SECRET_COLUMNS = [
  'user_pass|(user_)?activation_key|post_password|secret|token',
  'order_key|consumer_(key|secret)|truncated_key|nonces|session_(key|value)',
];

export const SECRET_COLUMNS_BY_TABLE: PatternsByTable = {
  woocommerce_gc_cards: 'code',
  woocommerce_gc_activity: 'gc_code',
  pimwick_gift_card: 'number',
  edd_logs_api_requests: 'api_key|request',
  user: 'authentication_string',
};

/** The tables in which `*` includes a secret column. */
export const TABLES_WITH_SECRETS =
  'users|posts|wc_order_operational_data|woocommerce_(api_keys|sessions|payment_tokens)|wc_webhooks';

/** Easy Digital Downloads stores a user's API keys as the `meta_key`, with one of these as the `meta_value`. */
export const SECRET_KEY_MARKERS = ['edd_user_public_key', 'edd_user_secret_key'];

/** Coupon types whose code is spendable money: Smart Coupons', Store Credit's, and those of gift card extensions. */
export const STORE_CREDIT_TYPES = ['smart_coupon', 'store_credit', 'gift_card', 'gift_certificate', 'gift_voucher'];

// The patterns named `…_WORDS` are searched for in a name's snake_case form.

export const SECRET_WORDS =
  '(^|_)(password|passwd|pwd|secret|token|(api|payment|private|secret|access|auth|license|licence|activation|consumer|encryption|signing)_?keys?)(_hash)?$';

/** For the entries of a stored array, where a false positive costs one value and not a whole column. */
export const SECRET_ENTRY_WORDS = [
  '(pass(word|wd|phrase|code)|pwd|secret|token|salt|signature|credential|apikey)(e?s)?(_(enc\\w*|value|live|test|sandbox|production|\\d+))?$',
  '(^|_)(pass|otp|totp|cvv|cvc)$|(^|_)(secret|(api|private|access|license|licence|transaction)_key)_',
  '(access|door|pin|otp|auth|verif\\w+|reset|activation|confirm\\w*|security|recovery|backup)_codes?$',
];

/** Often a secret, and often an ordinary identifier. */
export const POSSIBLE_SECRET_WORDS = [
  '(hash|nonce)(e?s)?(_(enc\\w*|value|\\d+))?$|(^|_)(keys?|pin|auth|cookies?|uuid|guid|session_id)$',
];

/** Plugins store anything under such names. */
export const OPAQUE_WORDS =
  '(^|_)(value|val|data|args|arguments|params|payload|headers?|body|request|response|context|settings?|options|config\\w*)$';

// Cost of goods

export const COST_KEYS: NamePatterns = {
  certain: ['_cogs_\\w*value|_wc_cog_cost|_purchase_price'],
  likely: ['(_alg_wc_cog|_wpfcogs|_wc_cog|_?yith_cog)_.+'],
};

export const COST_COLUMNS = 'cogs_total_value|purchase_price';

export const COST_WORDS = '(^|_)(\\w*cogs?|purchase_price)(_|$)';

/** An author may deny these with `cost: false`. */
export const LIKELY_COST_WORDS = '(^|_)(costs?|margin|(purchase|buy(ing)?|supplier|vendor|wholesale)_price)(_|$)';

// PII

/** WooCommerce has no VAT field; these are the keys of the plugins that add one. */
export const VAT_KEYS = [
  'vat_number',
  '_vat_number',
  '_billing_vat_number',
  'VAT Number',
  '_billing_eu_vat_number',
  'yweu_billing_vat',
  'billing_vat',
  '_billing_vat',
  '_billing_vat_id',
  '_shipping_vat_id',
  '_billing_dic',
  '_billing_eu_vat',
  '_billing_btw_nummer',
];

export const PII_KEYS: NamePatterns = {
  certain: [
    '(first|last)_name|nickname',
    '_customer_(ip_address|user_agent)|_?vat_number|_refund_reason|_wcpdf_\\w+_notes|receipt_client',
    '_?(billing|shipping)_(?!(country|state|tax|total|tax_amount|period|interval)$|method)\\w+',
  ],
  likely: [
    ...VAT_KEYS,
    'community-events-location|(.*[_ ])?(e-?mail|phone)([_ ]address)?',
    '_?(billing|shipping)_state|_wc_(billing|shipping)/.+|_eu_vat_evidence',
    '_wc_order_attribution_(user_agent|referrer|session_entry)|_wc_shipment_tracking_items|_tracking_number',
    '_used_by|_woocommerce_persistent_cart_.+|receipt_log_client|json_send_to_api',
    'Payer (PayPal address|(first|last) name)',
    '(.*_)?(birthday|birth_?date|date_of_birth|dob|(mobile|phone)_?(no|number)|telephone|iban|ssn)|_?(mobile|tel)',
  ],
};

/** A user's biography. Of a post or a term, `description` is any other text. */
export const PII_KEYS_OF_USERS = 'description';

/** A checkout block's extra fields, such as a gift message or a delivery slot. Only `fields` can declare one non-PII. */
export const CHECKOUT_FIELD_KEYS = '_wc_other/.+';

export const PII_COLUMNS: NamePatterns = {
  certain: [
    'user_(login|nicename|email|url|agent|ip_address)|display_name|username|email|ip(_address)?',
    '(first|last)_name|company|address_(line_)?[12]|city|post(code|al_code)|phone',
    'date_of_birth|comment_(author(_email|_ip|_url)?|agent|content)',
    // `transaction_id` is non-PII in `shop.orders`. In a raw table it may be any plugin's.
    'billing_email|customer_note|transaction_id',
    'zbsc_(email|[fl]name|addr[12]|city|postcode|(home|work|mob)tel)',
  ],
  likely: [
    '(\\w+_)?(e_?mail(_address)?|(tele)?phone(_number)?|mobile|ip(_addr(ess)?)?)',
    '(sender|recipient|receiver|from|to|customer|contact|client|author|full|first|last|sur)_?name',
    'sender|recipients?|receiver|reply_?to|mail_(from|to)|b?cc|subject|message|(message|email|mail)_(body|text)',
    '(\\w+_)?(address|street|zip(_?code)?)|birthday|dob|form_(value|data)|zbsl_(short|long)desc',
  ],
};

export const PII_COLUMNS_BY_TABLE: PatternsByTable = {
  wc_order_addresses: 'state',
  wc_customer_lookup: 'state',
  fc_subscribers: 'state|hash|latitude|longitude',
  fc_subscriber_notes: 'title|description',
  fc_subscriber_meta: 'value',
  zbs_customfields: 'zbscf_objval',
};

/** Those of `PII_COLUMNS` that are sure to be PII only in `TABLES_OF_PEOPLE`: a venue has a city, and a course a subject. */
export const AMBIGUOUS_PII_COLUMNS =
  'company|city|post(code|al_code)|(?!ip_|.*mail)(\\w+_)?(address|street|zip(_?code)?)|address_(line_)?[12]|subject|message|(from|to)_?name|transaction_id';

export const TABLES_OF_PEOPLE = '(wc_order|wc_customer|fc_subscriber|zbs_|edd_(customer|order)|pmpro_membership).*';

/** An author may deny these. The second has a birth date, a phone number and a postcode in other languages. */
export const LIKELY_PII_WORDS = [
  '(^|_)(\\w*birth\\w*|born|dob|bday|age|\\w*phone\\w*|tel|mobile|cell|fax|whatsapp|e?_?mail|ip|ssn|iban|passport|salary|gender|post_?code|postal|zip|lat|lng|lon|latitude|longitude|(vat|tax|card|account|national|insurance)_?(id|no|number)|last_?4)($|_)',
  '(^|_)(geburts\\w*|geboren|geboorte\\w*|naissance|nacimiento|nasc(ita|imento)|urodzenia|telefo{1,2}n\\w*|handy(nummer)?|cel{1,2}ulare?|movil|plz|postleitzahl)($|_)',
];

/** A count or a flag, as `email_count` and `hide_on_mobile` are. */
export const COUNT_OR_FLAG_WORDS = '^(has|is|total|num|hide|show|send)_|_(count|total|sent|enabled|verified)$|mail_id$';

/** Values that are a person's name, so that each of their words identifies the person. */
export const PERSON_NAMES = '.*name|(.*[_ -])?(login|author|sender|recipient)';

const PEOPLE =
  'customer|client|user|buyer|contact|billing|shipping|recipient|author|member|person|counterpart|guest|subscriber';

export const PII_OUTPUT_KEY_WORDS = `(^|_)(${[
  'e_?mail|(tele|cell)?phone|mobile|tel|fax|(phone|mobile|tel|fax)_?(number|no)',
  `(first|last|full|given|family|middle|display|nick|nice|sur|fore|${PEOPLE})_?name|user_login`,
  'address(_?line)?(_?\\d)?|street|post(al)?_?code|zip(_?code)?',
  'ip(v[46])?(_?addr(ess)?)?|(vat|tax)_?(number|no|id)',
].join('|')})(e?s)?$`;

/** An output key whose object is a person, so that its `name` is PII. */
export const PERSON_OUTPUT_KEY_WORDS = `(^|_)((${PEOPLE})s?|people)$`;

// Proved non-PII. A name proves nothing about a plugin's table, so these are WordPress's and WooCommerce's own codes,
// statuses, SKUs, times and amounts.

const LOOKUP_COLUMNS = '\\w+_(id|amount|revenue|qty|tax)|date_created';

export const NON_PII_COLUMNS: PatternsByTable = {
  posts:
    'id|post_(author|parent|type|status|mime_type|(date|modified)(_gmt)?)|(comment|ping)_status|menu_order|comment_count',
  comments: 'comment_(id|post_id|parent|type|approved|karma|date(_gmt)?)|user_id',
  users: 'id|user_(registered|status)',
  options: 'option_id|autoload',
  postmeta: 'meta_id|post_id',
  usermeta: 'umeta_id|user_id',
  termmeta: 'meta_id|term_id',
  commentmeta: 'meta_id|comment_id',
  terms: 'term_(id|group)',
  term_taxonomy: 'taxonomy|parent|count|term_(taxonomy_)?id',
  term_relationships: '.+',
  blogs: '.+',
  wc_orders:
    'id|status|currency|type|payment_method(_title)?|date_\\w+_gmt|(tax|total)_amount|(customer|parent_order)_id',
  wc_orders_meta: 'id|order_id',
  wc_order_addresses: 'id|order_id|address_type|country',
  wc_order_operational_data:
    'id|order_id|created_via|woocommerce_version|prices_include_tax|date_\\w+_gmt|\\w+_amount|\\w+_(sent|reduced|counted|granted)',
  wc_order_fulfillments: '(fulfillment|entity)_id|entity_type|status|is_fulfilled|date_\\w+',
  woocommerce_order_items: 'order_item_(id|type)|order_id',
  woocommerce_order_itemmeta: 'meta_id|order_item_id',
  wc_order_stats: '.+',
  wc_order_product_lookup: LOOKUP_COLUMNS,
  wc_order_coupon_lookup: LOOKUP_COLUMNS,
  wc_order_tax_lookup: LOOKUP_COLUMNS,
  wc_customer_lookup: '(customer|user)_id|country|date_\\w+',
  wc_product_meta_lookup:
    'product_id|sku|global_unique_id|virtual|downloadable|(min|max)_price|onsale|stock_\\w+|rating_count|average_rating|total_sales|tax_(status|class)',
  wc_product_attributes_lookup: '.+',
  wc_tax_rate_classes: '.+',
  woocommerce_tax_rates: '.+',
  woocommerce_tax_rate_locations: '.+',
  woocommerce_attribute_taxonomies: '.+',
  woocommerce_shipping_zones: '.+',
  woocommerce_shipping_zone_methods: '.+',
  woocommerce_shipping_zone_locations: '.+',
  woocommerce_payment_tokens: '(token|gateway|user)_id|type|is_default',
  wc_webhooks: '(webhook|user)_id|status|topic|date_\\w+|failure_count',
  actionscheduler_actions: '(action|group|claim)_id|hook|status|priority|attempts|\\w+_(gmt|local)',
  actionscheduler_groups: '.+',
};

const ORDER_KEYS = [
  '_(order_(total|tax|shipping(_tax)?|currency|version|number|stock_reduced)|cart_discount(_tax)?|refund_amount|refunded_by)',
  '_(payment_method(_title)?|created_via|customer_user|prices_include_tax|date_(paid|completed)|(paid|completed)_date)',
  '_(billing|shipping)_country|_billing_(period|interval)|_schedule_\\w+|_wc_order_attribution_(source_type|device_type)|is_vat_exempt',
].join('|');

/** The meta and option keys whose values are proved non-PII. */
export const NON_PII_KEYS: PatternsByTable = {
  postmeta: [
    '_(sku|global_unique_id|(regular_|sale_)?price|sale_price_dates_(from|to)|stock(_status)?|manage_stock|low_stock_amount|backorders)',
    '_(weight|length|width|height|tax_(class|status)|virtual|downloadable|sold_individually|download_(limit|expiry))',
    '_(thumbnail_id|product_(image_gallery|version)|(upsell|crosssell)_ids|children|wc_(average_rating|(rating|review)_count))|total_sales',
    'discount_type|coupon_amount|usage_(count|limit(_per_user)?)|date_expires|free_shipping|individual_use|(minimum|maximum)_amount',
    '_(wp_page_template|edit_last|wp_trash_meta_(status|time)|menu_item_(type|object(_id)?))',
    // An event's ticket price, in The Events Calendar. By its name it would be a cost.
    '_EventCost',
    ORDER_KEYS,
  ].join('|'),
  wc_orders_meta: ORDER_KEYS,
  // `cost` is what a shipping line charged.
  woocommerce_order_itemmeta:
    '_((product|variation|refunded_item)_id|qty|line_(sub)?total|line_(subtotal_)?tax(_data)?|tax_(class|status)|fee_amount)|(method|instance|rate)_id|cost|total_tax|taxes|(shipping_)?tax_amount|rate_percent|discount_amount(_tax)?',
  usermeta:
    '\\w*_(capabilities|user_level)|locale|(billing|shipping)_country|paying_customer|wc_last_active|last_update',
  termmeta: 'order|display_type|thumbnail_id|product_count_\\w+',
  commentmeta: 'rating|verified|is_customer_note',
  options: [
    'blog(name|description|_charset|_public)|siteurl|home|timezone_string|gmt_offset|(date|time)_format|start_of_week|WPLANG',
    'template|stylesheet|active_plugins|(initial_)?db_version|permalink_structure|posts_per_page|default_role|users_can_register',
    'show_on_front|page_(on_front|for_posts)|default_(category|comment_status|product_cat)|flavor_core_ai_mcp_enabled',
    'woocommerce_((db_)?version|currency(_pos)?|default_country|(weight|dimension)_unit|price_\\w+|calc_taxes|prices_include_tax)',
    'woocommerce_(manage_stock|notify_(low|no)_stock_amount|tax_\\w+|enable_\\w+|\\w+_(enabled|page_id)|date_type|\\w+_order_statuses)',
  ].join('|'),
};

/** The post types whose titles and text the built-in tools let any caller search. */
export const SEARCHABLE_POST_TYPES = ['post', 'page', 'product', 'product_variation'];

export const SEARCHABLE_COLUMNS: PatternsByTable = { posts: 'post_(title|name|content|excerpt)', terms: 'name|slug' };
