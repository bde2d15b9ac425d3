import { existsSync, readFileSync, statSync } from 'node:fs';
import { SetupError } from '../errors.js';

export const MAX_PHP_BYTES = 256 * 1024;

/** What a wp-config.php can see of the machine that it is on. */
export interface Machine {
  exists(file: string): boolean;
  read(file: string): Buffer;
  variable(name: string): string | undefined;
}

/** Where the site is installed: on this machine, or on one that ssh reaches. */
export interface SiteHost {
  /** Runs `work` on the machine that has `file`, whose absolute path it is given. It may be run more than once. */
  readonly visit: <T>(file: string, work: (machine: Machine, file: string) => T) => Promise<T>;
  /** Runs `wp` in the folder of that file, or in the account's home. */
  readonly runWpCli?: (words: readonly string[], wpConfig?: string) => Promise<{ code: number; output: string }>;
}

export const tooLarge = (file: string): SetupError =>
  new SetupError(`${file} is past the limit of ${MAX_PHP_BYTES / 1024} KiB.`);

const THIS_MACHINE: Machine = {
  exists: existsSync,
  read(file) {
    if (statSync(file).size > MAX_PHP_BYTES) throw tooLarge(file);
    return readFileSync(file);
  },
  variable: (name) => (Object.hasOwn(process.env, name) ? process.env[name] : undefined),
};

export const THIS_HOST: SiteHost = { visit: async (file, work) => work(THIS_MACHINE, file) };
