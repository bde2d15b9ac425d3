import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileAtomically } from './atomic-write.js';

/** Creates `state_dir` if it is missing, readable by its owner alone, with a `.gitignore` that excludes all of it. */
export function ensureStateDirectory(stateDirectory: string): void {
  mkdirSync(stateDirectory, { recursive: true, mode: 0o700 });
  const ignoreFile = join(stateDirectory, '.gitignore');
  if (!existsSync(ignoreFile)) writeFileAtomically(ignoreFile, '*\n');
}
