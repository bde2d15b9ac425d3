import { spawn } from 'node:child_process';

/**
 * Runs `shellCommand` when this process ends, even by SIGKILL, unless the result was disposed first. A detached shell
 * blocks on a pipe from this process, which the kernel closes at exit. `argument` is the command's `$1`.
 */
export function registerExitHook(shellCommand: string, argument: string): Disposable {
  const shell = spawn('/bin/sh', ['-c', `read -r _; ${shellCommand}`, 'sh', argument], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.unref();
  return { [Symbol.dispose]: () => void shell.kill('SIGKILL') };
}
