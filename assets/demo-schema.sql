-- The tables of the demo shop. Those of WordPress and WooCommerce have the same columns and indexes as a real shop's.
-- FluentCRM's have only the columns that are read.

CREATE TABLE wp_users (
  ID BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  user_login VARCHAR(60) NOT NULL DEFAULT '',
  user_pass VARCHAR(255) NOT NULL DEFAULT '',
  user_nicename VARCHAR(50) NOT NULL DEFAULT '',
  user_email VARCHAR(100) NOT NULL DEFAULT '',
  user_url VARCHAR(100) NOT NULL DEFAULT '',
  user_registered DATETIME NOT NULL DEFAULT '0000-00-00 00:00:00',
  user_activation_key VARCHAR(255) NOT NULL DEFAULT '',
  user_status INT NOT NULL DEFAULT 0,
  display_name VARCHAR(250) NOT NULL DEFAULT '',
  PRIMARY KEY (ID),
  KEY user_email (user_email),
  KEY user_login_key (user_login),
  KEY user_nicename (user_nicename)
);

CREATE TABLE wp_usermeta (
  umeta_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  user_id BIGINT UNSIGNED NOT NULL DEFAULT 0,
  meta_key VARCHAR(255),
  meta_value LONGTEXT,
  PRIMARY KEY (umeta_id),
  KEY meta_key (meta_key(191)),
  KEY user_id (user_id)
);

CREATE TABLE wp_options (
  option_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  option_name VARCHAR(191) NOT NULL DEFAULT '',
  option_value LONGTEXT NOT NULL,
  autoload VARCHAR(20) NOT NULL DEFAULT 'yes',
  PRIMARY KEY (option_id),
  KEY autoload (autoload),
  UNIQUE KEY option_name (option_name)
);

CREATE TABLE wp_posts (
  ID BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  post_author BIGINT UNSIGNED NOT NULL DEFAULT 0,
  post_date DATETIME NOT NULL DEFAULT '0000-00-00 00:00:00',
  post_date_gmt DATETIME NOT NULL DEFAULT '0000-00-00 00:00:00',
  post_content LONGTEXT NOT NULL,
  post_title TEXT NOT NULL,
  post_excerpt TEXT NOT NULL,
  post_status VARCHAR(20) NOT NULL DEFAULT 'publish',
  comment_status VARCHAR(20) NOT NULL DEFAULT 'open',
  ping_status VARCHAR(20) NOT NULL DEFAULT 'open',
  post_password VARCHAR(255) NOT NULL DEFAULT '',
  post_name VARCHAR(200) NOT NULL DEFAULT '',
  to_ping TEXT NOT NULL,
  pinged TEXT NOT NULL,
  post_modified DATETIME NOT NULL DEFAULT '0000-00-00 00:00:00',
  post_modified_gmt DATETIME NOT NULL DEFAULT '0000-00-00 00:00:00',
  post_content_filtered LONGTEXT NOT NULL,
  post_parent BIGINT UNSIGNED NOT NULL DEFAULT 0,
  guid VARCHAR(255) NOT NULL DEFAULT '',
  menu_order INT NOT NULL DEFAULT 0,
  post_type VARCHAR(20) NOT NULL DEFAULT 'post',
  post_mime_type VARCHAR(100) NOT NULL DEFAULT '',
  comment_count BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (ID),
  KEY post_author (post_author),
  KEY post_name (post_name(191)),
  KEY post_parent (post_parent),
  KEY type_status_author (post_type, post_status, post_author),
  KEY type_status_date (post_type, post_status, post_date, ID)
);

CREATE TABLE wp_postmeta (
  meta_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  post_id BIGINT UNSIGNED NOT NULL DEFAULT 0,
  meta_key VARCHAR(255),
  meta_value LONGTEXT,
  PRIMARY KEY (meta_id),
  KEY meta_key (meta_key(191)),
  KEY post_id (post_id)
);

CREATE TABLE wp_terms (
  term_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  name VARCHAR(200) NOT NULL DEFAULT '',
  slug VARCHAR(200) NOT NULL DEFAULT '',
  term_group BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (term_id),
  KEY name (name(191)),
  KEY slug (slug(191))
);

CREATE TABLE wp_term_taxonomy (
  term_taxonomy_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  term_id BIGINT UNSIGNED NOT NULL DEFAULT 0,
  taxonomy VARCHAR(32) NOT NULL DEFAULT '',
  description LONGTEXT NOT NULL,
  parent BIGINT UNSIGNED NOT NULL DEFAULT 0,
  count BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (term_taxonomy_id),
  KEY taxonomy (taxonomy),
  UNIQUE KEY term_id_taxonomy (term_id, taxonomy)
);

