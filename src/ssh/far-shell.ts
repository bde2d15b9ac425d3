// One login to the far machine, in which commands run one after another. Hosts block an address that logs in a few
// times in a minute, so the tunnel then takes over this same login.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { SshConfig } from '../config/database.js';
import { MAX_PHP_BYTES } from '../config/machine.js';
import { SetupError } from '../errors.js';
import { failureOf, silence } from './failures.js';
import { LOGIN_MS, startSsh, type SshProcess } from './process.js';

/** What ssh itself, or the shell that could not find it, ends with. */
const NO_LINK = [255, 127];
/** A socket's path holds 104 bytes on macOS, and ssh adds 17 to this one while it sets it up. */
const MAX_CONTROL_PATH = 85;

export const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

export interface Answer {
  readonly code: number;
  readonly output: Buffer;
}

/** An ssh that has a private folder for its sockets. The folder goes when it ends. */
export interface Login {
  readonly process: SshProcess;
  readonly folder: string;
}

export interface FarShell extends Login {
  run(command: string, limitMs?: number): Promise<Answer>;
  /** Adds an `-L` to the login, and says whether that worked. */
  forward(forwarding: string): Promise<boolean>;
}

export function logIn(ssh: SshConfig, flagsFor: (folder: string) => string[], command?: string): Login {
  const folder = mkdtempSync(join(tmpdir(), 'flavor-ssh-'));
  const process = startSsh(ssh, flagsFor(folder), command);
  void process.ended.then(() => rmSync(folder, { recursive: true, force: true }));
  return { process, folder };
}

export async function openShell(ssh: SshConfig): Promise<FarShell> {
  const controlIn = (folder: string): string => join(folder, 'ctl').replaceAll('%', '%%');
  const sharing = (folder: string): string[] =>
    Buffer.byteLength(controlIn(folder)) > MAX_CONTROL_PATH ? [] : ['-M', '-S', controlIn(folder)];
  // The account's own shell may be fish or csh.
  const login = logIn(ssh, (folder) => ['-o', 'ClearAllForwardings=yes', ...sharing(folder)], 'sh');
  const { process, folder } = login;
  let received = Buffer.alloc(0);
  let onData = (): void => {};
  let hasAnswered = false;
  process.stdout.on('data', (chunk: Buffer) => {
    received = Buffer.concat([received, chunk]);
    if (received.length > 2 * MAX_PHP_BYTES) process.stop();
    onData();
  });

  function whyEnded(code: number | null): Error {
    if (code === null) return silence(ssh);
    if (hasAnswered || NO_LINK.includes(code)) return failureOf(ssh, process.takeComplaints());
    return new SetupError(
      `${ssh.host} runs no command for this account: set "database.url" in place of "database.wp_config".`,
    );
  }

  /** The output stands between two marks, since a login script may print too. */
  function run(command: string, limitMs = LOGIN_MS): Promise<Answer> {
    const mark = randomUUID();
    const framed = new RegExp(`<${mark}>(.*)<${mark} (\\d+)>`, 's');
    const timer = setTimeout(() => process.stop(), limitMs);
    received = Buffer.alloc(0);
    process.stdin.write(`printf '<%s>' ${mark}; (${command}) </dev/null; printf '<%s %s>' ${mark} $?\n`);
    return new Promise<Answer>((resolve, reject) => {
      onData = () => {
        const [, output = '', code] = framed.exec(received.toString('latin1')) ?? [];
        if (code === undefined) return;
        hasAnswered = true;
        resolve({ code: Number(code), output: Buffer.from(output, 'latin1') });
      };
      void process.ended.then((code) => reject(whyEnded(code)));
    }).finally(() => clearTimeout(timer));
  }

  const forward = (forwarding: string): Promise<boolean> =>
    promisify(execFile)('ssh', ['-F', '/dev/null', '-S', controlIn(folder), '-O', 'forward', '-L', forwarding, 'far'], {
      timeout: LOGIN_MS,
    }).then(
      () => true,
      () => false,
    );

  await run('true');
  return { ...login, run, forward };
}
