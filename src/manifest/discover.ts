import { readdirSync, readFileSync, realpathSync, statSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ManifestLocation } from './manifest.js';

export const BUILT_IN_FOLDER = fileURLToPath(new URL('../../abilities.d', import.meta.url));

const TEMPLATES = fileURLToPath(new URL('../../assets/templates', import.meta.url));

/** What `init` writes, and what the demo and a backup serve in its place. It is no built-in, so an upgrade exposes nothing new. */
export const USUAL_EXPLORE: ManifestLocation = { file: join(TEMPLATES, 'explore.yaml'), folder: TEMPLATES };

/** Whether a file has an `explore`. By the text, since a broken one counts too: it may have been narrower than ours. */
export const hasExplore = (text: string): boolean => /^[\s"']*explore["']? *:|site\/explore/m.test(text);

export const isSkipped = (name: string): boolean => name.startsWith('.') || name === 'node_modules';

/** Undefined for what cannot be reached: a file that is gone, a dangling link, a loop of links. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const statOf = (path: string): Stats | undefined => attempt(() => statSync(path));

export const textOf = (file: string): string | undefined => attempt(() => readFileSync(file, 'utf8'));

const realPathOf = (path: string): string => attempt(() => realpathSync.native(path)) ?? path;

export const isBuiltInFolder = (folder: string): boolean => realPathOf(folder) === realPathOf(BUILT_IN_FOLDER);

/** Links are followed, as a ConfigMap needs, and a file that is reached twice is listed once. */
export function findManifests(folders: readonly string[]): ManifestLocation[] {
  const seen = new Set<string>();
  const walk = (path: string, folder: string): ManifestLocation[] => {
    const stats = statOf(path);
    const isManifest = stats?.isFile() === true && /\.ya?ml$/i.test(path);
    if (!isManifest && !stats?.isDirectory()) return [];
    const real = realPathOf(path);
    if (seen.has(real)) return [];
    seen.add(real);
    if (isManifest) return [{ file: path, folder }];
    const names = (attempt(() => readdirSync(path)) ?? []).filter((name) => !isSkipped(name));
    return names.toSorted().flatMap((name) => walk(join(path, name), folder));
  };
  return folders.flatMap((folder) => walk(folder, folder));
}