CREATE TABLE wp_term_relationships (
  object_id BIGINT UNSIGNED NOT NULL DEFAULT 0,
  term_taxonomy_id BIGINT UNSIGNED NOT NULL DEFAULT 0,
  term_order INT NOT NULL DEFAULT 0,
  PRIMARY KEY (object_id, term_taxonomy_id),
  KEY term_taxonomy_id (term_taxonomy_id)
);

CREATE TABLE wp_termmeta (
  meta_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  term_id BIGINT UNSIGNED NOT NULL DEFAULT 0,
  meta_key VARCHAR(255),
  meta_value LONGTEXT,
  PRIMARY KEY (meta_id),
  KEY meta_key (meta_key(191)),
  KEY term_id (term_id)
);

CREATE TABLE wp_comments (
  comment_ID BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  comment_post_ID BIGINT UNSIGNED NOT NULL DEFAULT 0,
  comment_author TINYTEXT NOT NULL,
  comment_author_email VARCHAR(100) NOT NULL DEFAULT '',
  comment_author_url VARCHAR(200) NOT NULL DEFAULT '',
  comment_author_IP VARCHAR(100) NOT NULL DEFAULT '',
  comment_date DATETIME NOT NULL DEFAULT '0000-00-00 00:00:00',
  comment_date_gmt DATETIME NOT NULL DEFAULT '0000-00-00 00:00:00',
  comment_content TEXT NOT NULL,
  comment_karma INT NOT NULL DEFAULT 0,
  comment_approved VARCHAR(20) NOT NULL DEFAULT '1',
  comment_agent VARCHAR(255) NOT NULL DEFAULT '',
  comment_type VARCHAR(20) NOT NULL DEFAULT 'comment',
  comment_parent BIGINT UNSIGNED NOT NULL DEFAULT 0,
  user_id BIGINT UNSIGNED NOT NULL DEFAULT 0,
  PRIMARY KEY (comment_ID),
  KEY comment_approved_date_gmt (comment_approved, comment_date_gmt),
  KEY comment_author_email (comment_author_email(10)),
  KEY comment_date_gmt (comment_date_gmt),
  KEY comment_parent (comment_parent),
  KEY comment_post_ID (comment_post_ID),
  KEY woo_idx_comment_approved_type (comment_approved, comment_type, comment_post_ID),
  KEY woo_idx_comment_date_type (comment_date_gmt, comment_type, comment_approved, comment_post_ID),
  KEY woo_idx_comment_type (comment_type)
);

CREATE TABLE wp_commentmeta (
  meta_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  comment_id BIGINT UNSIGNED NOT NULL DEFAULT 0,
  meta_key VARCHAR(255),
  meta_value LONGTEXT,
  PRIMARY KEY (meta_id),
  KEY comment_id (comment_id),
  KEY meta_key (meta_key(191))
);

CREATE TABLE wp_wc_orders (
  id BIGINT UNSIGNED NOT NULL,
  status VARCHAR(20),
  currency VARCHAR(10),
  type VARCHAR(20),
  tax_amount DECIMAL(26,8),
  total_amount DECIMAL(26,8),
  customer_id BIGINT UNSIGNED,
  billing_email VARCHAR(320),
  date_created_gmt DATETIME,
  date_updated_gmt DATETIME,
  parent_order_id BIGINT UNSIGNED,
  payment_method VARCHAR(100),
  payment_method_title TEXT,
  transaction_id VARCHAR(100),
  ip_address VARCHAR(100),
  user_agent TEXT,
  customer_note TEXT,
  PRIMARY KEY (id),
  KEY billing_email (billing_email(191)),
  KEY customer_id_billing_email (customer_id, billing_email(171)),
  KEY customer_id_status (customer_id, status),
  KEY date_created (date_created_gmt),
  KEY date_updated (date_updated_gmt),
  KEY parent_order_id (parent_order_id),
  KEY status (status),
  KEY transaction_id (transaction_id(20)),
  KEY type_status_date (type, status, date_created_gmt)
);

CREATE TABLE wp_wc_order_addresses (
  id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  order_id BIGINT UNSIGNED NOT NULL,
  address_type VARCHAR(20),
  first_name TEXT,
  last_name TEXT,
  company TEXT,
  address_1 TEXT,
  address_2 TEXT,
  city TEXT,
  state TEXT,
  postcode TEXT,
  country TEXT,
  email VARCHAR(320),
  phone VARCHAR(100),
  PRIMARY KEY (id),
  UNIQUE KEY address_type_order_id (address_type, order_id),
  KEY email (email(191)),
  KEY order_id (order_id),
  KEY phone (phone)
);

