import { AbilityError } from '../errors.js';

const isCode = (text: string): boolean => /^[A-Z]{2}$/.test(text);

/** In English; undefined for a code that no country has. */
export function countryName(code: string): string | undefined {
  return isCode(code) ? new Intl.DisplayNames('en', { type: 'region', fallback: 'none' }).of(code) : undefined;
}

export function countryCode(typed: string): string {
  const code = typed.trim().toUpperCase();
  // Intl knows UK as another name for GB, which is what shops store.
  if (code !== 'UK' && code !== 'ZZ' && countryName(code)) return code;
  throw new AbilityError('invalid_input', 'country must be a two-letter ISO 3166 code, such as DE, GB or US.');
}
