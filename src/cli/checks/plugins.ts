import { isActive, PLUGINS } from '../../woocommerce/plugins.js';
import { UNSUPPORTED_PLUGINS } from '../../woocommerce/plugins/unsupported.js';
import type { Site } from '../../wordpress/site.js';
import { ok, warning, type Finding } from './finding.js';

export function checkPlugins(site: Site): Finding[] {
  const known = PLUGINS.filter((plugin) => isActive(site, plugin));
  const others = UNSUPPORTED_PLUGINS.filter((plugin) => isActive(site, plugin));
  return [
    ...known.map(({ name, effect }) => ok('plugins', `${name} is allowed for. ${effect}`)),
    ...others.map(({ name, folders, effect }) =>
      warning(
        'plugins',
        `${name} (${folders.find((folder) => site.hasPlugin(folder))}) changes figures, and is not allowed for. ${effect}`,
        "Compare a report with the plugin's own before you rely on it.",
      ),
    ),
  ];
}
