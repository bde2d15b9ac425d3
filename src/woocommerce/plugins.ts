import type { Scope } from '../model/scope.js';
import type { Site } from '../wordpress/site.js';
import { sql, type Sql } from '../wordpress/sql.js';
import { dokan } from './plugins/dokan.js';
import { NUMBERING_PLUGINS } from './plugins/order-numbers.js';
import type { Plugin } from './plugins/plugin.js';
import { subscriptions } from './plugins/subscriptions.js';
import { wpml } from './plugins/wpml.js';

/** The plugins that we allow for. */
export const PLUGINS: readonly Plugin[] = [dokan, wpml, subscriptions, ...NUMBERING_PLUGINS];

export const isActive = (site: Site, { folders, trace }: Plugin): boolean =>
  folders.some((folder) => site.hasPlugin(folder)) || (trace !== undefined && site.options.has(trace));

export const lacksWooCommerce = (site: Site): string | undefined =>
  site.hasPlugin('woocommerce') ? undefined : 'The plugin woocommerce is not active.';

/** They arrive with the site. */
export const PLUGIN_OPTIONS = PLUGINS.flatMap(({ numberFormat: format, trace = [] }) =>
  format
    ? [
        ...[format.enabled, format.formatsIds, format.ignoresKey].flatMap((one) => one?.[0] ?? []),
        format.prefix,
        format.datePrefix,
        format.width,
        format.suffix,
        format.dateSuffix,
      ]
    : trace,
);

/** The product or variation that this one's sales belong to. */
export const originalOf = (scope: Scope, id: Sql): Sql =>
  PLUGINS.reduce((own, plugin) => plugin.originalOf?.(scope, own) ?? own, id);

/** The same for a term's `term_taxonomy_id`. Undefined on a shop that has one language. */
export const originalTermOf = (scope: Scope, taxonomy: string, id: Sql): Sql | undefined =>
  PLUGINS.flatMap((plugin) => plugin.originalTermOf?.(scope, taxonomy, id) ?? [])[0];

/** The id, and those of its translations. */
export async function inEveryLanguage(scope: Scope, id: number): Promise<number[]> {
  const selects = PLUGINS.flatMap((plugin) => plugin.translationsOf?.(scope, id) ?? []);
  const found = await Promise.all(
    selects.map((select) =>
      scope.rows<{ id: number }>(sql`SELECT ID AS id FROM ${scope.table('posts')} WHERE ID IN (${select})`),
    ),
  );
  return [...new Set([id, ...found.flat().map((row) => row.id)])];
}
