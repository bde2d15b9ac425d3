import { setTimeout as sleep } from 'node:timers/promises';
import type { SshConfig } from '../config/database.js';
import { UnavailableError } from '../errors.js';

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 5000;
/** Hosts ban an address whose sign-ins keep failing. */
const REFUSED_PAUSE_MS = 60_000;

export const sshFailure = (advice: string, needsRestart = false): UnavailableError =>
  new UnavailableError("The shop's database is unavailable. Try again shortly.", advice, { needsRestart });

export const silence = ({ host }: SshConfig): UnavailableError =>
  sshFailure(`${host} does not answer over SSH: check the machine, and any firewall on the way.`);

class KeyRefused extends UnavailableError {}

/** In our own words: what ssh prints includes the far machine's banner. */
export function failureOf(ssh: SshConfig, complaints: string): UnavailableError {
  const { host, user, port, known_hosts: file } = ssh;
  const login = [
    'ssh',
    port && `-p ${port}`,
    file && `-o UserKnownHostsFile=${JSON.stringify(file)}`,
    user ? `${user}@${host}` : host,
  ]
    .filter(Boolean)
    .join(' ');
  if (/IDENTIFICATION HAS CHANGED|Host key for .* has changed|REVOKED HOST KEY/.test(complaints)) {
    const forget = `ssh-keygen -R '${port && port !== 22 ? `[${host}]:${port}` : host}'${file ? ` -f ${JSON.stringify(file)}` : ''}`;
    return sshFailure(
      `The host key of ${host} has changed, so it was refused. Ask the host whether they changed it. Only if so, run: ${forget}, and then accept the new key with: ${login}`,
      true,
    );
  }
  if (/Host key verification failed/.test(complaints)) {
    return sshFailure(
      `The host key of ${host}, or of a jump host, is unknown, so it was refused. Compare its fingerprint with the host's, and accept it, with: ${login}`,
      true,
    );
  }
  if (/Permission denied \(|Too many authentication failures/.test(complaints)) {
    const advice = `${host} refused our SSH key: set "database.ssh.key_file" to a key that it knows and that only you can read, or add the key to ssh-agent. No password or passphrase is ever asked for.`;
    return new KeyRefused(sshFailure(advice).message, advice, { needsRestart: true });
  }
  if (/ssh: (command )?not found/.test(complaints))
    return sshFailure('"database.ssh" needs ssh: install the OpenSSH client.', true);
  const [why = 'the link ended'] =
    /Could not resolve hostname|Connection (refused|timed out|reset|closed)|No route to host|Network is unreachable|Bad configuration option|Bad owner or permissions/.exec(
      complaints,
    ) ?? [];
  return sshFailure(`${host} cannot be reached over SSH (${why}): check "database.ssh", and try: ${login}`);
}

/** Joins callers to one attempt, and after a failure gives them that failure for a while. None waits past `waitMs`. */
export function paced<T>(ssh: SshConfig, waitMs: number, attempt: () => Promise<T>): () => Promise<T> {
  let current: Promise<T> | undefined;
  let pauseMs = FIRST_PAUSE_MS;

  function begin(): Promise<T> {
    const begun = attempt();
    void begun
      .then(
        () => void (pauseMs = FIRST_PAUSE_MS),
        async (error: unknown) => {
          await sleep(error instanceof KeyRefused ? REFUSED_PAUSE_MS : pauseMs, undefined, { ref: false });
          pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS);
        },
      )
      .then(() => (current = undefined));
    return begun;
  }

  return () =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(silence(ssh)), waitMs);
      void (current ??= begin()).then(resolve, reject).finally(() => clearTimeout(timer));
    });
}
