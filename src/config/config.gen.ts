// Written by "npm run generate" from schemas/config.schema.json. Do not edit.

/** The contents of config.yaml. */
export interface ConfigFile {
  /**
   * How to reach the WordPress database.
   *
   * @default {}
   */
  database: {
    /** The connection, as mysql://user:password@host:3306/database. */
    url?: string;
    /** A wp-config.php to read the connection and prefix from. With url too, url is the connection. */
    wp_config?: string;
    /** With ssh, asks the far WP-CLI for the connection and prefix at each start. It is for hosts whose wp-config.php holds no credentials. */
    wp_cli?: boolean;
    /** Reaches the database through the system's ssh. wp_config, and the address or socket, are then the far machine's. */
    ssh?: {
      /** A host name, an address or an alias of ~/.ssh/config, in letters, digits and . _ : - with no - first. */
      host?: string;
      /** The account there, in letters, digits and . _ @ + - with no - first. Default: what ssh would take. */
      user?: string;
      /** Default: what ssh would take. */
      port?: number;
      /** A private key with no passphrase. Default: the agent, and what ssh would take. */
      key_file?: string;
      /** The file that has the key of the host. Default: what ssh would take. */
      known_hosts?: string;
    };
    /** The password, in place of the one in url. It needs no percent-encoding. */
    password?: string;
    /** A file that holds the password. It is read again for each new connection. */
    password_file?: string;
    /** A Unix socket, in place of the host and port. */
    socket?: string;
    /** The base prefix, in letters, digits and _. Default: that of wp_config, else wp_. */
    table_prefix?: string;
    /**
     * Which site of a multisite network.
     *
     * @default 1
     */
    blog_id: number;
    /** Whether this is a network. Default: what wp_config says, else whether the network tables exist. */
    multisite?: boolean;
    /** The whole name of the users table. Default: CUSTOM_USER_TABLE of wp_config, else the usual one. */
    users_table?: string;
    /** The whole name of the usermeta table. Default: CUSTOM_USER_META_TABLE of wp_config, else the usual one. */
    usermeta_table?: string;
    /** The address of the site, from http:// or https://. Default: WP_HOME of wp_config, else the stored one. */
    home?: string;
    /** The address of WordPress, from http:// or https://. Default: WP_SITEURL of wp_config, else the stored one. */
    siteurl?: string;
    /** The logins of a network's super admins. Default: $super_admins of wp_config, else the stored list. */
    super_admins?: string[];
    /** latin1 for an old site that keeps UTF-8 bytes in latin1 tables. Default: that of wp_config, else utf8mb4. */
    charset?: 'utf8mb4' | 'latin1';
    /**
     * The most connections held, if the host allows them. One of them is kept for sign-in and KILL.
     *
     * @default 5
     */
    pool_size: number;
    /** Encrypts the connection. {} trusts the usual authorities. */
    tls?: {
      /** A PEM file of the authority that signed the certificate of the server. */
      ca?: string;
      /**
       * Whether the certificate and its host name are checked.
       *
       * @default true
       */
      verify: boolean;
    };
    /** A PEM file of the RSA key of a MySQL server, for signing in without TLS. */
    server_public_key?: string;
    /** Whether MySQL may be asked for that key. Default: only on loopback. */
    allow_public_key_retrieval?: boolean;
  };
  /**
   * site follows the option flavor_core_ai_mcp_enabled; true is on unless that option is off; false is off.
   *
   * @default "site"
   */
  ai_access: 'site' | true | false;
  /** Serves abilities only while a licence holds. */
  license?: {
    /** The WordPress option that holds status, and optionally expires and tier. */
    option: string;
    /** Tier to slug patterns. Without it every tier has all abilities. */
    tiers?: {
      [k: string]: string[];
    };
  };
  /**
   * Which abilities are served.
   *
   * @default {}
   */
  abilities: {
    /** Your folders. Default: ./abilities.d, which need not exist. */
    dirs?: string[];
    /**
     * Whether the built-in abilities load.
     *
     * @default true
     */
    builtin: boolean;
    /**
     * Slug patterns that may be served. * matches any run of characters, and "!pattern", in quotes, excludes.
     *
     * Items: Write a pattern that starts with * or ! in quotes.
     *
     * @default ["*"]
     */
    allow: string[];
    /**
     * Slug pattern to capability, in place of that of the manifest. The longest matching pattern wins.
     *
     * @default {}
     */
    capabilities: {
      [k: string]: string;
    };
    /**
     * The plugin that manifests under plugin/ need.
     *
     * @default "woocommerce"
     */
    plugin: string;
    /**
     * The theme that manifests under theme/ need.
     *
     * @default "flavor-starter"
     */
    theme: string;
    /**
     * How saves are noticed: file events backed by polling, polling alone, or not at all.
     *
     * @default "events"
     */
    watch: 'events' | 'poll' | 'off';
    /**
     * How often the folders are polled.
     *
     * @default 1000
     */
    poll_ms: number;
  };
  /** Meta values to add as columns, by relation and then by the column's name. */
  fields?: {
    orders?: Fields;
    products?: Fields;
  };
  /**
   * The HTTP endpoint.
   *
   * @default {}
   */
  server: {
    /**
     * The address to listen on.
     *
     * @default "127.0.0.1"
     */
    host: string;
    /**
     * The port to listen on. 0 takes a free one.
     *
     * @default 8787
     */
    port: number;
    /**
     * The capability that every caller needs.
     *
     * @default "manage_options"
     */
    capability: string;
    /** The origin that clients use, such as https://shop.example. OAuth needs it. */
    public_url?: string;
    /**
     * More names to accept in Host and Origin, beside loopback, host and public_url. A whole origin, such as https://app.example, is accepted only in Origin.
     *
     * @default []
     */
    allowed_hosts: string[];
    /**
     * How many proxies stand in front, each adding to X-Forwarded-For.
     *
     * @default 0
     */
    trust_proxy: number;
  };
  /**
   * The page at /console.
   *
   * @default {}
   */
  console: {
    /**
     * The capability that the console needs.
     *
     * @default "manage_options"
     */
    capability: string;
  };
  /**
   * OAuth 2.1, for clients that cannot send a Basic header.
   *
   * @default {}
   */
  oauth: {
    /**
     * Whether OAuth is offered.
     *
     * @default false
     */
    enabled: boolean;
    /**
     * Whether a client may describe itself at an HTTPS address, which this server then fetches. Switch it off where the server cannot reach the internet, and clients register instead.
     *
     * @default true
     */
    client_documents: boolean;
    /**
     * How long an access token lives.
     *
     * @default 3600
     */
    access_token_seconds: number;
    /**
     * How long an unused grant lives.
     *
     * @default 30
     */
    refresh_token_days: number;
    /**
     * How long a used refresh token still works for its client. Using it later ends the grant.
     *
     * @default 30
     */
    refresh_grace_seconds: number;
    /**
     * Client registrations from one address.
     *
     * @default 20
     */
    registrations_per_hour: number;
    /**
     * The most registered clients that nobody has approved yet.
     *
     * @default 1000
     */
    max_clients: number;
  };
  /**
   * Limits on callers.
   *
   * @default {}
   */
  limits: {
    /**
     * Calls for each user and ability in a UTC minute.
     *
     * @default 30
     */
    per_minute: number;
    /**
     * Calls for each user and ability in a UTC day.
     *
     * @default 1000
     */
    per_day: number;
    /**
     * The time for a whole call.
     *
     * @default 10000
     */
    timeout_ms: number;
    /**
     * The largest result, as JSON.
     *
     * @default 262144
     */
    max_result_bytes: number;
    /**
     * Wrong passwords from one address.
     *
     * @default 20
     */
    failed_logins_per_minute: number;
    /**
     * Calls that run or wait for a connection at one time.
     *
     * @default 256
     */
    max_open_calls: number;
    /**
     * Notification streams open at one time.
     *
     * @default 100
     */
    max_open_streams: number;
  };
  /**
   * The log under state_dir.
   *
   * @default {}
   */
  audit: {
    /**
     * The size at which audit.jsonl is rotated.
     *
     * @default 52428800
     */
    max_file_bytes: number;
    /**
     * How long rotated files are kept.
     *
     * @default 90
     */
    keep_days: number;
    /**
     * Whether a server also writes the log to stdout. It never does under --stdio.
     *
     * @default false
     */
    stdout: boolean;
  };
  /** Serves /metrics for Prometheus, with no sign-in. */
  metrics?: {
    /** The port to listen on. 0 takes a free one. */
    port: number;
    /**
     * The address to listen on.
     *
     * @default "127.0.0.1"
     */
    host: string;
  };
  /** Serves the hub over HTTP. Whoever administers its shop can reach every shop. */
  hub?: {
    /** The shop where hub users sign in. It must be your own site. */
    shop: string;
    /** The logins there that may use the hub. */
    users: string[];
  };
  /**
   * Where the log, counts and grants are kept.
   *
   * @default "./.flavor-mcp"
   */
  state_dir: string;
  /** Shares counts and grants between replicas, as redis://host:6379. */
  redis_url?: string;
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
