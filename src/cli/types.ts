import { join } from 'node:path';
import { isError } from '../diagnostics/diagnostic.js';
import { displayPath, formatLine } from '../diagnostics/format.js';
import { plain } from '../diagnostics/terminal.js';
import { SetupError } from '../errors.js';
import { generateTypes, holds, isInstalled, TYPES_FILE, writeTypes } from '../manifest/types.js';
import { checkFolders } from '../manifest/validate.js';
import { abilityFolders, optionalSettings } from './folders.js';
import { note, print, type Flags } from './output.js';

export async function run(named: readonly string[], flags: Flags & { readonly check?: boolean }): Promise<number> {
  const folders = abilityFolders(named, flags);
  const { fields, abilities } = optionalSettings(flags, 'fields') ?? {};
  const others = [...folders, ...(abilities?.dirs ?? [])];
  const all = await Promise.all(
    folders.map(async (folder) => ({ folder, ...(await checkFolders([folder], fields, others)) })),
  );
  const checked = all.filter(
    ({ documents, declarations, diagnostics }) => documents.length + declarations.length + diagnostics.length > 0,
  );
  if (checked.length === 0) throw new SetupError(`No manifest was found in ${folders.map(displayPath).join(', ')}.`);

  let hasFailed = false;
  for (const { folder, documents, declared, diagnostics } of checked) {
    if (isInstalled(folder)) {
      print(`${plain(displayPath(folder))} is an installed package, and is left as it is.`);
      continue;
    }
    const file = join(folder, TYPES_FILE);
    const declarations = await generateTypes(documents, declared);
    // An error matters here only where it leaves an ability without types.
    const harmless = new Set(documents.flatMap((document) => (document.isTypeable ? document.diagnostics : [])));
    const blocking = diagnostics.filter((diagnostic) => isError(diagnostic) && !harmless.has(diagnostic));
    for (const diagnostic of blocking) note(formatLine(diagnostic));

    const isStale = flags.check === true && !holds(file, declarations);
    if (!flags.check) writeTypes(folder, declarations);
    print(
      `${plain(displayPath(file))} ${isStale ? 'is stale: run "flavor-mcp types".' : flags.check ? 'is up to date.' : 'written.'}`,
    );
    hasFailed ||= isStale || blocking.length > 0;
  }
  return hasFailed ? 1 : 0;
}
