import { plain, plainLines } from '../diagnostics/terminal.js';

/** The command was called wrongly: exit code 2. */
export class UsageError extends Error {}

export interface Flags {
  readonly config?: string;
  readonly shop?: string;
  readonly demo?: boolean;
  readonly dump?: string;
  readonly asOf?: string;
  readonly database?: string;
  readonly tablePrefix?: string;
  readonly format?: 'pretty' | 'json' | 'github' | 'table' | 'csv';
}

/** A result. Text from a file or the shop must have been through `plain`. */
export const print = (text: string): void => void process.stdout.write(`${text}\n`);

/** Progress and trouble. */
export const note = (text: string): void => void process.stderr.write(`${plainLines(text)}\n`);

/** JSON leaves some control characters as they are; escaped, they parse the same. */
export const printJson = (value: unknown): void =>
  print(JSON.stringify(value, null, 2).split('\n').map(plain).join('\n'));

/** Resolves on Ctrl-C, SIGTERM or a hang-up. Later signals are ignored, so that cleaning up can finish. */
export function untilStopped(signals = ['SIGINT', 'SIGTERM', 'SIGHUP']): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of signals) process.on(signal, () => resolve());
  });
}
