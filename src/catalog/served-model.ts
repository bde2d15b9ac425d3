// The files as they are on disk, and the declarations that were serving, go in. Out comes the next model, with the last good
// version of each declaration that an edit broke.
import { isDeepStrictEqual } from 'node:util';
import { near } from '../diagnostics/diagnostic.js';
import { isObject, valueAt } from '../diagnostics/json.js';
import { namesAddedBy, type Declaration } from '../manifest/relations/declaration.js';
import { blockedError, type Declared } from '../manifest/relations/declare.js';
import { declarationsIn, loadModel, unreadableIn } from '../manifest/relations/load-model.js';
import type { SourceFile } from '../manifest/source-file.js';
import type { Fields } from '../model/scope.js';
import type { Unloaded } from './ability.js';
import { reasonOf } from './changes.js';

export interface ServedModel extends Pick<Declared, 'model' | 'accepted'> {
  readonly failures: readonly Unloaded[];
}

const GUARDS = ['personal', 'cost'];

/** A column's guards, a misspelt one too. */
const guardsIn = (column: unknown): unknown[][] =>
  Object.entries(isObject(column) ? column : {})
    .filter(([key]) => key.length > 3 && near(key, GUARDS) !== undefined)
    .toSorted(([a], [b]) => a.localeCompare(b));

/** Whether a broken edit touches what is masked. Its author may have been tightening that, so the old version must not go on serving. */
function changesGuards(old: Declaration, edit: Declaration): boolean {
  const { columns } = edit.keys;
  return Object.entries(isObject(columns) ? columns : {}).some(([name, column]) => {
    const [before, after] = [valueAt(old.keys, ['columns', name]), guardsIn(column)];
    const isNewAndPlain = before === undefined && after.every(([, value]) => value === false);
    return !isNewAndPlain && !isDeepStrictEqual(guardsIn(before), after);
  });
}

/** The same for a file that is not valid YAML. It holds each column's name, followed by that column's keys. */
function textChangesGuards(old: readonly Declaration[], text: string): boolean {
  const lines = text.replaceAll(/(^|\s)#.*/g, '').split('\n');
  const saying = (key: string, value: boolean): string[] =>
    old.flatMap(({ keys }) =>
      Object.keys(keys.columns ?? {}).filter((name) => valueAt(keys, ['columns', name, key]) === value),
    );
  const tightened = lines.filter((line) => /\b(personal *:(?! *false)|cost *: *(true|yes|on))/.test(line)).length;
  const isStillPlain = (name: string): boolean =>
    lines.every((line, start) => {
      const indent = new RegExp(`^( +)${name} *:`).exec(line)?.[1]?.length;
      if (indent === undefined) return true;
      const end = lines.findIndex((other, at) => at > start && other.trim() !== '' && other.search(/\S/) <= indent);
      const own = lines.slice(start, end === -1 ? undefined : end).join('\n');
      return /personal *: *false/.test(own) || /\b(to|by) *:/.test(own);
    });
  return (
    tightened > saying('personal', true).length + saying('cost', true).length ||
    !saying('personal', false).every(isStillPlain)
  );
}

/** A relation is known by its name, and an extension by its place among those of its file. */
function idsOf(declarations: readonly Declaration[]): Map<Declaration, string> {
  const placeOf = ({ name, file, isExtension }: Declaration): string => (isExtension ? `${name} ${file}` : name);
  return new Map(
    declarations.map((one, index) => {
      const earlier = declarations
        .slice(0, index)
        .filter((other) => one.isExtension && placeOf(other) === placeOf(one));
      return [one, `${placeOf(one)} ${earlier.length}`];
    }),
  );
}

export async function nextModel(
  files: readonly SourceFile[],
  fields: Fields | undefined,
  previous: ServedModel | undefined,
): Promise<ServedModel> {
  const serving = previous?.accepted ?? [];
  // Whoever holds a name keeps it against a newcomer.
  const isIncumbent = (one: Declaration): number =>
    Number(serving.some(({ name, file }) => name === one.name && file === one.file));
  const current = declarationsIn(files);
  const isContested = (one: Declaration): boolean => current.some((other) => other !== one && other.name === one.name);
  const fresh = current.toSorted(
    (a, b) => Number(isContested(a)) * (1 - isIncumbent(a)) - Number(isContested(b)) * (1 - isIncumbent(b)),
  );
  const unreadable = unreadableIn(files);
  const first = await loadModel(fresh, fields, unreadable);

  const [oldIds, newIds] = [idsOf(serving), idsOf(current)];
  const editsOf = (old: Declaration): Declaration[] => current.filter((one) => newIds.get(one) === oldIds.get(old));
  const verdicts = serving.flatMap((old) => {
    const edits = editsOf(old);
    const file = files.find((one) => one.file === old.file);
    // The name itself may be what broke: an edit that is nobody else's then stands for it.
    const isStray = (one: Declaration): boolean =>
      one.file === old.file && !serving.some((other) => editsOf(other).includes(one));
    const edit = (edits.length > 0 ? edits : current.filter(isStray)).find((one) => first.errors.has(one));
    if (edits.some((one) => !first.errors.has(one))) return [];
    if (edit) return { old, edit, reason: reasonOf(first.errors.get(edit) ?? []), isKept: !changesGuards(old, edit) };
    // An editor empties a file for a moment as it saves.
    if (!file || (file.diagnostics.length === 0 && file.text.trim() !== '')) return [];
    const isKept = !textChangesGuards(
      serving.filter((one) => one.file === old.file),
      file.text,
    );
    return { old, edit, reason: reasonOf(file.diagnostics) || 'The file is empty.', isKept };
  });

  const kept = verdicts.filter(({ isKept }) => isKept);
  const mended = [
    ...fresh.flatMap((one) =>
      kept.some(({ edit }) => edit === one) ? kept.filter(({ edit }) => edit === one).map(({ old }) => old) : one,
    ),
    ...kept.filter(({ edit }) => !edit).map(({ old }) => old),
  ];
  const withdrawn = verdicts.filter(({ isKept }) => !isKept).flatMap(({ old }) => namesAddedBy(old));
  const final = verdicts.length > 0 ? await loadModel(mended, fields, [...unreadable, ...withdrawn]) : first;

  const wasWithdrawn = (name: string): boolean =>
    previous?.failures.some((one) => one.relation === name && one.effect === 'withdrawn') === true;
  const unloaded = ({ name, file }: Declaration, reason: string, effect: Unloaded['effect']): Unloaded => ({
    relation: name || undefined,
    file,
    reason,
    effect,
  });
  const isJudged = (one: Declaration): boolean => verdicts.some(({ old, edit }) => one === old || one === edit);
  const others = [...final.errors, ...[...final.blocked].map(([one, by]) => [one, [blockedError(one, by)]] as const)];
  return {
    model: final.model,
    accepted: final.accepted,
    failures: [
      ...verdicts.map(({ old, reason }) => unloaded(old, reason, final.accepted.includes(old) ? 'kept' : 'withdrawn')),
      ...others
        .filter(([one]) => !isJudged(one))
        .map(([one, errors]) => unloaded(one, reasonOf(errors), wasWithdrawn(one.name) ? 'withdrawn' : 'skipped')),
      ...final.notices.map(({ file, relation, text }): Unloaded => ({
        relation,
        file,
        reason: text,
        effect: 'replaced',
      })),
    ],
  };
}
