import { relative, sep } from 'node:path';
import type { Settings } from '../config/config.js';
import { isObject, tryParseJson } from '../diagnostics/json.js';
import type { Manifest } from '../manifest/manifest.js';
import { whyUnmet } from '../manifest/requires.js';
import { lineageOf } from '../manifest/uses.js';
import { reachOf } from '../model/explore/reach.js';
import { whyRelationIsOff, type Model } from '../model/model.js';
import { relationsIn } from '../query/analysis.js';
import { whatIsMissing } from '../query/missing.js';
import { dayRange, fromSqlTime } from '../wordpress/calendar.js';
import { entriesOf, isMap, isTruthy, textOf, type PhpData } from '../wordpress/php-serialized.js';
import { AI_ACCESS_OPTION, type Site } from '../wordpress/site.js';
import type { Ability } from './ability.js';
import { matchesSlug, whyNotAllowed } from './patterns.js';

/** Each function gives the reason why something is off, or undefined if it is on. */
export type Reason = string | undefined;

export function whyAiAccessIsOff({ ai_access: setting }: Settings, site: Site): Reason {
  if (setting === false) return 'AI access is off: the config has "ai_access: false".';
  const option = site.options.get(AI_ACCESS_OPTION);
  if (option === undefined) {
    return setting === true
      ? undefined
      : `AI access is off: the site has no option ${AI_ACCESS_OPTION}, and the config has "ai_access: site".`;
  }
  // "no" is true to PHP, but nobody who stores it means on.
  const isOn = isTruthy(option) && !/^(no|off|false|disabled)$/i.test(textOf(option).trim());
  return isOn ? undefined : `AI access is off: the WordPress option ${AI_ACCESS_OPTION} is switched off.`;
}

function licenceOf({ license }: Settings, site: Site): ReadonlyMap<string, PhpData> {
  const stored = site.options.get(license?.option ?? '');
  const json = isMap(stored) ? undefined : tryParseJson(textOf(stored));
  return isObject(json) ? new Map(Object.entries(json as Record<string, PhpData>)) : entriesOf(stored);
}

/** A day lasts to its end in the site's time zone. What cannot be read has expired. */
function expiryOf(text: string, timezone: string): number {
  if (/^\d+$/.test(text)) return Number(text) * 1000;
  if (Number.isNaN(Date.parse(text)) || !/^\d{4}-\d\d-\d\d/.test(text)) return 0;
  if (text.length > 10) return /(Z|[+-]\d\d:?\d\d)$/.test(text) ? Date.parse(text) : fromSqlTime(text);
  return new Date(text).toISOString().startsWith(text) ? fromSqlTime(dayRange(timezone, null, text).end ?? '') : 0;
}

export function whyLicenceFails(settings: Settings, site: Site): Reason {
  if (!settings.license) return undefined;
  const licence = licenceOf(settings, site);
  const subject = `The licence in the option ${settings.license.option}`;
  if (licence.size === 0) return `${subject} is missing.`;
  if (!['valid', 'active'].includes(textOf(licence.get('status'))))
    return `${subject} has a status other than valid or active.`;
  const expires = textOf(licence.get('expires'));
  return expires === '' || expiryOf(expires, site.timezone) > Date.now() ? undefined : `${subject} has expired.`;
}

function whyTierLacks(settings: Settings, site: Site, slug: string): Reason {
  const tiers = settings.license?.tiers;
  if (!tiers) return undefined;
  const tier = textOf(licenceOf(settings, site).get('tier'));
  const patterns = (Object.hasOwn(tiers, tier) && tiers[tier]) || [];
  return patterns.some((pattern) => matchesSlug(pattern, slug))
    ? undefined
    : `The licence tier "${tier}" does not include it.`;
}

/** Its own, and those of what it uses. */
export const whyRequirementFails = (settings: Settings, site: Site, manifest: Manifest, model: Model): Reason =>
  lineageOf(manifest)
    .map((one) => whyOwnRequirementFails(settings, site, one, model))
    .find(Boolean);

function whyOwnRequirementFails(
  { abilities }: Settings,
  site: Site,
  { file, folder, query, requires }: Manifest,
  model: Model,
): Reason {
  const [owner] = relative(folder, file).split(sep);
  const ofOwner = {
    plugins: owner === 'plugin' ? [abilities.plugin] : [],
    theme: owner === 'theme' ? abilities.theme : undefined,
  };
  const ofRelations = (query ? relationsIn(query.analysis) : []).map(({ relation, read }) => {
    const current = model.relations.get(relation?.name ?? '');
    return current && whyRelationIsOff(site, current, read);
  });
  return whyUnmet(ofOwner, site, model) ?? whyUnmet(requires, site, model) ?? ofRelations.find(Boolean);
}

const whyNothingIsReached = (site: Site, model: Model, patterns: readonly string[]): Reason =>
  reachOf(model, patterns, site).relations.size === 0 ? 'None of the relations that it explores is on.' : undefined;

export function whyUnavailable(settings: Settings, site: Site, { manifest, model }: Ability): Reason {
  return (
    whyAiAccessIsOff(settings, site) ??
    whyLicenceFails(settings, site) ??
    whyTierLacks(settings, site, manifest.slug) ??
    whyRequirementFails(settings, site, manifest, model) ??
    (manifest.query && whatIsMissing(site, manifest.query.analysis)) ??
    (manifest.explore && whyNothingIsReached(site, model, manifest.explore)) ??
    whyNotAllowed(settings.abilities.allow, manifest.slug)
  );
}
