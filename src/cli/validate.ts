import { isDeepStrictEqual } from 'node:util';
import type { Settings } from '../config/config.js';
import { errorAt, isError, type Diagnostic } from '../diagnostics/diagnostic.js';
import { displayPath, formatGithub, formatPretty } from '../diagnostics/format.js';
import { counted, paint } from '../diagnostics/terminal.js';
import type { Connected } from '../manifest/check-database.js';
import { findManifests, isBuiltInFolder, statOf } from '../manifest/discover.js';
import { tokenCost, toolOf } from '../manifest/tool.js';
import { checkFolders, inFileOrder, validateFolders, type Validation } from '../manifest/validate.js';
import { abilityFolders, optionalSettings } from './folders.js';
import { note, print, printJson, untilStopped, type Flags } from './output.js';
import { refreshTypes } from './refresh-types.js';

interface ValidateFlags extends Flags {
  readonly db?: boolean;
  readonly fix?: boolean;
  readonly watch?: boolean;
  readonly strict?: boolean;
}

/** The database that --db or --demo names. */
type Live = Connected & { readonly config: Settings };

export async function run(named: readonly string[], flags: ValidateFlags): Promise<number> {
  if (!flags.db && !flags.demo) return validate(named, flags);
  const { onlyShopOf, withApp } = await import('./open-app.js');
  return withApp(flags, (app) => {
    const { config, database, site } = onlyShopOf(app);
    return validate(named, flags, async () => ({ config, database, site: await site() }));
  });
}

async function validate(
  named: readonly string[],
  flags: ValidateFlags,
  connect?: () => Promise<Live>,
): Promise<number> {
  const folders = abilityFolders(named, flags);
  const settings = optionalSettings(flags, 'fields', ...(named.length === 0 ? (['abilities'] as const) : []));
  for (const { name, abilities, fields } of named.length === 0 ? (settings?.shops ?? []) : [])
    if (!isDeepStrictEqual([abilities.dirs, fields], [folders, settings?.fields]))
      note(`The shop ${name} has its own folders or fields: check them with --shop ${name}.`);
  const surroundings = {
    fields: settings?.fields,
    isBesideBuiltIns: named.length === 0 && (settings?.abilities.builtin ?? true),
    folders: settings?.abilities.dirs ?? [],
  };

  async function check(): Promise<Validation> {
    const live = await connect?.();
    const unfixed = flags.fix ? await fixFolders(folders, settings, live) : [];
    const validation = await validateFolders(folders, surroundings);
    const isEmpty =
      [validation.documents, validation.declarations, validation.prompts, validation.diagnostics].flat().length === 0;
    const empty = folders.filter((folder) => isEmpty || (named.length > 0 && !statOf(folder)));
    const found = [
      ...validation.diagnostics.filter((diagnostic) => !unfixed.some(({ explains }) => explains(diagnostic))),
      ...empty.map(noManifest),
      ...unfixed.map(({ problem }) => problem),
      ...(live ? await onDatabase(validation, live) : []),
    ];
    const diagnostics = inFileOrder(found).map((diagnostic) =>
      flags.strict ? { ...diagnostic, severity: 'error' as const } : diagnostic,
    );
    validation.notices.forEach((notice) => note(notice));
    report({ ...validation, diagnostics }, flags);
    return { ...validation, diagnostics };
  }

  if (flags.watch) return watch(folders, check);
  return (await check()).diagnostics.some(isError) || folders.length === 0 ? 1 : 0;
}

const noManifest = (file: string): Diagnostic =>
  errorAt(
    { file, line: 1, column: 1 },
    'no-manifest',
    'No manifest (.yaml or .yml) was found here.',
    'Name the right folder, or write one with "flavor-mcp new acme/example".',
  );

interface Unfixed {
  readonly problem: Diagnostic;
  /** Whether this is one of the errors whose only advice is to run --fix. */
  readonly explains: (diagnostic: Diagnostic) => boolean;
}

async function fixFolders(folders: readonly string[], settings: Settings | undefined, live?: Live): Promise<Unfixed[]> {
  const [{ fixManifest, isFixable }, { isInstalled }] = await Promise.all([
    import('../manifest/fix.js'),
    import('../manifest/types.js'),
  ]);
  const { documents } = await checkFolders(
    folders.filter((folder) => !isInstalled(folder)),
    settings?.fields,
    [...folders, ...(settings?.abilities.dirs ?? [])],
  );
  const unfixed: Unfixed[] = [];
  // Last first, so that new lines move no document that is still to come.
  for (const checked of documents.filter(isFixable).toReversed()) {
    const { problem, questions } = await fixManifest(checked, live);
    const explains = ({ file, rule, fix }: Diagnostic): boolean =>
      file === checked.file && rule === 'missing-key' && fix.includes('--fix');
    if (problem) unfixed.push({ problem, explains });
    else note(`Completed ${checked.slug ?? 'a manifest'} in ${displayPath(checked.file)}.`);
    for (const question of questions) note(`  ${question}`);
  }
  return unfixed;
}

