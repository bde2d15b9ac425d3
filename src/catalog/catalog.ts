import { EventEmitter } from 'node:events';
import type { Settings } from '../config/config.js';
import { describeWith } from '../manifest/explore.js';
import type { Prompt } from '../manifest/prompt.js';
import { reachOf } from '../model/explore/reach.js';
import type { Site } from '../wordpress/site.js';
import { can, type User } from '../wordpress/users.js';
import type { Ability, Snapshot } from './ability.js';
import { whyUnavailable, type Reason } from './availability.js';
import type { Library } from './library.js';
import { capabilityFor } from './patterns.js';
import { whyPromptIsOff } from './prompts.js';

/** A library's abilities, under the rules of one shop. */
export interface Catalog extends Pick<Library, 'snapshot' | 'tables' | 'reload'> {
  readonly events: EventEmitter<{ change: [] }>;
  whyUnavailable(site: Site, ability: Ability): Reason;
  offeredTo(site: Site, user: User): Ability[];
  /** Those that a caller of these abilities is offered. */
  promptsWith(site: Site, callable: readonly Ability[]): Prompt[];
  close(): void;
}

/** The description of an `explore` lists the relations that this site has. */
export function asOfferedOn(site: Site, ability: Ability): Ability {
  const { manifest, model, tool } = ability;
  if (!manifest.explore) return ability;
  const relations = [...reachOf(model, manifest.explore, site).relations.values()];
  return { ...ability, tool: { ...tool, description: describeWith(tool.description, relations) } };
}

export function createCatalog(settings: Settings, library: Library): Catalog {
  const events: Catalog['events'] = new EventEmitter();
  const reasons = new WeakMap<Site, WeakMap<Ability, { reason: Reason }>>();
  const snapshots = new WeakMap<Snapshot, Snapshot>();
  const onChange = (): void => void events.emit('change');
  library.events.on('change', onChange);

  function snapshot(): Snapshot {
    const loaded = library.snapshot();
    const known = snapshots.get(loaded);
    if (known) return known;
    const abilities = [...loaded.abilities].map(([name, ability]): [string, Ability] => {
      const capability = capabilityFor(settings.abilities.capabilities, ability.manifest.slug);
      return [name, capability === undefined ? ability : { ...ability, capability }];
    });
    const own = { ...loaded, abilities: new Map(abilities) };
    snapshots.set(loaded, own);
    return own;
  }

  /** Worked out once for each reading of the site. */
  function cachedReason(site: Site, ability: Ability): Reason {
    const ofSite = reasons.get(site) ?? new WeakMap<Ability, { reason: Reason }>();
    const known = ofSite.get(ability);
    if (known) return known.reason;
    const reason = whyUnavailable(settings, site, ability);
    reasons.set(site, ofSite.set(ability, { reason }));
    return reason;
  }

  return {
    events,
    snapshot,
    tables: library.tables,
    reload: () => library.reload(),
    whyUnavailable: cachedReason,
    offeredTo: (site, user) =>
      [...snapshot().abilities.values()]
        .filter((ability) => !cachedReason(site, ability) && can(site, user, ability.capability))
        .map((ability) => asOfferedOn(site, ability)),
    promptsWith: (site, callable) =>
      [...snapshot().prompts.values()].filter((prompt) => !whyPromptIsOff(settings, site, prompt, callable)),
    close: () => void library.events.off('change', onChange),
  };
}
