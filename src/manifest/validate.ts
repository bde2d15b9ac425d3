import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { valueAt } from '../diagnostics/json.js';
import type { Fields } from '../model/scope.js';
import { bundleHandler, handlerFileOf } from './bundle.js';
import { checkManifestFile, type Checked } from './check.js';
import { checkPrompts, unknownNeeds, type CheckedPrompt } from './check-prompts.js';
import { BUILT_IN_FOLDER, findManifests, isBuiltInFolder, USUAL_EXPLORE } from './discover.js';
import { findDuplicates, givesWay } from './duplicates.js';
import type { Manifest } from './manifest.js';
import type { Declaration } from './relations/declaration.js';
import { blockedErrors, type Declared } from './relations/declare.js';
import { declarationsIn, fieldNotices, loadModel, shippedModel, unreadableIn } from './relations/load-model.js';
import { BROKEN_RELATION } from './rules/relations.js';
import { documentsOf, readSourceFile, type SourceFile } from './source-file.js';
import { typecheck } from './typecheck.js';
import { link } from './uses.js';

export interface CheckedFolders {
  readonly sources: readonly SourceFile[];
  /** The manifests. */
  readonly documents: readonly Checked[];
  /** The relations and extensions of these folders, good or bad. */
  readonly declarations: readonly Declaration[];
  readonly declared: Declared;
  readonly diagnostics: readonly Diagnostic[];
  /** What is worth knowing, and fails nothing. */
  readonly notices: readonly string[];
}

export interface Validation extends CheckedFolders {
  /** Those that have no error, with `uses` followed. */
  readonly manifests: readonly Manifest[];
  /** Good or bad. */
  readonly prompts: readonly CheckedPrompt[];
  /** The handlers and what they import. */
  readonly code: readonly string[];
}

export interface Surroundings {
  /** The config's. */
  readonly fields?: Fields;
  /** Whether the built-ins are served too, so that their names are taken. */
  readonly isBesideBuiltIns: boolean;
  /** More folders, in which `uses` may find an ability, and a name a relation. */
  readonly folders: readonly string[];
}

/** The model is that of these folders and of `others`. */
export async function checkFolders(
  folders: readonly string[],
  fields?: Fields,
  others: readonly string[] = [],
): Promise<CheckedFolders> {
  const all = findManifests([...folders, ...others]).map((location) => readSourceFile(location));
  const sources = all.filter(({ folder }) => folders.includes(folder));
  const [everyDeclaration, shipped] = [declarationsIn(all), await shippedModel()];
  const declared = await loadModel(everyDeclaration, fields, unreadableIn(all));
  const files = await Promise.all(sources.map((source) => checkManifestFile(source, declared.model)));
  const documents = files.flatMap((file) => file.documents);

  const isHere = ({ file }: { file: string }): boolean => sources.some((source) => source.file === file);
  const ofModel = [shipped, declared].flatMap(({ errors }) => [...errors.values()].flat()).filter(isHere);
  const found = [
    ...[...files, ...documents].flatMap(({ diagnostics }) => diagnostics),
    ...ofModel,
    ...blockedErrors(declared).filter(isHere),
  ];
  const isCauseShown = ofModel.length > 0 || unreadableIn(sources).length > 0;
  return {
    sources,
    documents,
    declarations: everyDeclaration.filter(isHere),
    declared,
    diagnostics: found.filter(({ rule }) => !isCauseShown || rule !== BROKEN_RELATION),
    notices: [...declared.notices, ...documents.flatMap(({ fields: own }) => fieldNotices(declared.model, own))].map(
      ({ text }) => text,
    ),
  };
}

/** Every problem that can be found without a database. No handler is run. */
export async function validateFolders(folders: readonly string[], around: Surroundings): Promise<Validation> {
  const checkedFolders = await checkFolders(folders, around.fields, around.folders);
  const { documents, diagnostics, declared, notices } = checkedFolders;
  const handlers = await Promise.all(
    documents.flatMap((checked) => {
      const file = handlerFileOf(checked);
      return file === undefined ? [] : bundleHandler(checked, file).then((result) => ({ checked, file, ...result }));
    }),
  );
  const mayClash =
    around.isBesideBuiltIns &&
    !folders.some(isBuiltInFolder) &&
    documents.some(({ slug }) => slug?.startsWith('flavor'));
  const othersIn = async (more: readonly string[]): Promise<readonly Checked[]> =>
    (await checkFolders(more, around.fields, folders)).documents;
  const builtIns = mayClash ? await othersIn([BUILT_IN_FOLDER]) : [];
  const duplicates = findDuplicates([...builtIns.filter((builtIn) => !givesWay(builtIn, documents)), ...documents]);
  const usable = documents.some(({ data }) => 'uses' in data)
    ? await othersIn([BUILT_IN_FOLDER, ...around.folders])
    : [];
  const bySlug = new Map(
    [...usable, ...documents].flatMap(({ manifest }) => (manifest ? [[manifest.slug, manifest]] : [])),
  );
  const links = documents.flatMap(({ manifest }) => (manifest ? link(manifest, bySlug) : []));
  const targets = handlers.filter(
    ({ checked, bundle }) => bundle && checked.isTypeable && duplicates.get(checked)?.rule !== 'duplicate-slug',
  );
  const { prompts, notices: promptNotices } = validatePrompts(checkedFolders.sources, folders, around);

  return {
    ...checkedFolders,
    prompts,
    notices: [
      ...new Set(notices),
      ...builtIns.flatMap((builtIn) => givesWay(builtIn, documents) ?? []),
      ...promptNotices,
    ],
    manifests: links.flatMap(({ manifest }) => manifest ?? []),
    diagnostics: inFileOrder([
      ...links.flatMap(({ error }) => error ?? []),
      ...diagnostics,
      ...duplicates.values(),
      ...prompts.flatMap((prompt) => prompt.diagnostics),
      ...handlers.flatMap((handler) => handler.diagnostics),
      ...(await typecheck(targets, documents, declared)),
    ]),
    code: handlers.flatMap(
      ({ file, bundle, diagnostics: problems }) => bundle?.inputs ?? [file, ...problems.map((problem) => problem.file)],
    ),
  };
}

/** The other folders are read only for the slugs that a prompt may need, and for our prompts' names. */
function validatePrompts(
  sources: readonly SourceFile[],
  folders: readonly string[],
  around: Surroundings,
): Pick<Validation, 'prompts' | 'notices'> {
  if (sources.every((source) => documentsOf(source, 'prompt').length === 0)) return { prompts: [], notices: [] };
  const others = [...findManifests([...folders, BUILT_IN_FOLDER, ...around.folders]), USUAL_EXPLORE]
    .filter(({ folder }) => !folders.includes(folder))
    .map((location) => readSourceFile(location, true));
  const slugs = [...sources, ...others]
    .flatMap((source) => documentsOf(source, 'manifest'))
    .map(({ data }) => String(valueAt(data, ['slug'])));
  const ours = others.filter(({ folder }) => around.isBesideBuiltIns && folder === BUILT_IN_FOLDER);
  const all = checkPrompts([...sources, ...ours]);
  return {
    prompts: all
      .filter(({ folder }) => folders.includes(folder))
      .map((one) => ({ ...one, diagnostics: [...one.diagnostics, ...unknownNeeds(one, slugs)] })),
    notices: all.flatMap((one) => one.givesWay ?? []),
  };
}

/** Two manifests that share a handler or an anchor would otherwise report its problem twice. */
export function inFileOrder(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const distinct = new Map(diagnostics.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic]));
  return [...distinct.values()].toSorted(
    (a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column,
  );
}
