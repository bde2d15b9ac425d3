import { basename, dirname, sep } from 'node:path';
import { watch } from 'chokidar';
import type { Settings } from '../config/config.js';
import { isSkipped } from '../manifest/discover.js';

/** An editor's save is a burst of events. */
const SETTLE_MS = 30;

export interface Watcher {
  /** Also watches these files, where they lie outside the folders. */
  include(files: Iterable<string>): void;
  close(): Promise<void>;
}

/**
 * Says when something may have changed; the caller finds out what. Events make that prompt, and the poll makes it
 * certain: events are lost on network mounts, and for a folder that is replaced or appears later.
 */
export function watchFolders(
  folders: readonly string[],
  settings: Pick<Settings['abilities'], 'watch' | 'poll_ms'>,
  onChange: () => void,
): Watcher {
  let settling: NodeJS.Timeout | undefined;
  const wake = (): void => {
    settling ??= setTimeout(() => {
      settling = undefined;
      onChange();
    }, SETTLE_MS);
  };
  const ignored = (path: string): boolean => !folders.includes(path) && isSkipped(basename(path));
  const events =
    settings.watch === 'events' ? watch([...folders], { ignoreInitial: true, ignored, atomic: false }) : undefined;
  // A ConfigMap swap renames an ignored dot-name, which only the raw event shows. After an error the poll carries on.
  events?.on('all', wake).on('ready', wake).on('error', wake);
  events?.on('raw', (_event, name) => {
    if (name === '..data' || /\.(ya?ml|[cm]?[jt]s|json)$/i.test(name ?? '')) wake();
  });
  const poll = settings.watch === 'off' ? undefined : setInterval(onChange, settings.poll_ms);
  const included = new Set<string>();

  return {
    include(files) {
      for (const file of files) {
        const isCovered =
          folders.some((folder) => file.startsWith(folder + sep)) || dirname(file).includes('node_modules');
        if (!isCovered && !included.has(file)) events?.add(file);
        included.add(file);
      }
    },
    async close() {
      clearInterval(poll);
      await events?.close();
      clearTimeout(settling);
    },
  };
}
