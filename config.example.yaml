# yaml-language-server: $schema=./schemas/config.schema.json
# Every key, with its default. Keys that are commented out have none. Relative paths start at this file.
# ${VAR} and ${VAR:-default} are expanded inside values.

database:
  url: mysql://reader:secret@127.0.0.1:3306/shop # the connection; no default
  # wp_config: /var/www/html/wp-config.php       # read the connection and prefix there; with url too, url is the connection
  # wp_cli: true                                 # with ssh, ask the far WP-CLI for what wp-config.php does not hold
  # ssh:                                         # through the system's ssh; wp_config, the address and the socket are then the far machine's
  #   host: shop.example                         # or an alias of ~/.ssh/config
  #   user: deploy                               # default for this and the next three: what ssh would take
  #   port: 22
  #   key_file: ~/.ssh/id_ed25519                # a private key with no passphrase
  #   known_hosts: ./known_hosts                 # the file that has the key of the host
  # password: ${DB_PASSWORD}                     # in place of the one in url, with no percent-encoding
  # password_file: /run/secrets/db               # the same from a file, which is read again for each new connection
  # socket: /run/mysqld/mysqld.sock              # in place of the host and port
  table_prefix: wp_                              # the base prefix; with wp_config, the default is the site's
  blog_id: 1                                     # which site of a multisite network
  # multisite: false                             # default: what wp_config says, else whether the network tables exist
  # users_table: shared_users                    # default: CUSTOM_USER_TABLE of wp_config, else the usual table
  # usermeta_table: shared_usermeta              # default: CUSTOM_USER_META_TABLE of wp_config, else the usual table
  # home: https://staging.example                # default: WP_HOME of wp_config, else the stored address
  # siteurl: https://staging.example             # where wp-admin is; default: WP_SITEURL of wp_config, else the stored address
  # super_admins: [maria]                        # default: $super_admins of wp_config, else the stored list
  charset: utf8mb4                               # latin1 for an old site that keeps UTF-8 bytes in latin1 tables
  pool_size: 5                                   # the most connections; one is kept for sign-in and KILL
  # tls:                                         # encrypt the connection; {} trusts the usual authorities
  #   ca: ./ca.pem                               # the authority that signed the server's certificate
  #   verify: true                               # check the certificate and its host name
  # server_public_key: ./mysql-public.pem        # MySQL's RSA key, for signing in without TLS
  # allow_public_key_retrieval: false            # ask MySQL for that key; default: only on loopback

ai_access: site # site follows the option flavor_core_ai_mcp_enabled; true is on unless that option is off; false is off

# license:                     # serve abilities only while a licence holds
#   option: my_licence         # the WordPress option with status, and optionally expires and tier
#   tiers: { basic: ["acme/*"] } # tier to slug patterns; without it every tier has all

abilities:
  dirs: [./abilities.d] # your folders; one that is named here and missing gets a warning
  builtin: true         # load the built-in abilities
  allow: ["*"]          # slug patterns that may be served; * matches any run of characters, and "!pattern" excludes
  capabilities: {}      # slug pattern to capability, in place of the manifest's; the longest pattern wins
  plugin: woocommerce   # the plugin that manifests under plugin/ need
  theme: flavor-starter # the theme that manifests under theme/ need
  watch: events         # events (backed by polling), poll, or off
  poll_ms: 1000         # how often the folders are polled

# fields:        # meta values to add as columns to the relations, and to order-get and products-query
#   orders:
#     delivery_slot: { meta: _delivery_slot, personal: false } # personal unless it says otherwise
#   products:
#     shelf_life: { meta: _shelf_life, type: integer, personal: false } # string, integer, number or money

server:
  host: 127.0.0.1            # the address to listen on
  port: 8787                 # 0 takes a free one
  capability: manage_options # what every caller needs
  # public_url: https://shop.example # the origin that clients use; OAuth needs it
  allowed_hosts: []          # more names to accept in Host and Origin, or whole origins of clients in a browser
  trust_proxy: 0             # how many proxies stand in front, each adding to X-Forwarded-For

console:
  capability: manage_options # what /console needs

oauth:
  enabled: false             # for clients that cannot send a Basic header
  client_documents: true                         # fetch a client's own description; switch off where the server cannot reach the internet
  access_token_seconds: 3600 # how long an access token lives
  refresh_token_days: 30     # how long an unused grant lives
  refresh_grace_seconds: 30  # how long a used refresh token still works for its client; under 60
  registrations_per_hour: 20 # client registrations from one address
  max_clients: 1000          # registered clients that nobody has approved yet

limits:
  per_minute: 30               # calls for each user and ability in a UTC minute
  per_day: 1000                # and in a UTC day
  timeout_ms: 10000            # the time for a whole call
  max_result_bytes: 262144     # the largest result, as JSON
  failed_logins_per_minute: 20 # wrong passwords from one address
  max_open_calls: 256          # calls that run or wait for a connection at one time
  max_open_streams: 100        # notification streams at one time

audit:
  max_file_bytes: 52428800 # audit.jsonl is rotated at this size, and each UTC day
  keep_days: 90            # how long rotated files are kept
  stdout: false            # also write the log to stdout, except under --stdio

# metrics:          # serve /metrics for Prometheus, with no sign-in
#   port: 9464
#   host: 127.0.0.1 # the default

# shops:                # several shops, each at /shops/NAME/wp-json/flavor/mcp; the keys above are their defaults
#   lindenhof:          # a shop may set database, ai_access, license, abilities, fields, limits and server.capability
#     database: { url: "mysql://reader:${LINDENHOF_DB}@db1.internal/shop" }
#     sign_in: { user: agency, password: "${LINDENHOF_APP_PASSWORD}" } # whom the hub calls as, with an Application Password
# hub:                  # serve the hub over HTTP, at /wp-json/flavor/mcp
#   shop: lindenhof     # where its users sign in; whoever administers that site can reach every shop
#   users: [maria]      # the logins there that may use it

state_dir: ./.flavor-mcp # the log, counts, grants and the secret behind customer_key
# redis_url: redis://127.0.0.1:6379 # share counts and grants between replicas