CREATE TABLE wp_wc_order_operational_data (
  id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  order_id BIGINT UNSIGNED,
  created_via VARCHAR(100),
  woocommerce_version VARCHAR(20),
  prices_include_tax TINYINT(1),
  coupon_usages_are_counted TINYINT(1),
  download_permission_granted TINYINT(1),
  cart_hash VARCHAR(100),
  new_order_email_sent TINYINT(1),
  order_key VARCHAR(100),
  order_stock_reduced TINYINT(1),
  date_paid_gmt DATETIME,
  date_completed_gmt DATETIME,
  shipping_tax_amount DECIMAL(26,8),
  shipping_total_amount DECIMAL(26,8),
  discount_tax_amount DECIMAL(26,8),
  discount_total_amount DECIMAL(26,8),
  recorded_sales TINYINT(1),
  PRIMARY KEY (id),
  UNIQUE KEY order_id (order_id),
  KEY order_key (order_key)
);

CREATE TABLE wp_wc_orders_meta (
  id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  order_id BIGINT UNSIGNED,
  meta_key VARCHAR(255),
  meta_value TEXT,
  PRIMARY KEY (id),
  KEY meta_key_value (meta_key(50), meta_value(20)),
  KEY order_id_meta_key_meta_value (order_id, meta_key(100), meta_value(82))
);

CREATE TABLE wp_woocommerce_order_items (
  order_item_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  order_item_name TEXT NOT NULL,
  order_item_type VARCHAR(200) NOT NULL DEFAULT '',
  order_id BIGINT UNSIGNED NOT NULL,
  PRIMARY KEY (order_item_id),
  KEY order_id (order_id)
);

CREATE TABLE wp_woocommerce_order_itemmeta (
  meta_id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  order_item_id BIGINT UNSIGNED NOT NULL,
  meta_key VARCHAR(255),
  meta_value LONGTEXT,
  PRIMARY KEY (meta_id),
  KEY meta_key (meta_key(32)),
  KEY order_item_id (order_item_id)
);

CREATE TABLE wp_fc_subscribers (
  id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  user_id BIGINT UNSIGNED,
  company_id BIGINT UNSIGNED,
  first_name VARCHAR(192),
  last_name VARCHAR(192),
  email VARCHAR(190) NOT NULL,
  country VARCHAR(192),
  phone VARCHAR(50),
  status VARCHAR(50) NOT NULL DEFAULT 'subscribed',
  created_at TIMESTAMP NULL,
  PRIMARY KEY (id),
  UNIQUE KEY email (email),
  KEY status (status),
  KEY user_id (user_id)
);

CREATE TABLE wp_fc_companies (
  id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  name VARCHAR(192),
  PRIMARY KEY (id),
  KEY name (name)
);

CREATE TABLE wp_fc_subscriber_notes (
  id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  subscriber_id BIGINT UNSIGNED NOT NULL,
  status VARCHAR(50) DEFAULT 'open',
  type VARCHAR(50) DEFAULT 'note',
  title VARCHAR(192),
  description LONGTEXT,
  PRIMARY KEY (id),
  KEY type (type),
  KEY status (status),
  KEY subscriber_id (subscriber_id)
);

CREATE TABLE wp_fc_subscriber_meta (
  id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT,
  subscriber_id BIGINT UNSIGNED NOT NULL,
  object_type VARCHAR(50) DEFAULT 'option',
  `key` VARCHAR(192) NOT NULL,
  value LONGTEXT,
  PRIMARY KEY (id),
  KEY subscriber_id (subscriber_id),
  KEY object_type (object_type)
);

-- Action Scheduler
CREATE TABLE wp_actionscheduler_actions (
  action_id bigint unsigned NOT NULL AUTO_INCREMENT,
  hook varchar(191) NOT NULL,
  status varchar(20) NOT NULL,
  scheduled_date_gmt datetime DEFAULT '0000-00-00 00:00:00',
  args varchar(191),
  group_id bigint unsigned NOT NULL DEFAULT 0,
  attempts int NOT NULL DEFAULT 0,
  last_attempt_gmt datetime DEFAULT '0000-00-00 00:00:00',
  PRIMARY KEY (action_id),
  KEY status_scheduled_date_gmt (status, scheduled_date_gmt)
);

CREATE TABLE wp_actionscheduler_groups (
  group_id bigint unsigned NOT NULL AUTO_INCREMENT,
  slug varchar(255) NOT NULL,
  PRIMARY KEY (group_id)
);

CREATE TABLE wp_actionscheduler_logs (
  log_id bigint unsigned NOT NULL AUTO_INCREMENT,
  action_id bigint unsigned NOT NULL,
  message text NOT NULL,
  log_date_gmt datetime DEFAULT '0000-00-00 00:00:00',
  PRIMARY KEY (log_id),
  KEY action_id (action_id)
);
