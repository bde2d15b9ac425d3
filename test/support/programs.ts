import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { once } from 'node:events';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { ENV, launch, project } from './cli.js';
import { freePort, until } from './wait.js';

export const listening = (port: number) =>
  until(async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    socket.destroy();
  });

export async function startRedis(port?: number) {
  port ??= await freePort();
  const running = launch('redis-server', ['--port', String(port), '--bind', '127.0.0.1', '--save', ''], project());
  await listening(port);
  return { ...running, port, url: `redis://127.0.0.1:${port}` };
}

/** `http` is the body of nginx's http block. */
export async function startNginx(port: number, http: string) {
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((kind) => `${kind}_temp_path tmp;`)
    .join(' ');
  const folder = project({
    'nginx.conf': `daemon off; master_process off; pid nginx.pid; error_log error.log; events {} http { ${temporary} access_log access.log; ${http} }`,
  });
  chmodSync(folder, 0o755);
  const running = launch('nginx', ['-p', folder, '-c', 'nginx.conf', '-e', 'error.log'], folder);
  await Promise.race([listening(port), running.done.then(({ stderr }) => Promise.reject(new Error(stderr)))]);
  return {
    ...running,
    logs: () => ['access.log', 'error.log'].map((name) => readFileSync(join(folder, name), 'utf8')).join(''),
  };
}

/** A certificate for localhost, or another name, that is its own authority. */
export function makeCertificate(name = 'localhost') {
  const folder = project();
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const names = ['-subj', '/CN=localhost', '-addext', `subjectAltName=DNS:${name},IP:127.0.0.1`];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '2', '-keyout', key, '-out', cert, ...names],
    { stdio: 'ignore' },
  );
  return { key, cert };
}

/** It can resolve no name but localhost, so it reaches nothing that the test did not start. */
export function startBrowser() {
  const executablePath = execFileSync('which', ['chromium'], { env: ENV, encoding: 'utf8' }).trim();
  return chromium.launch({
    executablePath,
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1', '--no-proxy-server'],
  });
}

/** The fenced blocks of a page of the docs whose info string starts with `info`. */
export function blocksOf(page: string, info: string) {
  const blocks = [...readFileSync(page, 'utf8').matchAll(/^```(.+)\n([^]*?)^```$/gm)];
  return blocks
    .filter(([, own]) => own!.startsWith(info))
    .map(([, own, code]) => ({ name: own!.split(' ')[1] ?? '', code: code! }));
}
