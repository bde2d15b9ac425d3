// The prompts that a library serves after a reload, and which of them a shop offers.
import type { Settings } from '../config/config.js';
import { isError } from '../diagnostics/diagnostic.js';
import { checkPrompts } from '../manifest/check-prompts.js';
import { BUILT_IN_FOLDER } from '../manifest/discover.js';
import type { Prompt } from '../manifest/prompt.js';
import type { SourceFile } from '../manifest/source-file.js';
import type { Site } from '../wordpress/site.js';
import type { Ability, Snapshot, Unloaded } from './ability.js';
import { whyAiAccessIsOff, whyLicenceFails, type Reason } from './availability.js';
import { reasonOf } from './changes.js';
import { whyNotAllowed } from './patterns.js';

/** All that loaded, and the last good version of what an edit broke. A prompt holds no data, so none is withdrawn. */
export function withPrompts(snapshot: Snapshot, sources: readonly SourceFile[], previous: Snapshot): Snapshot {
  const checked = checkPrompts(sources);
  const loaded = checked.flatMap(({ prompt, givesWay }) => (prompt && !givesWay ? prompt : []));
  const broken = checked.filter(({ prompt }) => !prompt);
  // An editor empties a file for a moment as it saves.
  const unread = sources.filter(({ diagnostics, text }) => diagnostics.length > 0 || text.trim() === '');
  const isOwn = ({ folder }: Prompt): boolean => folder !== BUILT_IN_FOLDER;
  const kept = [...previous.prompts.values()].filter(
    (old) =>
      [...broken, ...unread].some(({ file }) => file === old.file) &&
      !loaded.some((now) => now.name === old.name && isOwn(now) === isOwn(old)),
  );
  const failures = checked.flatMap(({ slug, file, prompt, diagnostics, givesWay }): Unloaded[] => {
    if (givesWay) return [{ prompt: slug, file, reason: givesWay, effect: 'replaced' }];
    const effect = kept.some((old) => old.file === file && old.slug === slug) ? 'kept' : 'skipped';
    return prompt ? [] : [{ prompt: slug, file, reason: reasonOf(diagnostics.filter(isError)), effect }];
  });
  const serving = [...loaded, ...kept].toSorted((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  return {
    ...snapshot,
    prompts: new Map(serving.map((prompt) => [prompt.name, prompt])),
    failures: [...snapshot.failures, ...failures],
  };
}

/** `callable` are the abilities that are on, or those of them that one caller may call. */
export function whyPromptIsOff(settings: Settings, site: Site, prompt: Prompt, callable: readonly Ability[]): Reason {
  const lacking = prompt.needs.filter((slug) => !callable.some(({ manifest }) => manifest.slug === slug));
  return (
    whyAiAccessIsOff(settings, site) ??
    whyLicenceFails(settings, site) ??
    whyNotAllowed(settings.abilities.allow, prompt.slug) ??
    (lacking.length > 0 ? `It needs ${lacking.join(' and ')}, which this site does not offer.` : undefined)
  );
}
