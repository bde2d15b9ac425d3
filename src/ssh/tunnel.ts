import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from '../config/connection.js';
import type { SshConfig } from '../config/database.js';
import { NoAnswer } from '../wordpress/connection-errors.js';
import type { Mouth, Tunnel } from '../wordpress/tunnel.js';
import { failureOf, paced, silence, sshFailure } from './failures.js';
import { logIn, type FarShell, type Login } from './far-shell.js';
import { LOGIN_MS, type SshProcess } from './process.js';

const POLL_MS = 10;
/** For ssh's complaint to follow the connection that it closed, and for our goodbyes to leave before it ends. */
const TRAILING_MS = 100;

/** One field of `-L`, in which ssh would otherwise read `:`, `[`, `${` and `%`. */
const field = (text: string): string => text.replaceAll(/[\\:[{]/g, '\\$&');
const pathField = (path: string): string => field(path).replaceAll('%', '%%');

/** Forwards a socket in a private folder, so that no other user of this machine can use the link. The first link is `shell`'s. */
export function createTunnel(ssh: SshConfig, far: Connection, waitMs: number, shell?: FarShell): Tunnel {
  const target = far.socket ? pathField(far.socket) : `${field(far.host)}:${far.port}`;
  const forwardingIn = (folder: string): string => `${pathField(join(folder, 'db'))}:${target}`;
  let link = shell?.process;
  let mouth: Mouth | undefined;
  let isClosed = false;

  function stop(which = link): void {
    which?.stop();
    if (which === link) link = mouth = undefined;
  }

  async function explain(own: SshProcess, error: unknown): Promise<unknown> {
    // A frozen link reports nothing, so it is replaced.
    if (error instanceof NoAnswer) {
      stop(own);
      return error;
    }
    await sleep(TRAILING_MS);
    if (own !== link) return failureOf(ssh, '');
    if (/administratively prohibited/.test(own.takeComplaints()))
      return sshFailure(
        `${ssh.host} forbids SSH forwarding: ask the host to allow it for this account (AllowTcpForwarding).`,
      );
    // sshd gives one answer for a socket that is missing and for one that is forbidden.
    return sshFailure(
      far.socket
        ? `${ssh.host} did not open the socket ${far.socket}: either no database listens there, or the host forbids SSH forwarding (AllowStreamLocalForwarding and AllowTcpForwarding).`
        : `No database answers at ${far.host}:${far.port}, as ${ssh.host} sees it: start it, or set "database.socket" to its socket there.`,
    );
  }

  async function forward(): Promise<Login> {
    if (shell && link === shell.process && (await shell.forward(forwardingIn(shell.folder)))) return shell;
    stop();
    if (isClosed) throw silence(ssh);
    // A forwarding of the user's own config may fail, as when they are logged in too.
    const flags = ['-o', 'ExitOnForwardFailure=no', '-o', 'ClearAllForwardings=no', '-N'];
    const login = logIn(ssh, (folder) => [...flags, '-L', forwardingIn(folder)]);
    link = login.process;
    return login;
  }

  const bringUp = paced(ssh, waitMs, async (): Promise<Mouth> => {
    const { process: own, folder } = await forward();
    const socket = join(folder, 'db');
    let hasEnded = false;
    void own.ended.then(() => {
      hasEnded = true;
      stop(own);
    });
    // ssh listens only once it has signed in.
    for (const until = performance.now() + LOGIN_MS; !existsSync(socket); await sleep(POLL_MS)) {
      if (hasEnded) throw failureOf(ssh, own.takeComplaints());
      if (performance.now() < until) continue;
      stop(own);
      throw silence(ssh);
    }
    if (own !== link) throw silence(ssh);
    return (mouth = { socket, explain: (error) => explain(own, error) });
  });

  async function windDown(): Promise<void> {
    const own = link;
    link = mouth = undefined;
    if (!own) return;
    await sleep(TRAILING_MS);
    own.stop();
    await own.ended;
  }

  return {
    open: async () => mouth ?? bringUp(),
    rest: () => void windDown(),
    close() {
      isClosed = true;
      return windDown();
    },
  };
}
