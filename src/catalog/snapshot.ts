import type { JsonObject } from '../diagnostics/json.js';
import { BUILT_IN_FOLDER } from '../manifest/discover.js';
import { findDuplicates, givesWay } from '../manifest/duplicates.js';
import { withFields } from '../model/fields.js';
import { EMPTY_MODEL, type Model } from '../model/model.js';
import type { Ability, Unloaded, Snapshot } from './ability.js';
import { reasonOf } from './changes.js';
import { changesGuards, columnsReadBy, salvageGuards } from './last-good.js';
import type { LoadedFile } from './load-file.js';
import type { ServedModel } from './served-model.js';

export const EMPTY: Snapshot = {
  abilities: new Map(),
  prompts: new Map(),
  failures: [],
  model: EMPTY_MODEL,
  declarations: [],
};

interface Broken {
  readonly slug?: string;
  readonly edit: JsonObject;
  readonly isParsed: boolean;
  readonly reason: string;
}

/** The next snapshot: all that loaded, and the last good version of what a broken edit replaced. */
export function nextSnapshot(files: readonly LoadedFile[], previous: Snapshot, served: ServedModel): Snapshot {
  const { model, accepted: declarations } = served;
  const all = files.flatMap(({ documents }) => documents.flatMap(({ ability }) => ability ?? []));
  const replaced = replacedBuiltIns(files, previous);
  const loaded = all.filter(({ manifest }) => !replaced.some(({ file }) => file === manifest.file));
  const loadedSlugs = new Set(loaded.map(({ manifest }) => manifest.slug));
  const orphans = [...previous.abilities.values()].filter(({ manifest }) => !loadedSlugs.has(manifest.slug));
  const outcomes = files.flatMap((file) => judgeFailures(file, orphans, previous, model));

  const isTold = ({ file, reason }: Unloaded): boolean =>
    served.failures.some((one) => one.file === file && one.reason === reason);

  // Whoever holds a name keeps it against a newcomer.
  const isIncumbent = ({ manifest }: Ability): number =>
    Number(previous.abilities.get(manifest.toolName)?.manifest.file === manifest.file);
  const kept = new Set(outcomes.flatMap(({ ability }) => ability ?? []));
  const candidates = [...loaded, ...kept].toSorted((a, b) => isIncumbent(b) - isIncumbent(a));
  const duplicates = findDuplicates(candidates.map(({ manifest }) => manifest));
  const serving = candidates
    .filter(({ manifest }) => !duplicates.has(manifest))
    .toSorted((a, b) => (a.manifest.slug < b.manifest.slug ? -1 : 1));
  return {
    abilities: new Map(serving.map((ability) => [ability.tool.name, ability])),
    model,
    declarations,
    prompts: EMPTY.prompts,
    failures: [
      ...served.failures,
      ...replaced,
      ...outcomes.map(({ failure }) => failure).filter((failure) => failure.slug !== undefined || !isTold(failure)),
      ...[...duplicates].map(([{ slug, file }, error]): Unloaded => ({
        slug,
        file,
        reason: reasonOf([error]),
        effect: 'skipped',
      })),
    ],
  };
}

/** A user's ability holds its name also while an edit has broken it. */
function replacedBuiltIns(files: readonly LoadedFile[], previous: Snapshot): Unloaded[] {
  const own = files.filter(({ folder }) => folder !== BUILT_IN_FOLDER);
  const unreadable = own.filter(({ checked }) => checked.diagnostics.length > 0 || checked.text.trim() === '');
  const names = [
    ...own.flatMap(({ checked }) => checked.documents),
    ...[...previous.abilities.values()].flatMap(({ manifest }) =>
      unreadable.some(({ file }) => file === manifest.file) ? manifest : [],
    ),
  ];
  return files
    .filter((file) => !own.includes(file))
    .flatMap(({ file, checked }) =>
      checked.documents.flatMap((builtIn): Unloaded[] => {
        const reason = givesWay(builtIn, names);
        return reason ? [{ slug: builtIn.slug, file, reason, effect: 'replaced' }] : [];
      }),
    );
}

function brokenParts({ checked, documents }: LoadedFile): Broken[] {
  const failed = documents.filter(({ ability }) => !ability);
  const parsed = failed.map(({ checked: { slug, data }, errors }) => ({
    slug,
    edit: data,
    isParsed: Object.keys(data).length > 0,
    reason: reasonOf(errors),
  }));
  if (checked.diagnostics.length === 0) return parsed;
  const unread = salvageGuards(checked.text).filter(
    ({ slug }) => !documents.some((document) => document.checked.slug === slug),
  );
  const edits = unread.some(({ slug }) => slug)
    ? unread.filter((edit) => Object.keys(edit).length > 0)
    : [Object.assign({}, ...unread) as JsonObject];
  const reason = reasonOf(checked.diagnostics);
  return [
    ...parsed,
    ...edits.map((edit) => ({
      slug: typeof edit.slug === 'string' ? edit.slug : undefined,
      edit,
      isParsed: false,
      reason,
    })),
  ];
}

interface Verdict {
  readonly failure: Unloaded;
  /** The last good version, if it goes on serving. */
  readonly ability?: Ability;
}

function judgeFailures(file: LoadedFile, orphans: readonly Ability[], previous: Snapshot, model: Model): Verdict[] {
  const formerly = orphans.filter(({ manifest }) => manifest.file === file.file);
  // An editor empties a file for a moment as it saves.
  const isEmpty = file.checked.text.trim() === '' && file.checked.diagnostics.length === 0 && formerly.length > 0;
  const broken = isEmpty
    ? [{ edit: {}, isParsed: false, reason: 'The file is empty.', slug: undefined }]
    : brokenParts(file);

  return broken.flatMap(({ slug, edit, isParsed, reason }): Verdict[] => {
    const named = orphans.filter(({ manifest }) => manifest.slug === slug);
    // The slug itself may be what broke: the edit then stands for those of this file that nothing else accounts for.
    const replaced =
      named.length > 0
        ? named
        : formerly.filter(({ manifest }) => !broken.some((other) => other.slug === manifest.slug));
    if (replaced.length === 0) {
      const wasWithdrawn = previous.failures.some((old) => old.slug === slug && old.effect === 'withdrawn');
      return [{ failure: { slug, file: file.file, reason, effect: wasWithdrawn ? 'withdrawn' : 'skipped' } as const }];
    }
    return replaced.map((ability) => {
      const { manifest } = ability;
      const isOutdated =
        columnsReadBy(manifest, ability.model) !== columnsReadBy(manifest, withFields(model, manifest.fields));
      const isKept = !isOutdated && !changesGuards(manifest, edit, isParsed);
      const failure = {
        slug: ability.manifest.slug,
        file: file.file,
        reason,
        effect: isKept ? 'kept' : 'withdrawn',
      } as const;
      return { failure, ability: isKept ? ability : undefined };
    });
  });
}
