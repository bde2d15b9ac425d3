// Versions and updates, as WordPress's last update check left them in three transients.
import { toLocalTime, toSqlTime } from '../../wordpress/calendar.js';
import { entriesOf, textOf, type PhpData } from '../../wordpress/php-serialized.js';
import { UPDATE_CHECKS, type Checkup } from './checkup.js';

export interface Installed {
  slug: string;
  active: boolean;
  version: string | null;
  /** The version that is on offer. */
  update: string | null;
}

export interface Software {
  wordpress: { version: string | null; update: string | null } | null;
  plugins: Installed[] | null;
  themes: Installed[] | null;
  checked_at: string | null;
}

type Check = ReadonlyMap<string, PhpData>;

/** WordPress checks twice a day. */
const STALE_SECONDS = 3 * 86_400;

const textIn = (data: PhpData | undefined, key: string): string | null => textOf(entriesOf(data).get(key)) || null;

const slugOf = (file: string): string => file.replace(/\/.*|\.php$/, '');

/** A check that got no answer leaves only its time. */
const isAnswered = (check: Check): boolean =>
  ['response', 'no_update', 'version_checked'].some((key) => check.has(key));

function installedIn(check: Check, active: readonly string[]): Installed[] {
  const [versions, offers, current] = ['checked', 'response', 'no_update'].map((key) => entriesOf(check.get(key))) as [
    Check,
    Check,
    Check,
  ];
  return [...new Set([...versions.keys(), ...offers.keys(), ...current.keys(), ...active])]
    .filter(Boolean)
    .toSorted()
    .map((file) => ({
      slug: slugOf(file),
      active: active.includes(file),
      version: textOf(versions.get(file)) || textIn(current.get(file), 'new_version'),
      update: textIn(offers.get(file), 'new_version'),
    }));
}

export async function readSoftware({ scope, options, now, explain }: Checkup): Promise<Software | null> {
  const { site } = scope;
  const stored = await options();
  const checks = UPDATE_CHECKS.map((name) => entriesOf(stored.get(name))).map((one) => (isAnswered(one) ? one : null));
  const [core, ofPlugins, ofThemes] = checks;
  const missing = ['WordPress', 'plugins', 'themes'].filter((_, index) => !checks[index]);
  if (missing.length > 0)
    explain(
      `Cannot tell the updates of ${missing.join(', ')}: the database has no readable update check. An object cache may hold it.`,
    );
  if (missing.length === checks.length) return null;

  const oldest = Math.min(...checks.map((check) => Number(check?.get('last_checked')) || Infinity));
  // A time far ahead is junk, and no date can hold it.
  const isDated = oldest < now * 2;
  const checkedAt = toLocalTime(isDated ? toSqlTime(oldest * 1000) : null, site.timezone);
  if (!isDated || oldest < now - STALE_SECONDS)
    explain('The update check is old, so there may be more updates. An object cache may hold a newer one.');
  const plugins = ofPlugins ? installedIn(ofPlugins, site.plugins) : null;
  const unchecked = plugins?.filter(({ version, update }) => version === null && update === null) ?? [];
  if (unchecked.length > 0)
    explain(`Cannot tell the updates of ${unchecked.map(({ slug }) => slug).join(', ')}: the check left them out.`);
  const offer = [...entriesOf(core?.get('updates')).values()].find((one) => textIn(one, 'response') === 'upgrade');
  return {
    wordpress: core ? { version: textIn(core, 'version_checked'), update: textIn(offer, 'current') } : null,
    plugins,
    themes: ofThemes ? installedIn(ofThemes, site.themes) : null,
    checked_at: checkedAt,
  };
}
