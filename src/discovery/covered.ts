// What of a site has a relation already, or is WordPress's or WooCommerce's own machinery and needs none.
import { textOf } from '../manifest/discover.js';
import { OWN_NAMESPACES, type Declaration } from '../manifest/relations/declaration.js';
import { shippedModel } from '../manifest/relations/load-model.js';
import { whyUnmet } from '../manifest/requires.js';
import { fullNameOf, type ModelScope } from '../model/model.js';
import { toWholePattern } from '../model/privacy/classifier.js';
import { lacksWooCommerce } from '../woocommerce/plugins.js';
import { ORDER_POST_TYPES } from '../woocommerce/relations.js';
import type { Site } from '../wordpress/site.js';
import { commentedOutIn } from './draft.js';

const anyOf = (...patterns: string[]): RegExp => new RegExp(toWholePattern(patterns), 'i');

export const INTERNAL_POST_TYPES = anyOf(
  'revision|nav_menu_item|custom_css|customize_changeset|oembed_cache|user_request|scheduled-action|acf-.+',
  'wp_(block|template(_part)?|global_styles|navigation|font_(family|face)|sync_storage)',
  ...ORDER_POST_TYPES,
);

export const INTERNAL_TABLES = anyOf(
  '(post|user|term|comment)(s|meta)|options|links|term_(taxonomy|relationships)|actionscheduler_(actions|claims|groups|logs)',
  'wc_orders(_meta)?|wc_order_(addresses|operational_data|stats)|wc_\\w+_lookup|woocommerce_order_item(s|meta)',
  'woocommerce_(api_keys|sessions|payment_token(s|meta))|wc_(webhooks|rate_limits)',
);

const OF_POSTS = '_edit_(last|lock)|_wp_.+|_thumbnail_id|_encloseme|_pingme|_oembed_.+|_acf_changed|footnotes';
const ADDRESS =
  '(billing|shipping)_((first|last)_name|company|address_(1|2|index)|city|state|postcode|country|email|phone)';

/** The meta keys that our relations read, or that WordPress and WooCommerce keep for themselves. */
export const INTERNAL_KEYS = {
  posts: anyOf(OF_POSTS, '_yoast_wpseo_.+|rank_math_.+'),
  products: anyOf(
    OF_POSTS,
    '_(regular_|sale_)?price|_sale_price_dates_(from|to)|_sku|_(manage_)?stock(_status|_at_\\d+)?|_low_stock_amount|_backorders',
    '_tax_(status|class)|_virtual|_downloadable|_download_(limit|expiry)|_sold_individually|total_sales|attribute_.+|_children',
    '_product_(attributes|version|image_gallery)|_default_attributes|_variation_description|_cogs_.+',
    '_wc_(average_rating|rating_count|review_count)',
  ),
  orders: anyOf(
    OF_POSTS,
    `_${ADDRESS}|_order_(total|tax|shipping(_tax)?|currency|version|key|number|stock_reduced)|_cart_(discount(_tax)?|hash)`,
    '_customer_(user|ip_address|user_agent)|_payment_method(_title)?|_transaction_id|_created_via|_prices_include_tax',
    '_date_(paid|completed)|_(paid|completed)_date|_recorded_.+|_download_permissions_granted|_new_order_email_sent',
    '_wc_order_attribution_.+|_wcpdf_invoice_.+|_subscription_renewal|_cogs_.+|_debug_log_source.*',
  ),
  users: anyOf(
    `${ADDRESS}|(first|last)_name|nickname|rich_editing|syntax_highlighting|comment_shortcuts|admin_color|use_ssl|locale`,
    'show_(admin_bar_front|welcome_panel)|infinite_scrolling|dismissed_.+|default_password_nag|primary_blog|source_domain',
    '(closedpostboxes|metaboxhidden|meta-box-order|screen_layout)_.+|manage.+columnshidden|.+_per_page|community-events-location',
    'last_update|paying_customer|_woocommerce_.+|wc_(order_count|money_spent|last_order)_.+',
  ),
};

export interface Covered {
  /** For each post type that has a relation, its name. */
  readonly postTypes: ReadonlyMap<string, string>;
  /** In lower case. */
  readonly tables: ReadonlySet<string>;
  /** The meta keys that are columns of a relation, or are commented out in its file. In lower case. */
  keysOf(relation: string): string[];
}

const SHOP_POST_TYPES = { product: 'shop.products', product_variation: 'shop.products', shop_coupon: 'shop.coupons' };

export async function findCovered({ site, model }: ModelScope, own: readonly Declaration[]): Promise<Covered> {
  const on = [...(await shippedModel()).accepted, ...own].filter(({ name }) => {
    const relation = model.relations.get(name);
    return relation && !relation.whyOff(site);
  });
  const ofPostTypes = on.flatMap(({ name, keys }) => (keys.post_type ? [[keys.post_type, name] as const] : []));
  const tablesIn = (text = ''): string[] => Array.from(text.matchAll(/\{\{([\w$-]+)\}\}/g), ([, name = '']) => name);
  return {
    postTypes: new Map([
      ...ofPostTypes.toReversed(),
      ...Object.entries({ post: 'site.posts', page: 'site.posts', ...(!lacksWooCommerce(site) && SHOP_POST_TYPES) }),
    ]),
    tables: new Set(
      on
        .flatMap((one) => [one.keys.table ?? [], tablesIn(own.includes(one) ? one.keys.sql : JSON.stringify(one.keys))])
        .flat()
        .map((name) => name.toLowerCase()),
    ),
    keysOf: (relation) =>
      [
        ...on.flatMap(({ name, keys }) => (name === relation ? Object.values(keys.columns ?? {}) : [])),
        ...own.flatMap(({ name, file }) => (name === relation ? commentedOutIn(textOf(file) ?? '') : [])),
        ...Object.entries(model.fields).flatMap(([name, one]) =>
          fullNameOf(name) === relation ? Object.values(one) : [],
        ),
      ].flatMap((column) => column?.meta?.toLowerCase() ?? []),
  };
}

/** Why each relation of a pack is off although its plugin is active, as where an older version has other tables. */
export async function packsAmiss(site: Site): Promise<string[]> {
  const { model, accepted } = await shippedModel();
  return accepted.flatMap(({ name, keys: { requires }, isExtension }) => {
    const isMeant = !isExtension && requires !== undefined && !whyUnmet(requires, site, model);
    const reason = isMeant && model.relations.get(name)?.whyOff(site);
    return reason ? `Off: ${name}. ${reason}` : [];
  });
}

/** The namespaces of the packs that have a relation on. */
export async function packsOn(site: Site): Promise<string[]> {
  const { relations } = (await shippedModel()).model;
  const namespaces = [...relations.values()].flatMap(({ name, whyOff }) => (whyOff(site) ? [] : name.split('.', 1)));
  return [...new Set(namespaces)].filter((name) => !OWN_NAMESPACES.includes(name)).toSorted();
}
