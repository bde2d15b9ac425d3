import { hash } from 'node:crypto';
import { errorAt, isError, type Diagnostic } from '../diagnostics/diagnostic.js';
import { bundleHandler, handlerFileOf, type Bundle } from '../manifest/bundle.js';
import { checkManifestFile, type Checked, type CheckedFile } from '../manifest/check.js';
import { statOf } from '../manifest/discover.js';
import type { Manifest, ManifestLocation } from '../manifest/manifest.js';
import { readSourceFile, type SourceFile } from '../manifest/source-file.js';
import { toolOf } from '../manifest/tool.js';
import type { Model } from '../model/model.js';
import type { Ability, LoadedHandler } from './ability.js';
import { columnsReadBy } from './last-good.js';
import { loadHandler } from './load-handler.js';

/** A file changed this close to its reading may have been read before the change, as clocks are coarse. */
const RACY_MS = 20;

export interface Loader {
  /** A file as it is now. It is the same object until the file changes. */
  read(location: ManifestLocation): SourceFile;
  /** Its manifests, checked against the model of one library. */
  load(source: SourceFile, model: Model, library: string): Promise<LoadedFile>;
  /** For a file that is gone: its handlers are retired, and must not come back with it. */
  forget(location: ManifestLocation): void;
}

export interface LoadedDocument {
  readonly checked: Checked;
  /** Absent if there is an error. */
  readonly ability?: Ability;
  readonly errors: readonly Diagnostic[];
  /** Of the code, if it was built. */
  readonly digest?: string;
  readonly bundle?: Bundle;
}

export interface LoadedFile extends ManifestLocation {
  readonly source: SourceFile;
  readonly model: Model;
  readonly checked: CheckedFile;
  readonly documents: readonly LoadedDocument[];
  /** Each file of code that went into it, with how it looked then. */
  readonly stamps: ReadonlyMap<string, string | undefined>;
  /** A build failed, perhaps for want of a file that cannot be named, and so cannot be watched. */
  readonly needsRetry: boolean;
}

function stampOf(file: string, readAt = Infinity): string | undefined {
  const stats = statOf(file);
  if (!stats) return 'missing';
  const isRacy = stats.ctimeMs > readAt - RACY_MS && stats.ctimeMs < Date.now() + RACY_MS;
  return isRacy ? undefined : `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

const isCurrent = ({ stamps, needsRetry }: LoadedFile): boolean =>
  !needsRetry && [...stamps].every(([file, stamp]) => stamp === stampOf(file));

/** One for the process. Shops with different models have a manifest checked for each, and share its handler. */
export function createLoader(api: object): Loader {
  const queues = new Map<string, Promise<unknown>>();
  const sources = new Map<string, { source: SourceFile; stamp: string | undefined }>();
  const versions = new Map<string, Map<string, LoadedFile>>();
  const placeOf = ({ folder, file }: ManifestLocation): string => JSON.stringify([folder, file]);

  function read(location: ManifestLocation): SourceFile {
    const known = sources.get(placeOf(location));
    if (known && known.stamp === stampOf(location.file)) return known.source;
    const readAt = Date.now();
    const source = readSourceFile(location, true);
    sources.set(placeOf(location), { source, stamp: stampOf(location.file, readAt) });
    return source;
  }

  function load(source: SourceFile, model: Model, library: string): Promise<LoadedFile> {
    const place = placeOf(source);
    const known = versions.get(place) ?? new Map<string, LoadedFile>();
    versions.set(place, known);
    async function refresh(): Promise<LoadedFile> {
      const before = known.get(library);
      const isUnchanged = (file: LoadedFile): boolean => file.source === source && isCurrent(file);
      if (before?.model === model && isUnchanged(before)) return before;
      const loaded = await loadFile({ api, model, unchanged: [...known.values()].filter(isUnchanged) }, source, before);
      known.set(library, loaded);
      return loaded;
    }
    const result = (queues.get(place) ?? Promise.resolve()).then(refresh, refresh);
    queues.set(place, result);
    return result;
  }

  return {
    read,
    load,
    forget(location) {
      sources.delete(placeOf(location));
      versions.delete(placeOf(location));
      queues.delete(placeOf(location));
    },
  };
}

interface Surroundings {
  readonly api: object;
  readonly model: Model;
  /** The same file with the same code, as it was loaded for other models. */
  readonly unchanged: readonly LoadedFile[];
}

async function loadFile(
  { api, model, unchanged }: Surroundings,
  source: SourceFile,
  before: LoadedFile | undefined,
): Promise<LoadedFile> {
  const readAt = Date.now();
  const checked = await checkManifestFile(source, model, true);
  const earlier = unchanged.flatMap(({ documents }) => documents);
  const inputs = new Set<string>();
  let needsRetry = false;

  async function loadDocument(document: Checked): Promise<LoadedDocument> {
    const { manifest } = document;
    if (!manifest) return { checked: document, errors: document.diagnostics.filter(isError) };
    const file = handlerFileOf(document);
    const built = earlier.find((old) => old.checked.data === document.data)?.bundle;
    const { bundle, diagnostics } =
      file === undefined || built ? { bundle: built, diagnostics: [] } : await bundleHandler(document, file);
    for (const input of [
      ...(file ? [file] : []),
      ...(bundle?.inputs ?? []),
      ...diagnostics.map((problem) => problem.file),
    ])
      inputs.add(input);
    needsRetry ||= diagnostics.some(({ message }) => message.startsWith('Could not resolve'));
    if (diagnostics.length > 0) return { checked: document, errors: diagnostics };

    // A handler's top level runs once for each version of its code, however often the file is touched.
    const digest = hash('sha256', JSON.stringify([document.data, bundle?.code, bundle?.sourceMap]));
    const same = [...(before?.documents ?? []), ...earlier].find((old) => old.digest === digest);
    const version = digest + columnsReadBy(manifest, document.model);
    const outcome = same?.errors.length
      ? same
      : instantiate(api, document, manifest, bundle, version, same?.ability?.handler);
    return { ...outcome, checked: document, digest, bundle };
  }

  const documents = await Promise.all(checked.documents.map(loadDocument));
  // A failed build names only some of its files, so those of the last one stay watched.
  if (documents.some(({ ability }) => !ability)) for (const file of before?.stamps.keys() ?? []) inputs.add(file);
  return {
    file: source.file,
    folder: source.folder,
    source,
    model,
    checked,
    documents,
    needsRetry,
    stamps: new Map([...inputs].map((file) => [file, stampOf(file, readAt)])),
  };
}

function instantiate(
  api: object,
  { model }: Checked,
  manifest: Manifest,
  bundle: Bundle | undefined,
  version: string,
  shared: LoadedHandler | undefined,
): Pick<LoadedDocument, 'ability' | 'errors'> {
  const failed = (rule: string, message: string, fix: string): Pick<LoadedDocument, 'errors'> => ({
    errors: [errorAt(manifest.locate(['handler']), rule, message, fix)],
  });
  let handler: LoadedHandler | undefined;
  try {
    handler = shared ?? (bundle && loadHandler(bundle, api));
  } catch (error) {
    // Only the class: this goes to the log, and a message can quote a secret.
    const kind = error instanceof Error ? error.name : typeof error;
    return failed(
      'handler-load',
      `The handler's module threw (${kind}) as it loaded.`,
      'Move that work into the handler.',
    );
  }
  if (bundle && !handler)
    return failed(
      'missing-default-export',
      "The handler's default export is not a function.",
      'Export the handler itself.',
    );
  return {
    ability: { manifest, model, tool: toolOf(manifest), capability: manifest.capability, handler, version },
    errors: [],
  };
}
