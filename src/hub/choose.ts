import { didYouMean } from '../diagnostics/diagnostic.js';
import { tryParseJson } from '../diagnostics/json.js';
import { AbilityError } from '../errors.js';

/** The names in a `shop` argument, or undefined for all. As elsewhere, a list or another letter case passes. */
export function chosenIn(given: unknown, known: readonly string[]): string[] | undefined {
  const refuse = (problem: string): AbilityError =>
    new AbilityError('invalid_input', `${problem} Send *, or any of these, comma-separated: ${known.join(', ')}.`);
  const parsed = typeof given === 'string' && given.trim().startsWith('[') ? tryParseJson(given) : undefined;
  const items: unknown[] = [parsed ?? given ?? ''].flat();
  if (!items.every((item) => typeof item === 'string')) throw refuse('shop must be of type string.');
  const names = items.flatMap((item) => item.split(',')).flatMap((name) => name.trim().toLowerCase() || []);
  if (names.length === 0) throw refuse('shop is required.');
  const stranger = names.find((name) => name !== '*' && !known.includes(name));
  if (stranger !== undefined) throw refuse(`shop names one that is not in the hub.${didYouMean(stranger, known)}`);
  return names.includes('*') ? undefined : names;
}
