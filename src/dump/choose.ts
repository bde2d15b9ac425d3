// The survey and the operator's flags go in, and the one site to load comes out, with the files that hold it.
import { posix } from 'node:path';
import { shellWord } from '../diagnostics/terminal.js';
import { SetupError } from '../errors.js';
import { prefixesAmong } from '../wordpress/prefixes.js';
import type { SurveyedFile } from './survey.js';

export interface DumpedSite {
  readonly files: readonly SurveyedFile[];
  /** As the dump's USE names it, or empty. */
  readonly database: string;
  /** What `--database` calls it. Of several dumps in one archive, that is the file or the folder. */
  readonly label: string;
  readonly basePrefix: string;
  readonly blogId: number;
  readonly prefix: string;
  readonly hasOrders: boolean;
}

export interface Choice {
  readonly database?: string;
  readonly tablePrefix?: string;
}

const NAMED_FILES = 3;

interface Dump {
  readonly name: string;
  readonly files: readonly SurveyedFile[];
}

export function chooseSite(path: string, files: readonly SurveyedFile[], choice: Choice): DumpedSite {
  const dumps = dumpsAmong(files);
  const sites = dumps.flatMap((dump) => {
    const own = sitesIn(dump.files);
    if (dumps.length === 1) return own;
    const hasSeveral = new Set(own.map((site) => site.database)).size > 1;
    return own.map((site) => ({ ...site, label: hasSeveral ? `${dump.name}:${site.database}` : dump.name }));
  });
  const isChosenByName = dumps.some(({ name }) => name !== '' && name === choice.database);
  if (sites.length === 0) throwFirstError(files);
  // A broken dump of WordPress may be the very backup that is meant, so an older one beside it is not taken in silence.
  const others = files.filter((file) => !dumps.some((dump) => dump.files.includes(file)) || dumps.length > 1);
  const hint = ` To load another dump in it, add: ${dumps.map(({ name }) => `--database ${shellWord(name)}`).join(' or ')}`;
  if (!isChosenByName) throwFirstError(others.filter(isOfWordPress), hint);
  if (files.length === 0)
    throw new SetupError(
      `${path} holds no database: there is no .sql file in it, outside plugins and themes. If the database is in an archive of its own, name that one.`,
    );
  const site = pick(path, sites, choice, dumps.length === 1 && isChosenByName ? undefined : choice.database);
  throwFirstError(site.files);
  return site;
}

/** Those that a dump of WordPress begins with, whichever way it is sorted, and those that it cannot lack. */
const TELLING_TABLE = /_(?:actionscheduler_\w+|commentmeta|comments|options|postmeta|posts|usermeta)$/;
const isOfWordPress = ({ made }: SurveyedFile): boolean => made.some(({ name }) => TELLING_TABLE.test(name));

function throwFirstError(files: readonly SurveyedFile[], hint = ''): void {
  const [largest] = files.filter(({ error }) => error).toSorted((a, b) => b.bytes - a.bytes);
  if (largest?.error) throw new SetupError(largest.error.message + hint);
}

/**
 * A file that holds a site is a dump by itself. The other files of its folder may be one together, with a file for each
 * table, or may be the further parts of a dump that was split.
 */
function dumpsAmong(files: readonly SurveyedFile[]): Dump[] {
  const folderOf = ({ name }: SurveyedFile): string => `${posix.dirname(name)}/`;
  return [...new Set(files.map(folderOf))].flatMap((folder) => {
    const own = files.filter((file) => folderOf(file) === folder);
    const whole = own.filter((file) => sitesIn([file]).length > 0);
    const rest = own.filter((file) => !whole.includes(file));
    const isOne = sitesIn(rest).length > 0;
    const partsOf = (first: SurveyedFile): SurveyedFile[] =>
      isOne || whole.length > 1 ? [] : rest.filter((file) => continues(first, file));
    return [
      ...whole.map((file) => ({ name: file.name, files: [file, ...partsOf(file)] })),
      ...(isOne ? [{ name: folder, files: rest }] : []),
    ];
  });
}

