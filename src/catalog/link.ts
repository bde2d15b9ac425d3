import { toolOf } from '../manifest/tool.js';
import { lineageOf, link } from '../manifest/uses.js';
import { withFields } from '../model/fields.js';
import type { Ability, Unloaded, Snapshot } from './ability.js';
import { reasonOf } from './changes.js';

/** Gives each ability the model, and follows each `uses` to the version that is serving. What it names may also be among `hidden`. */
export function linkSnapshot(unlinked: Snapshot, hidden: readonly Ability[]): Snapshot {
  const all = new Map([...hidden, ...unlinked.abilities.values()].map((ability) => [ability.manifest.slug, ability]));
  const manifests = new Map([...all].map(([slug, { manifest }]) => [slug, manifest]));
  const abilities = new Map<string, Ability>();
  const failures: Unloaded[] = [...unlinked.failures];
  for (const [name, ability] of unlinked.abilities) {
    const { manifest, error } = link(ability.manifest, manifests);
    if (error) {
      const { slug, file } = ability.manifest;
      failures.push({ slug, file, reason: reasonOf([error]), effect: 'skipped' });
    } else if (manifest.base) {
      const lineage = lineageOf(manifest).flatMap(({ slug }) => all.get(slug) ?? []);
      const version = lineage.map((one) => one.version).join();
      const model = withFields(unlinked.model, manifest.fields);
      abilities.set(name, {
        ...ability,
        manifest,
        model,
        tool: toolOf(manifest),
        handler: lineage.at(-1)?.handler,
        version,
      });
    } else {
      abilities.set(name, { ...ability, model: withFields(unlinked.model, manifest.fields) });
    }
  }
  return { ...unlinked, abilities, failures, unlinked };
}