/** What this site cannot serve is passed over: its tables may well be missing. */
async function onDatabase(
  { manifests, declarations, declared: { model, accepted } }: Validation,
  live: Live,
): Promise<Diagnostic[]> {
  const [{ checkOnDatabase }, { checkDeclarationOnDatabase, whyNotForSite }, { whyRequirementFails }] =
    await Promise.all([
      import('../manifest/check-database.js'),
      import('../manifest/relations/check-database.js'),
      import('../catalog/availability.js'),
    ]);
  const diagnostics: Diagnostic[] = [];
  async function check(name: string, reason: string | undefined, find: () => Promise<Diagnostic[]>): Promise<void> {
    if (reason) note(`${name} was not checked on this database. ${reason}`);
    else diagnostics.push(...(await find()));
  }
  for (const one of declarations.filter((declaration) => accepted.includes(declaration)))
    await check(one.name, whyNotForSite(one, model, live.site), () => checkDeclarationOnDatabase(one, model, live));
  for (const one of manifests.filter(({ sql }) => sql !== undefined))
    await check(one.slug, whyRequirementFails(live.config, live.site, one, model), () =>
      checkOnDatabase(one, model, live),
    );
  return diagnostics;
}

function report({ diagnostics, manifests, documents, declarations, prompts }: Validation, { format }: Flags): void {
  const tools = manifests.map((manifest) => ({ slug: manifest.slug, tokens: tokenCost(toolOf(manifest)) }));
  if (format === 'json') {
    return printJson({
      diagnostics: diagnostics.map((diagnostic) => ({ ...diagnostic, file: displayPath(diagnostic.file) })),
      tools,
    });
  }
  for (const diagnostic of diagnostics)
    print(format === 'github' ? formatGithub(diagnostic) : formatPretty(diagnostic));
  const width = Math.max(...tools.map(({ slug }) => slug.length));
  for (const { slug, tokens } of tools) print(paint('dim', `${slug.padEnd(width)}  ~${tokens} tokens`));
  const errors = diagnostics.filter(isError).length;
  const total = tools.reduce((sum, { tokens }) => sum + tokens, 0);
  const findings = `${counted(errors, 'error')}, ${counted(diagnostics.length - errors, 'warning')}`;
  const relations = declarations.length > 0 ? `${counted(declarations.length, 'relation')}, ` : '';
  const ofPrompts = prompts.length > 0 ? `${counted(prompts.length, 'prompt')}, ` : '';
  const abilities = `${counted(documents.length, 'ability', 'abilities')}, ~${total} tokens`;
  print(paint(errors > 0 ? 'red' : 'green', `${relations}${ofPrompts}${abilities}: ${findings}`));
}

async function watch(folders: readonly string[], check: () => Promise<Validation>): Promise<number> {
  const stopped = untilStopped();
  const { watchFolders } = await import('../catalog/watch.js');
  let code: readonly string[] = [];
  let seen: string | undefined;
  let running = Promise.resolve();
  const stamps = (files: readonly string[]): string =>
    JSON.stringify(files.map((file) => [file, statOf(file)?.ctimeMs, statOf(file)?.size]));

  async function checkIfChanged(): Promise<void> {
    const manifests = stamps(findManifests(folders).map(({ file }) => file));
    if (manifests + stamps(code) === seen) return;
    const before = stamps(code);
    const validation = await check();
    const isSameCode = validation.code.join() === code.join();
    code = validation.code;
    seen = manifests + (isSameCode ? before : stamps(code));
    watcher.include(code);
    await refreshTypes(
      folders.filter((folder) => !isBuiltInFolder(folder)),
      validation.documents,
      validation.declared,
    );
    note('Watching for changes…');
  }

  const queue = (): void => void (running = running.then(checkIfChanged).catch((error: Error) => note(error.message)));
  const watcher = watchFolders(folders, { watch: 'events', poll_ms: 1000 }, queue);
  queue();
  await stopped;
  await Promise.all([watcher.close(), running]);
  return 0;
}
