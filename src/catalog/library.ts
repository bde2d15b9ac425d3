import { EventEmitter } from 'node:events';
import type { Settings } from '../config/config.js';
import type { Checked } from '../manifest/check.js';
import { BUILT_IN_FOLDER, findManifests, hasExplore, isBuiltInFolder, USUAL_EXPLORE } from '../manifest/discover.js';
import { unreadableIn } from '../manifest/relations/load-model.js';
import { documentsOf, type SourceFile } from '../manifest/source-file.js';
import { rawTablesIn } from '../query/missing.js';
import type { Site } from '../wordpress/site.js';
import type { Ability, LoadedHandler, Snapshot } from './ability.js';
import { changesBetween, type Change } from './changes.js';
import { linkSnapshot } from './link.js';
import type { LoadedFile, Loader } from './load-file.js';
import { withPrompts } from './prompts.js';
import { nextModel, type ServedModel } from './served-model.js';
import { EMPTY, nextSnapshot } from './snapshot.js';
import type { Watcher } from './watch.js';

/** The abilities of some folders, as they are on disk. Shops with the same folders and fields share one. */
export interface Library {
  readonly events: EventEmitter<{ change: [readonly Change[]]; error: [unknown] }>;
  /** The user's folders: those of the config, without the built-in one. */
  readonly userFolders: readonly string[];
  snapshot(): Snapshot;
  /** Every manifest as last read, broken ones too. */
  documents(): Checked[];
  /** The raw tables that its statements and relations name. */
  tables(this: void, table: Site['table']): string[];
  /** Reads what changed on disk, and swaps the snapshot. */
  reload(): Promise<void>;
  watch(): Promise<void>;
  close(): Promise<void>;
}

/** Those that serve, and those that are loaded and may yet. */
function handlersIn(files: Iterable<LoadedFile>, { abilities, unlinked }: Snapshot): LoadedHandler[] {
  const loaded = [...files].flatMap(({ documents }) => documents.flatMap(({ ability }) => ability ?? []));
  return [...loaded, ...(unlinked?.abilities ?? abilities).values()].flatMap(({ handler }) => handler ?? []);
}

export function createLibrary(settings: Settings, loader: Loader): Library {
  const { dirs, builtin } = settings.abilities;
  const folders = [...(builtin ? [BUILT_IN_FOLDER] : []), ...dirs];
  const key = JSON.stringify([folders, settings.fields]);
  const events: Library['events'] = new EventEmitter();
  events.setMaxListeners(0);
  let files = new Map<string, LoadedFile>();
  let snapshot = EMPTY;
  let served: ServedModel | undefined;
  let modelSources: readonly SourceFile[] = [];
  let hidden: Promise<LoadedFile[]> | undefined;
  let watcher: Watcher | undefined;
  let running = Promise.resolve();
  let isQueued = false;

  async function rescan(): Promise<void> {
    isQueued = false;
    const found = findManifests(folders).map((location) => loader.read(location));
    const sources =
      settings.abilities.offersExplore && !found.some(({ text }) => hasExplore(text))
        ? [...found, loader.read(USUAL_EXPLORE)]
        : found;
    const current = await modelOf(sources);
    const next = await Promise.all(sources.map((source) => loader.load(source, current.model, key)));
    if (next.length === files.size && next.every((file) => files.get(file.file) === file)) return;
    const unlinked = nextSnapshot(next, snapshot.unlinked ?? EMPTY, current);
    const linked = linkSnapshot(unlinked, await hiddenFor(unlinked));
    const replaced = handlersIn(files.values(), snapshot);
    for (const old of files.values()) if (!next.some(({ file }) => file === old.file)) loader.forget(old);
    files = new Map(next.map((file) => [file.file, file]));
    includeImports();
    const previous = snapshot;
    snapshot = withPrompts(linked, sources, previous);
    const inUse = new Set(handlersIn(next, snapshot));
    for (const handler of replaced) if (!inUse.has(handler)) handler.retire();
    const changes = changesBetween(previous, snapshot);
    if (changes.length > 0) events.emit('change', changes);
  }

  /** It is made again only when a file changes that has, or had, a part of it. */
  async function modelOf(sources: readonly SourceFile[]): Promise<ServedModel> {
    const hasPart = (source: SourceFile): boolean =>
      documentsOf(source, 'relation').length > 0 ||
      unreadableIn([source]).length > 0 ||
      snapshot.declarations.some(({ file }) => file === source.file);
    const parts = sources.filter(hasPart);
    if (served && parts.length === modelSources.length && parts.every((part) => modelSources.includes(part)))
      return served;
    modelSources = parts;
    return (served = await nextModel(parts, settings.fields, served));
  }

  /** An ability can use a built-in that is not served itself. */
  async function hiddenFor({ abilities, model }: Snapshot): Promise<Ability[]> {
    if (builtin || ![...abilities.values()].some(({ manifest }) => manifest.uses)) return [];
    hidden ??= Promise.all(
      findManifests([BUILT_IN_FOLDER]).map((location) => loader.load(loader.read(location), model, key)),
    );
    return (await hidden).flatMap(({ documents }) => documents.flatMap(({ ability }) => ability ?? []));
  }

  function includeImports(): void {
    for (const { file, folder, stamps } of files.values())
      if (folder !== BUILT_IN_FOLDER) watcher?.include([file, ...stamps.keys()]);
  }

  /** One rescan at a time, and at most one waiting. */
  function reload(): Promise<void> {
    if (!isQueued) running = running.then(rescan, rescan);
    isQueued = true;
    return running;
  }

  return {
    events,
    userFolders: dirs.filter((folder) => !isBuiltInFolder(folder)),
    snapshot: () => snapshot,
    documents: () => [...files.values()].flatMap(({ checked }) => checked.documents),
    tables(table) {
      const manifests = [...snapshot.abilities.values()].map(({ manifest }) => manifest);
      const named = manifests.flatMap(({ query }) => (query ? rawTablesIn(query.analysis, table) : []));
      // The built-ins read no declared relation, so a site that has only those is spared the look at its tables.
      const readsModel = snapshot.declarations.length > 0 || manifests.some(({ slug }) => !slug.startsWith('flavor/'));
      return [...new Set([...named, ...(readsModel ? snapshot.model.tables(table) : [])])];
    },
    reload,
    async watch() {
      const { watchFolders } = await import('./watch.js');
      watcher ??= watchFolders(
        dirs,
        settings.abilities,
        () => void reload().catch((error: unknown) => events.emit('error', error)),
      );
      includeImports();
    },
    async close() {
      await watcher?.close();
    },
  };
}
