import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { SshConfig } from '../config/database.js';

/** From the start of ssh to a signed-in link. */
export const LOGIN_MS = 10_000;
const KEPT_CHARACTERS = 8192;

/**
 * Beside ssh waits a shell that reads a pipe from us. When that closes, as it does even if we are killed, the shell
 * ends its process group: ssh, and the ssh of each jump host. Arguments reach ssh as they are.
 */
const WATCHED = 'exec 3<&0; (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 4<&- & exec ssh "$@" <&4 3<&- 4<&-';

/** These come first, and so win over ~/.ssh/config. */
const OPTIONS = [
  'BatchMode=yes',
  'StrictHostKeyChecking=yes',
  'UpdateHostKeys=no',
  `ConnectTimeout=${LOGIN_MS / 1000}`,
  'ServerAliveInterval=15',
  'ServerAliveCountMax=2',
  'ControlMaster=no',
  'ControlPath=none',
  'ControlPersist=no',
  'ForwardAgent=no',
  'ForwardX11=no',
  'RequestTTY=no',
  'RemoteCommand=none',
  'PermitLocalCommand=no',
  'LogLevel=INFO',
];

export interface SshProcess {
  /** The far command's. */
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** The exit code, once all its output has come. */
  readonly ended: Promise<number | null>;
  /** The end of what it wrote to stderr since this was last asked. */
  takeComplaints(): string;
  stop(): void;
}

/** ssh splits an option at spaces, and expands what follows a %. */
const pathOption = (name: string, path: string): string =>
  `${name}="${path.replaceAll(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;

export function startSsh(ssh: SshConfig, flags: readonly string[], command?: string): SshProcess {
  const options = [
    ...OPTIONS,
    ...(ssh.key_file ? [pathOption('IdentityFile', ssh.key_file), 'IdentitiesOnly=yes'] : []),
    ...(ssh.known_hosts ? [pathOption('UserKnownHostsFile', ssh.known_hosts)] : []),
  ];
  const words = [
    ...options.flatMap((option) => ['-o', option]),
    ...(ssh.user ? ['-l', ssh.user] : []),
    ...(ssh.port ? ['-p', String(ssh.port)] : []),
    ...flags,
    '--',
    ssh.host,
    ...(command ? [command] : []),
  ];
  // Detached, it has no terminal to ask on. A jump host's ssh does not inherit BatchMode.
  const child = spawn('/bin/sh', ['-c', WATCHED, 'sh', ...words], {
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'ignore', 'pipe'],
    env: { ...process.env, SSH_ASKPASS_REQUIRE: 'never' },
  }) as ChildProcessWithoutNullStreams;
  const stdin = child.stdio[4] as Writable;
  let complaints = '';
  child.stderr
    .setEncoding('utf8')
    .on('data', (text: string) => (complaints = (complaints + text).slice(-KEPT_CHARACTERS)));
  for (const input of [child.stdin, stdin]) input.on('error', () => {});
  return {
    stdin,
    stdout: child.stdout,
    ended: once(child, 'close').then(
      ([code]) => code as number | null,
      () => null,
    ),
    takeComplaints() {
      const taken = complaints;
      complaints = '';
      return taken;
    },
    stop: () => void child.stdin.destroy(),
  };
}
