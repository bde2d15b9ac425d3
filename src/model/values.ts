// Small conversions of the texts that come in as arguments or out of the database, and the refusals of bad ones.
import { decodeHTMLStrict } from 'entities';
import { didYouMean } from '../diagnostics/diagnostic.js';
import { AbilityError } from '../errors.js';

/** WordPress stores some titles with entities and some without. */
export const decoded = (text: string | null): string => decodeHTMLStrict(text ?? '');

/** An empty field may be stored as NULL or as blank text. Both are null to us. */
export const textOrNull = (text: string | null | undefined): string | null => (text?.trim() ? text : null);

export const nameOrNull = (text: string | null | undefined): string | null => textOrNull(decoded(text ?? null));

export const fullName = (first: string | null, last: string | null): string | null =>
  nameOrNull([first?.trim(), last?.trim()].filter(Boolean).join(' '));

/** The items of a comma-separated argument, in lower case. */
export const listIn = (typed = ''): string[] => typed.split(',').flatMap((item) => item.trim().toLowerCase() || []);

/** Refuses a pair of arguments such as `min_total` and `max_total` that nothing could lie between. */
export function checkBounds(name: string, least = -Infinity, most = Infinity): void {
  if (least > most)
    throw new AbilityError('invalid_input', `min_${name} is above max_${name}. Send the lower one as min_${name}.`);
}

const MAX_LISTED = 60;

export function invalidChoice(input: string, choices: readonly string[], typed = ''): AbilityError {
  const listed = choices.slice(0, MAX_LISTED).join(', ') + (choices.length > MAX_LISTED ? ', …' : '');
  return new AbilityError(
    'invalid_input',
    choices.length > 0
      ? `${input} must be one of: ${listed}.${didYouMean(typed, choices)}`
      : `${input} has no values here. Leave it out.`,
  );
}

/** As a regular expression that matches it alone. */
export const literally = (key: string): string => key.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&');
