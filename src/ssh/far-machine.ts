// The far machine's files and its WP-CLI, as reading a wp-config.php needs them.
import { posix } from 'node:path';
import type { SshConfig } from '../config/database.js';
import { MAX_PHP_BYTES, tooLarge, type Machine, type SiteHost } from '../config/machine.js';
import { SetupError } from '../errors.js';
import { openShell, quoted, type Answer, type FarShell } from './far-shell.js';

const MAX_FILES = 30;
const MISSING = 44;
/** WP-CLI starts PHP, and may start WordPress. */
const WP_CLI_MS = 30_000;

export interface FarMachine extends SiteHost {
  /** The login, if one was needed. The caller ends it. */
  openedShell(): Promise<FarShell | undefined>;
}

export function farMachine(ssh: SshConfig): FarMachine {
  let shell: Promise<FarShell> | undefined;
  const ask = async (command: string, limitMs?: number): Promise<Answer> =>
    (await (shell ??= openShell(ssh))).run(command, limitMs);

  async function absolute(given: string): Promise<string> {
    const home = given.startsWith('/') ? '/' : (await ask('pwd')).output.toString().trim();
    return posix.resolve(home, given.replace(/^~\//, ''));
  }

  /**
   * Reading PHP does not wait, so `work` runs on the files fetched so far, and again with the first one that it missed.
   * It never sees this machine's files or variables: a far wp-config.php could send them to its database as a password.
   */
  const visit: SiteHost['visit'] = async (given, work) => {
    const file = await absolute(given);
    const answers = new Map<string, Answer>();
    const missed = [file];

    function answerFor(path: string): Answer {
      if (!answers.has(path) && !path.includes('\0')) missed.push(path);
      return answers.get(path) ?? { code: MISSING, output: Buffer.alloc(0) };
    }
    const machine: Machine = {
      exists: (path) => answerFor(path).code !== MISSING,
      read(path) {
        const { code, output } = answerFor(path);
        if (code !== 0)
          throw new SetupError(`${path} ${code === MISSING ? 'does not exist' : 'cannot be read'} on ${ssh.host}.`);
        if (output.length > MAX_PHP_BYTES) throw tooLarge(path);
        return output;
      },
      variable: () => undefined,
    };

    for (;;) {
      const [path = file] = missed.splice(0);
      const there = quoted(posix.resolve(posix.dirname(file), path));
      answers.set(path, await ask(`test -e ${there} || exit ${MISSING}; head -c ${MAX_PHP_BYTES + 1} ${there}`));
      const isLast = (): boolean => missed.length === 0 || answers.size >= MAX_FILES;
      try {
        const result = work(machine, file);
        if (isLast()) return result;
      } catch (error) {
        if (isLast()) throw error;
      }
    }
  };

  return {
    visit,
    async runWpCli(words, wpConfig) {
      const folder = wpConfig === undefined ? '.' : posix.dirname(await absolute(wpConfig));
      const { code, output } = await ask(`cd ${quoted(folder)} && wp ${words.map(quoted).join(' ')}`, WP_CLI_MS);
      return { code, output: output.toString() };
    },
    openedShell: async () => shell?.catch(() => undefined),
  };
}
