import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { didYouMean } from '../diagnostics/diagnostic.js';
import { displayPath, formatPretty } from '../diagnostics/format.js';
import { counted, paint, plain } from '../diagnostics/terminal.js';
import { draftFiles } from '../discovery/files.js';
import { NEWEST_ROWS } from '../discovery/owners.js';
import { COUNTED_ROWS, countRows, findSubjects, type Subject, type Subjects } from '../discovery/subjects.js';
import { openSurvey, type Survey } from '../discovery/survey.js';
import { codeOf } from '../errors.js';
import type { OpenShop } from '../hosting/shop.js';
import { OWN_NAMESPACES } from '../manifest/relations/declaration.js';
import { isInstalled } from '../manifest/types.js';
import { checkFolders } from '../manifest/validate.js';
import { shortNameOf } from '../model/model.js';
import { writeFileAtomically } from '../state/atomic-write.js';
import { withShop } from './open-app.js';
import { note, print, printJson, UsageError, type Flags } from './output.js';
import { refreshTypes } from './refresh-types.js';

interface DiscoverFlags extends Flags {
  readonly all?: boolean;
  readonly namespace: string;
}

export async function run(names: readonly string[], flags: DiscoverFlags): Promise<number> {
  const { all, namespace } = flags;
  if (!/^[a-z][a-z\d_-]{0,39}$/.test(namespace) || OWN_NAMESPACES.includes(namespace))
    throw new UsageError('A namespace is lower-case letters, digits, _ and -, such as acme. shop and site are ours.');
  if (all && names.length > 0) throw new UsageError('Give names or --all, and not both.');
  return withShop(flags, async (shop) => {
    const survey = await openSurvey(shop, await shop.site());
    const subjects = await findSubjects(survey);
    if (!all && names.length === 0) return list(survey, subjects, flags);
    return write(shop, survey, all ? subjects : choose(survey, subjects, names), flags);
  });
}

async function list(survey: Survey, { postTypes, tables, extensions }: Subjects, { format }: Flags): Promise<number> {
  const countedTables: Subject[] = [];
  for (const table of tables) {
    const rows = await countRows(survey, table).catch((error: unknown) => {
      if (!codeOf(error)?.startsWith('ER_')) throw error;
      return table.rows;
    });
    countedTables.push({ name: table.name, rows });
  }
  const meta = extensions.map(({ relation, fields, keys }) => {
    const rowsOf = (key: string): number =>
      keys.find(({ name }) => name.toLowerCase() === key.toLowerCase())?.owners ?? 0;
    return [shortNameOf(relation), fields.map(({ key }) => ({ name: key, rows: rowsOf(key) }))] as const;
  });
  if (format === 'json') {
    printJson({ post_types: postTypes, tables: countedTables, meta_keys: Object.fromEntries(meta) });
    return 0;
  }

  const sections = [
    ['Post types', postTypes] as const,
    ...meta.map(([owner, keys]) => [`Meta keys of ${owner}, among the newest ${NEWEST_ROWS}`, keys] as const),
    ['Tables', countedTables] as const,
  ].filter(([, found]) => found.length > 0);
  for (const [heading, found] of sections) {
    const width = Math.max(...found.map(({ name }) => plain(name).length));
    print(paint('bold', heading));
    for (const { name, rows } of found)
      print(
        `  ${plain(name).padEnd(width)}  ${found === countedTables && rows >= COUNTED_ROWS ? 'about ' : ''}${counted(rows, 'row')}`,
      );
    print('');
  }
  print(
    sections.length === 0
      ? 'Relations cover all that was found.'
      : 'No relation covers these yet. "flavor-mcp discover NAME…" writes a file for each that you name, and --all for all.',
  );
  return 0;
}

/** A name is a post type's, a table's with or without its prefix, a meta key, or `orders` and the like for all their keys. */
function choose(
  { scope, covered }: Survey,
  { postTypes, tables, extensions }: Subjects,
  names: readonly string[],
): Subjects {
  const wanted = names.flatMap((name) => [name, name.replace(scope.site.prefix, '')]).map((name) => name.toLowerCase());
  const isWanted = (name: string): boolean => wanted.includes(name.toLowerCase());
  const known = [
    ...[...postTypes, ...tables].map(({ name }) => name),
    ...extensions.flatMap(({ relation, fields }) => [shortNameOf(relation), ...fields.map(({ key }) => key)]),
  ];
  for (const name of names) {
    const spellings = [name, name.replace(scope.site.prefix, '')].map((one) => one.toLowerCase());
    if (known.some((one) => spellings.includes(one.toLowerCase()))) continue;
    if (!covered.postTypes.has(name) && !spellings.some((one) => covered.tables.has(one)))
      throw new UsageError(
        `"${name}" is not among what "flavor-mcp discover" lists.${didYouMean(name, known)} Nothing was written.`,
      );
    print(`Skipped ${plain(name)}. A relation covers it already.`);
  }
  return {
    postTypes: postTypes.filter(({ name }) => isWanted(name)),
    tables: tables.filter(({ name }) => isWanted(name)),
    extensions: extensions
      .map((one) => ({
        ...one,
        fields: one.fields.filter(({ key }) => isWanted(key) || isWanted(shortNameOf(one.relation))),
      }))
      .filter(({ fields }) => fields.length > 0),
  };
}

async function write(
  { config }: OpenShop,
  survey: Survey,
  chosen: Subjects,
  { namespace }: DiscoverFlags,
): Promise<number> {
  const { dirs } = config.abilities;
  const folder = dirs.find((one) => !isInstalled(one)) ?? resolve('abilities.d');
  const has = (file: string): boolean =>
    ['yaml', 'yml'].some((ending) => existsSync(join(folder, `${file}.${ending}`)));
  const written: string[] = [];
  for await (const outcome of draftFiles(survey, chosen, { namespace, has })) {
    if ('reason' in outcome) {
      print(`Skipped ${plain(outcome.subject)}. ${outcome.reason}`);
      continue;
    }
    const file = join(folder, outcome.file);
    writeFileAtomically(file, outcome.text);
    written.push(file);
    const questions = outcome.drafts.flatMap(({ columns }) => columns.filter(({ question }) => question)).length;
    const relations = outcome.drafts.map(({ head }) => head.relation ?? `more columns for ${head.extend}`).join(', ');
    print(
      `Wrote ${plain(displayPath(file))}: ${relations}${questions > 0 ? `, with ${counted(questions, 'question')} for you` : ''}`,
    );
  }
  if (written.length === 0) {
    print('Nothing was written.');
    return 0;
  }
  const { documents, declared, diagnostics } = await checkFolders([folder], config.fields, dirs);
  await refreshTypes([folder], documents, declared);
  const faults = diagnostics.filter(({ file }) => written.includes(file));
  for (const fault of faults) note(formatPretty(fault));
  print(
    '\nText is masked until you say otherwise. Next: read the files, write "personal: false" where anyone may see a column,\nand run "flavor-mcp validate --db".',
  );
  return faults.length > 0 ? 1 : 0;
}
