// A prompt as it is served, and its text with a person's arguments filled in.
import { didYouMean } from '../diagnostics/diagnostic.js';
import { AbilityError } from '../errors.js';
import type { ManifestLocation } from './manifest.js';
import type { PromptFile } from './prompt.gen.js';

export interface Prompt extends ManifestLocation, Omit<PromptFile, 'prompt'> {
  readonly slug: string;
  /** As a tool is named. */
  readonly name: string;
}

/** Other braces are text: JSON's, and a relation's `{{name}}`. */
export const PLACEHOLDER = /(?<!\{)\{([A-Za-z_][\w-]*)\}/g;

/** One pass, so that braces in an argument stay as they were typed. */
export function fillIn({ name, arguments: declared, text }: Prompt, given: Readonly<Record<string, string>>): string {
  const [names, values] = [Object.keys(declared), new Map(Object.entries(given))];
  const unknown = [...values.keys()].find((key) => !names.includes(key))?.slice(0, 100);
  if (unknown !== undefined)
    throw new AbilityError('invalid_input', `${name} has no argument "${unknown}".${didYouMean(unknown, names)}`);
  const missing = names.find((key) => declared[key]?.required && !values.get(key)?.trim());
  if (missing) throw new AbilityError('invalid_input', `${name} needs the argument "${missing}".`);
  return text.replaceAll(PLACEHOLDER, (_, key: string) => values.get(key)?.trim() ?? '').trim();
}
