// The `requires` of a manifest or a relation, held against one site.
import { fullNameOf, type Model } from '../model/model.js';
import { whyTableIsMissing } from '../query/missing.js';
import { orderStorageOf } from '../woocommerce/settings.js';
import type { Site } from '../wordpress/site.js';
import type { ManifestFile } from './manifest.gen.js';

/** Why the site does not meet them, or undefined if it does. */
export function whyUnmet(
  requires: ManifestFile['requires'] = {},
  site: Site,
  { relations }: Model,
): string | undefined {
  const plugin = requires.plugins?.find((name) => !site.hasPlugin(name));
  if (plugin) return `The plugin ${plugin} is not active.`;
  const ofRelation = requires.relations
    ?.map(fullNameOf)
    .map((name) => (relations.has(name) ? relations.get(name)?.whyOff(site) : `There is no relation ${name}.`))
    .find(Boolean);
  if (ofRelation) return ofRelation;
  if (requires.theme && !site.themes.includes(requires.theme)) return `The theme ${requires.theme} is not active.`;
  if (requires.any_plugin?.every((name) => !site.hasPlugin(name)))
    return `None of these plugins is active: ${requires.any_plugin.join(', ')}.`;
  const ofTable = requires.tables?.map((name) => whyTableIsMissing(site, name)).find(Boolean);
  if (ofTable) return ofTable;
  const storage = orderStorageOf(site);
  return (requires.order_storage ?? storage) === storage
    ? undefined
    : `It needs the order storage ${requires.order_storage}, and the site uses ${storage}.`;
}