/** It has tables or rows of that site, and makes none of its tables again. */
function continues(first: SurveyedFile, { made, filled }: SurveyedFile): boolean {
  const known = new Set(first.made.map(({ name }) => name));
  const prefixes = prefixesAmong([...known]);
  const isOfSite = [...made, ...filled].some(({ name }) => prefixes.some((prefix) => name.startsWith(prefix)));
  return isOfSite && !made.some(({ name }) => known.has(name));
}

/** Which files of an archive or a folder are in the copy, and which with tables are not. */
export function noticesOnFiles(all: readonly SurveyedFile[], { files }: DumpedSite): string[] {
  const namesOf = (some: readonly SurveyedFile[]): string =>
    some
      .slice(0, NAMED_FILES)
      .map(({ name }) => name)
      .join(', ') + (some.length > NAMED_FILES ? ` and ${some.length - NAMED_FILES} more` : '');
  const passed = all.filter((file) => !files.includes(file) && file.made.length + file.filled.length > 0);
  return passed.length === 0 ? [] : [`The copy is of ${namesOf(files)}. Passed over: ${namesOf(passed)}.`];
}

function sitesIn(files: readonly SurveyedFile[]): DumpedSite[] {
  const [made, filled] = [files.flatMap((file) => file.made), files.flatMap((file) => file.filled)];
  return [...new Set(made.map(({ database }) => database))].flatMap((database) => {
    const namesOf = (tables: typeof made): string[] =>
      tables.flatMap((table) => (table.database === database ? table.name : []));
    const names = [...new Set(namesOf(made))];
    const withRows = new Set(namesOf(filled));
    return prefixesAmong(names).flatMap((basePrefix) =>
      blogIdsAmong(names, basePrefix).flatMap((blogId) => {
        const prefix = blogId === 1 ? basePrefix : `${basePrefix}${blogId}_`;
        const hasOrders = withRows.has(`${prefix}woocommerce_order_items`);
        const site = { files, database, label: database, basePrefix, blogId, prefix, hasOrders };
        return withRows.has(`${prefix}options`) ? site : [];
      }),
    );
  });
}

function blogIdsAmong(tables: readonly string[], basePrefix: string): number[] {
  const pattern = new RegExp(`^${basePrefix}([1-9]\\d*)_options$`);
  const others = tables.includes(`${basePrefix}blogs`) ? tables.flatMap((name) => pattern.exec(name)?.[1] ?? []) : [];
  return [1, ...others.map(Number)];
}

/** A network with one shop, or none, needs no choice. */
function pick(path: string, sites: readonly DumpedSite[], { tablePrefix }: Choice, label?: string): DumpedSite {
  if (sites.length === 0)
    throw new SetupError(
      `${path} holds no WordPress site: that takes the tables options, posts, users and usermeta, with their rows.`,
    );
  const wanted = sites.filter(
    (site) => site.label === (label ?? site.label) && site.prefix === (tablePrefix ?? site.prefix),
  );
  const [first] = wanted;
  const isOneNetwork = wanted.every((site) => site.label === first?.label && site.basePrefix === first.basePrefix);
  const [shop = first, another] = isOneNetwork ? wanted.filter(({ hasOrders }) => hasOrders) : wanted;
  if (shop && !another) return shop;

  const hasOneDatabase = new Set(sites.map((site) => site.label)).size === 1 && label === undefined;
  const flags = (first ? wanted : sites).map(
    (site) =>
      `  ${hasOneDatabase ? '' : `--database ${shellWord(site.label)} `}--table-prefix ${shellWord(site.prefix)}`,
  );
  const count = `${wanted.length} sites${hasOneDatabase ? '' : ', in more than one database'}`;
  throw new SetupError(`${path} holds ${first ? count : 'no such site'}. Choose one with:\n${flags.join('\n')}`);
}
