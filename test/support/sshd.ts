import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { ENV, launch, project, write } from './cli.js';
import { listening } from './programs.js';
import { freePort } from './wait.js';

export function makeKey(file = join(project(), 'key')) {
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', file]);
  return { file, line: readFileSync(`${file}.pub`, 'utf8') };
}

/** Our own sshd on loopback, with its own keys. `more` are lines for its config. */
export async function startSshd(...more: string[]) {
  const [port, folder, hostKey] = [await freePort(), project(), makeKey()];
  const key = makeKey(join(folder, 'my key %d'));
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${hostKey.file}`,
    `AuthorizedKeysFile ${join(folder, 'authorized_keys')}`,
    'PidFile none',
    'StrictModes no',
    'UsePAM no',
    'PasswordAuthentication no',
    'MaxStartups 100',
  ];
  write(folder, { sshd_config: [...more, ...settings, ''].join('\n'), authorized_keys: key.line });
  // Run by root, it wants the folder that its service would make.
  if (process.getuid?.() === 0) mkdirSync('/run/sshd', { recursive: true, mode: 0o755 });
  const sshd = execFileSync('which', ['sshd'], { env: ENV, encoding: 'utf8' }).trim();
  const running = launch(sshd, ['-D', '-e', '-f', join(folder, 'sshd_config')], folder);
  await Promise.race([listening(port), running.done.then(({ stderr }) => Promise.reject(new Error(stderr)))]);

  /** The keys under `database.ssh`, for this server at its own port or at a proxy's. */
  const reachedAt = (at = port, knownKey = hostKey.line) => ({
    host: '127.0.0.1',
    port: at,
    user: userInfo().username,
    key_file: key.file,
    known_hosts: join(project({ 'known hosts': knownKey && `[127.0.0.1]:${at} ${knownKey}` }), 'known hosts'),
  });
  const logins = () => running.output.stderr.match(/^Accepted /gm)?.length ?? 0;
  return { port, reachedAt, logins, stop: () => (running.child.kill(), Promise.resolve()) };
}

/** The processes whose command line holds this text, which must be the test's own. */
export const processesWith = (text: string) =>
  execFileSync('ps', ['-ww', '-eo', 'pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(text))
    .map((line) => ({ pid: Number.parseInt(line), line }));
