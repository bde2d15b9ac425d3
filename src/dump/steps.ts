// What each statement of a dump is for. One that no backup would hold stops everything.
import { SetupError } from '../errors.js';
import { cutShort, type Bytes } from './bytes.js';
import { MAX_STATEMENT_BYTES, statementsIn, type Statement } from './split.js';
import { ANY_PLACEHOLDER, PLACEHOLDER } from './wpress.js';

type Kind = 'table' | 'rows' | 'change' | 'view' | 'charset' | 'use' | 'needless';

export interface Step extends Statement {
  readonly kind: Kind;
  /** The table, view or database. */
  readonly name: string;
  /** As the last USE named it. */
  readonly database: string;
}

const NAME = '(?:`((?:[^`]|``)+)`|([\\w$]+))';
const pattern = (source: string): RegExp => new RegExp(`^(?:${source.replaceAll(' ', '\\s+')})`, 'i');
const CREATE = 'CREATE (?:OR REPLACE )?(?:ALGORITHM\\s*=\\s*\\w+ )?(?:DEFINER\\s*=\\s*\\S+ )?(?:SQL SECURITY \\w+ )?';

/** The first that matches counts. */
const KINDS: readonly (readonly [Kind, RegExp])[] = [
  ['rows', pattern(`(?:INSERT|REPLACE) (?:(?:DELAYED|IGNORE|LOW_PRIORITY) )*INTO\\s*${NAME}`)],
  ['table', pattern(`CREATE (?:OR REPLACE )?TABLE (?:IF NOT EXISTS )?${NAME}`)],
  ['view', pattern(`${CREATE}VIEW ${NAME}`)],
  ['charset', pattern('SET NAMES\\b')],
  ['use', pattern(`USE\\s*${NAME}`)],
  ['needless', pattern('ALTER TABLE \\S+ (?:DIS|EN)ABLE KEYS')],
  ['change', pattern(`(?:(?:ALTER|DROP|TRUNCATE) TABLE|DROP VIEW|DELETE FROM) (?:IF EXISTS )?${NAME}`)],
  ['change', pattern(`CREATE (?:UNIQUE |FULLTEXT |SPATIAL )?INDEX .*?\\bON ${NAME}`)],
  // Nothing writes to the copy, so it has no use for triggers and events. Nor for accounts, or for replication.
  ['needless', pattern(`(?:${CREATE}|DROP )(?:TRIGGER|PROCEDURE|FUNCTION|EVENT|USER|ROLE|SEQUENCE)\\b`)],
  ['needless', pattern('(?:SELECT|DO) SETVAL\\b')],
  ['needless', pattern('(?:CREATE|ALTER|DROP) (?:DATABASE|SCHEMA)|CHANGE (?:MASTER|REPLICATION)')],
  ['needless', pattern('(?:SET|LOCK|UNLOCK|START|BEGIN|COMMIT|FLUSH|GRANT|ANALYZE|OPTIMIZE)\\b')],
];

/** Percona's mysqldump asks with these, in version comments, whether the server has RocksDB. */
const SERVER_PROBE = pattern('SELECT [^;]*\\bINTO @|(?:DEALLOCATE )?PREPARE\\b|EXECUTE\\b');

const REACHES_OUT = /\bINTO\s+(?:OUTFILE|DUMPFILE)\b|\bLOAD_FILE\s*\(|\b(?:DATA|INDEX)\s+DIRECTORY\b|\bSONAME\s*['"]/i;
const CLIENT_COMMAND = /^(?:source|system|tee|pager|connect|edit)\b/i;

export async function* stepsIn(bytes: Bytes, label: string): AsyncGenerator<Step> {
  let database = '';
  for await (const statement of statementsIn(bytes)) {
    const { kind, name } = classify(statement, label);
    if (kind === 'use') database = name;
    yield { ...statement, kind, name, database };
  }
}

function classify({ text, code, line, flaw }: Statement, path: string): Pick<Step, 'kind' | 'name'> {
  const refuse = (what: string): SetupError => new SetupError(`${path}:${line} ${what} Nothing was loaded.`);
  const [command] = CLIENT_COMMAND.exec(code) ?? [];
  if (command ?? flaw === 'command')
    throw refuse(
      `holds a command for the mysql client (${command ?? 'a backslash, as in \\!'}), which could run a program or read a file.`,
    );
  const [reach] = REACHES_OUT.exec(code) ?? [];
  if (reach)
    throw refuse(`holds ${reach.replace(/\s*[('"]$/, '').toUpperCase()}, which would reach files outside the copy.`);
  if (flaw === 'too-long')
    throw refuse(`starts a row, statement or comment of over ${MAX_STATEMENT_BYTES / 2 ** 20} MB.`);

  const [kind, matching] = KINDS.find(([, one]) => one.test(code)) ?? [];
  // A file that starts with anything else is no dump, whether or not it ends well.
  if (flaw === 'open' && (kind ?? line > 1)) throw cutShort(path, `it ends within the statement of line ${line}`);
  if (!kind && text.startsWith('/*!') && SERVER_PROBE.test(code)) return { kind: 'needless', name: '' };
  if (!kind) {
    const [words] = /^[a-z]{1,20}(?: [a-z]{1,20})?\b/i.exec(code) ?? [];
    throw refuse(`${words ? `starts with "${words}", and ` : ''}is not a statement of a MySQL backup.`);
  }
  const [, quoted, bare = ''] = matching?.exec(code) ?? [];
  const name = Buffer.from(quoted?.replaceAll('``', '`') ?? bare, 'latin1').toString();
  return { kind, name: name.replaceAll(ANY_PLACEHOLDER, PLACEHOLDER) };
}
