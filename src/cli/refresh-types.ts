import { displayPath } from '../diagnostics/format.js';
import { codeOf, messageOf } from '../errors.js';
import type { Checked } from '../manifest/check.js';
import type { Declared } from '../manifest/relations/declare.js';
import { note } from './output.js';

const READ_ONLY = ['EACCES', 'EPERM', 'EROFS'];

/** For the editor's sake, where a folder is writable. Nothing depends on the result. */
export async function refreshTypes(
  folders: readonly string[],
  documents: readonly Checked[],
  declared: Pick<Declared, 'model' | 'accepted'>,
): Promise<void> {
  for (const folder of folders) {
    const own = documents.filter((document) => document.folder === folder);
    if (own.length === 0 && !declared.accepted.some((one) => one.folder === folder)) continue;
    const { generateTypes, isInstalled, writeTypes } = await import('../manifest/types.js');
    if (isInstalled(folder)) continue;
    try {
      writeTypes(folder, await generateTypes(own, declared));
    } catch (error) {
      if (!READ_ONLY.includes(codeOf(error) ?? ''))
        note(`The types in ${displayPath(folder)} were not refreshed: ${messageOf(error)}`);
    }
  }
}
