import type { Settings } from '../config/config.js';
import { displayPath } from '../diagnostics/format.js';
import type { Tool } from '../manifest/tool.js';
import type { Site } from '../wordpress/site.js';
import { asOfferedOn, type Catalog } from './catalog.js';
import { explain } from './changes.js';
import { whyPromptIsOff } from './prompts.js';

/** One line of `list`, `doctor` and the console. */
export interface AbilityStatus {
  readonly slug: string | null;
  readonly file: string;
  readonly available: boolean;
  /** Why it is off. */
  readonly reason: string | null;
  /** Why its last edit did not load. */
  readonly problem: string | null;
  readonly capability?: string;
  readonly category?: string;
  readonly pii_fields?: readonly string[];
  readonly tool?: Tool;
}

export function reportAbilities(catalog: Catalog, site: Site): AbilityStatus[] {
  const { abilities, failures } = catalog.snapshot();
  const loaded = [...abilities.values()].map((ability): AbilityStatus => {
    const { slug, file, category, pii_fields: piiFields } = ability.manifest;
    const reason = catalog.whyUnavailable(site, ability) ?? null;
    const failure = failures.find((candidate) => candidate.slug === slug && candidate.effect === 'kept');
    const problem = failure ? explain(failure) : null;
    return {
      slug,
      file: displayPath(file),
      available: reason === null,
      reason,
      problem,
      capability: ability.capability,
      category,
      pii_fields: piiFields,
      tool: asOfferedOn(site, ability).tool,
    };
  });
  const broken = failures
    .filter(({ effect, relation, prompt }) => effect !== ((relation ?? prompt) === undefined ? 'kept' : 'replaced'))
    .map((failure) => ({
      slug: failure.slug ?? failure.relation ?? failure.prompt ?? null,
      file: displayPath(failure.file),
      available: false,
      ...(failure.effect === 'replaced'
        ? { reason: failure.reason, problem: null }
        : { reason: 'It did not load.', problem: explain(failure) }),
    }));
  return [...loaded, ...broken];
}

export interface PromptStatus extends Pick<AbilityStatus, 'file' | 'available' | 'reason'> {
  readonly slug: string;
  readonly name: string;
  readonly label: string;
}

/** Those that loaded. One that did not is reported with the abilities, where a problem is looked for. */
export function reportPrompts(settings: Settings, catalog: Catalog, site: Site): PromptStatus[] {
  const { abilities, prompts } = catalog.snapshot();
  const on = [...abilities.values()].filter((ability) => !catalog.whyUnavailable(site, ability));
  return [...prompts.values()].map((prompt) => {
    const { slug, name, label, file } = prompt;
    const reason = whyPromptIsOff(settings, site, prompt, on) ?? null;
    return { slug, name, label, file: displayPath(file), available: reason === null, reason };
  });
}
