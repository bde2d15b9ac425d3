import { isDeepStrictEqual } from 'node:util';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { displayPath, formatLine } from '../diagnostics/format.js';
import type { Prompt } from '../manifest/prompt.js';
import type { Declaration } from '../manifest/relations/declaration.js';
import type { Unloaded, Snapshot } from './ability.js';

export interface Change {
  readonly event: 'loaded' | 'reloaded' | 'removed' | 'skipped' | 'replaced';
  readonly slug?: string;
  readonly relation?: string;
  readonly prompt?: string;
  readonly file: string;
  readonly reason?: string;
}

const CONSEQUENCES: Record<Unloaded['effect'], string> = {
  skipped: '',
  replaced: '',
  kept: '\nThe last good version is kept, and still serves.',
  withdrawn:
    '\nThe edit changes capability or pii_fields, or what a relation masks or explore reaches, so it is withdrawn until it is mended.',
};

export const reasonOf = (errors: readonly Diagnostic[]): string =>
  errors.map((error) => `${formatLine(error)} [${error.rule}]`).join('\n');

export const explain = ({ reason, effect }: Unloaded): string => reason + CONSEQUENCES[effect];

function declarationChanges(before: Snapshot, after: Snapshot): Change[] {
  const versionsIn = ({ declarations }: Snapshot): Map<string, { first: Declaration; version: string }> =>
    new Map(
      [...Map.groupBy(declarations, ({ name, file }) => `${name} ${file}`)].map(([id, own]) => {
        const first = own[0] as Declaration;
        return [id, { first, version: JSON.stringify(own.map(({ keys }) => keys)) }];
      }),
    );
  const [old, now] = [versionsIn(before), versionsIn(after)];
  const changeOf = (event: Change['event'], { name, file }: Declaration): Change => ({ event, relation: name, file });
  const isMended = ({ name }: Declaration): boolean =>
    before.failures.some(({ relation }) => relation === name) &&
    !after.failures.some(({ relation }) => relation === name);
  return [
    ...[...now]
      .filter(([id, { first, version }]) => old.get(id)?.version !== version || isMended(first))
      .map(([id, { first }]) => changeOf(old.has(id) ? 'reloaded' : 'loaded', first)),
    ...[...old].filter(([id]) => !now.has(id)).map(([, { first }]) => changeOf('removed', first)),
  ];
}

function promptChanges(before: Snapshot, after: Snapshot): Change[] {
  const changeOf = (event: Change['event'], { slug, file }: Prompt): Change => ({ event, prompt: slug, file });
  const isBrokenIn = ({ failures }: Snapshot, { slug }: Prompt): boolean =>
    failures.some(({ prompt, effect }) => prompt === slug && effect === 'kept');
  const isNew = (one: Prompt): boolean =>
    !isDeepStrictEqual(one, before.prompts.get(one.name)) || (isBrokenIn(before, one) && !isBrokenIn(after, one));
  return [
    ...[...after.prompts.values()]
      .filter(isNew)
      .map((one) => changeOf(before.prompts.has(one.name) ? 'reloaded' : 'loaded', one)),
    ...[...before.prompts.values()]
      .filter(({ name }) => !after.prompts.has(name))
      .map((one) => changeOf('removed', one)),
  ];
}

export function changesBetween(before: Snapshot, after: Snapshot): Change[] {
  const known = new Set(before.failures.map((failure) => JSON.stringify(failure)));
  const wasBroken = (slug: string): boolean =>
    before.failures.some((old) => old.slug === slug) && !after.failures.some((now) => now.slug === slug);
  const updated = [...after.abilities].flatMap(
    ([
      name,
      {
        manifest: { slug, file },
        version,
      },
    ]): Change[] => {
      const old = before.abilities.get(name);
      const isSame = old?.version === version && old.manifest.file === file && !wasBroken(slug);
      return isSame ? [] : [{ event: old ? 'reloaded' : 'loaded', slug, file }];
    },
  );
  const removed = [...before.abilities].flatMap(
    ([
      name,
      {
        manifest: { slug, file },
      },
    ]): Change[] => (after.abilities.has(name) ? [] : [{ event: 'removed', slug, file }]),
  );
  const skipped = after.failures
    .filter((failure) => !known.has(JSON.stringify(failure)))
    .map((failure): Change => ({
      event: failure.effect === 'replaced' ? 'replaced' : 'skipped',
      slug: failure.slug,
      relation: failure.relation,
      prompt: failure.prompt,
      file: failure.file,
      reason: explain(failure),
    }));
  return [
    ...declarationChanges(before, after),
    ...promptChanges(before, after),
    ...updated,
    ...removed,
    ...skipped,
  ].map((change) => ({
    ...change,
    file: displayPath(change.file),
  }));
}
