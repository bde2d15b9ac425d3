import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { stringify } from 'yaml';

export const MAIN = resolve('dist/cli/main.js');
/** No test shop is in this zone. */
export const ENV = {
  ...process.env,
  TZ: 'Pacific/Chatham',
  NO_COLOR: '1',
  PATH: `${process.env.PATH}:/usr/sbin`,
} as Record<string, string>;

export type Files = Record<string, string | Buffer | object>;

/** An object is written as YAML. */
export function write(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content),
    );
  }
}

/** A folder outside the checkout, with no node_modules in or above it. */
export function project(files: Files = {}): string {
  const folder = mkdtempSync(join(inject('scratch'), 'project-'));
  write(folder, files);
  return folder;
}

export function launch(command: string, args: string[], cwd: string, env: object = {}) {
  const child = spawn(command, args, { cwd, env: { ...ENV, ...env } });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const done = once(child, 'close').then(([code]) => ({ code: code as number | null, ...output }));
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    return done;
  };
  return { child, output, done, stop };
}

export const start = (cwd: string, args: string[], env: object = {}) =>
  launch(process.execPath, [MAIN, ...args], cwd, env);

export const cli = (cwd: string, args: string[], env: object = {}) => start(cwd, args, env).done;

export async function serve(folder: string, args = ['serve', '--port', '0'], env: object = {}) {
  const running = start(folder, args, env);
  const url = await new Promise<string>((found, fail) => {
    running.child.stdout.on('data', () => {
      const match = /http:\S+\/mcp/.exec(running.output.stdout);
      if (match) found(match[0]);
    });
    void running.done.then(({ stderr }) => fail(new Error(stderr)));
  });
  const logFile = join(folder, '.flavor-mcp/audit.jsonl');
  const logText = () => (existsSync(logFile) ? readFileSync(logFile, 'utf8') : '');
  const log = (channel: string): any[] =>
    logText()
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .filter((entry) => entry.channel === `core.mcp.${channel}`);
  return { ...running, folder, url, origin: new URL(url).origin, log, logText };
}

export function stopLater<T extends { stop(): Promise<unknown> }>(running: T): T {
  onTestFinished(() => running.stop());
  return running;
}

export type Server = Awaited<ReturnType<typeof serve>>;
