// The first reading: which tables each file of a backup makes and fills. It runs nothing, so a backup that is refused has
// not touched a server.
import { posix } from 'node:path';
import { SetupError } from '../errors.js';
import { cutShort, watched } from './bytes.js';
import { membersOf, TooLargeError, type Backup, type Member } from './members.js';
import { stepsIn } from './steps.js';
import { readPackage, type WpressPackage } from './wpress.js';

export interface TableName {
  /** Empty where the dump has no USE. */
  readonly database: string;
  readonly name: string;
}

export interface SurveyedFile {
  readonly name: string;
  readonly bytes: number;
  readonly made: readonly TableName[];
  readonly filled: readonly TableName[];
  /** Why it cannot be loaded. That matters only if the file is part of the database. */
  readonly error?: SetupError;
}

export interface Survey {
  readonly files: readonly SurveyedFile[];
  /** By folder. */
  readonly packages: ReadonlyMap<string, WpressPackage>;
}

/** What the tools write at the start and undo at the end. These show a cut that fell between two statements. */
const BRACKETS = [
  [
    /^SET\s+@OLD_(CHARACTER_SET_CLIENT|SQL_MODE|TIME_ZONE)\s*=/i,
    /^SET\b.*=\s*(IFNULL\s*\(\s*)?@OLD_(CHARACTER_SET_CLIENT|SQL_MODE|TIME_ZONE)/is,
  ],
  [/^START\s+TRANSACTION/i, /^COMMIT/i],
  [/^LOCK\s+TABLES/i, /^UNLOCK\s+TABLES/i],
] as const;
/** Duplicator undoes nothing, and ends with this comment. */
const CLOSING_COMMENT = /\/\* DUPLICATOR_MYSQLDUMP_EOF \*\/\s*$/;
const TAIL_BYTES = 128;

export async function survey(backup: Backup): Promise<Survey> {
  const files: SurveyedFile[] = [];
  const packages = new Map<string, WpressPackage>();
  for await (const member of membersOf(backup)) {
    const { dir, base } = posix.parse(member.name);
    if (base === 'package.json') packages.set(dir, await readPackage(member.bytes));
    else files.push(await surveyFile(member));
  }
  return { files, packages };
}

async function surveyFile(member: Member): Promise<SurveyedFile> {
  const tables = { table: new Map<string, TableName>(), rows: new Map<string, TableName>() };
  const open = new Set<RegExp>();
  let [bytes, tail] = [0, ''];
  function onChunk(chunk: Buffer): void {
    bytes += chunk.length;
    tail = (tail + chunk.subarray(-TAIL_BYTES).toString('latin1')).slice(-TAIL_BYTES);
  }
  let error: SetupError | undefined;
  try {
    for await (const { kind, name, database, code } of stepsIn(watched(member.bytes, onChunk), member.label)) {
      if (kind === 'table' || kind === 'rows') tables[kind].set(`${database}\0${name}`, { database, name });
      for (const [opening, closing] of kind === 'needless' ? BRACKETS : []) {
        if (opening.test(code)) open.add(opening);
        if (closing.test(code)) open.delete(opening);
      }
    }
    if (open.size > 0 && !CLOSING_COMMENT.test(tail))
      error = cutShort(member.label, 'the lines that close a dump are missing');
  } catch (thrown) {
    if (!(thrown instanceof SetupError) || thrown instanceof TooLargeError) throw thrown;
    error = thrown;
  }
  return { name: member.name, bytes, made: [...tables.table.values()], filled: [...tables.rows.values()], error };
}
