// A phone number as someone types it goes in. Out comes a regular expression for the ways in which that whole number is stored.
// Only punctuation, `+` or `00`, the whole country code and a trunk 0 may differ. Were any ending enough, a masked caller could
// find a number's last digits and then spell out the rest.

/** No country code begins another, so a number has only one. Those that are not listed have three digits. */
const SHORT_CODES = '1|7|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]';
const COUNTRY_CODE = `(${SHORT_CODES}|(?!0|${SHORT_CODES})[0-9]{3})`;

/** From this many digits, a number with no `+` may begin with its country code. Few are as long without one. */
const DIGITS_WITH_CODE = 11;
const FEWEST_DIGITS = 5;

const GAP = '[^0-9]*';
/** What can stand before a number that is not marked as international. */
const LEAD = '[^0-9+]*';

const spaced = (digits: string): string => digits.replaceAll(/\d/g, `$&${GAP}`);

/** One way to split a number. `national` has no trunk 0. */
interface Split {
  readonly code?: string;
  readonly national: string;
}

function splitsOf(digits: string, isInternational: boolean): Split[] {
  const code = new RegExp(`^${COUNTRY_CODE}`).exec(digits)?.[0];
  const hasCode = code !== undefined && (isInternational || digits.length >= DIGITS_WITH_CODE);
  const splits = [
    ...(hasCode ? [{ code, rest: digits.slice(code.length) }] : []),
    ...(isInternational ? [] : [{ code: undefined, rest: digits }]),
  ];
  return splits
    .map(({ code: own, rest }) => ({ code: own, national: rest.replace(/^0/, '') }))
    .filter(({ national }) => national.length >= FEWEST_DIGITS);
}

function patternOf({ code, national }: Split): string {
  const international =
    code === undefined
      ? `${LEAD}([+]${GAP}(00)?|00|(?=(${GAP}[0-9]){${DIGITS_WITH_CODE}}))${GAP}${COUNTRY_CODE}${GAP}`
      : `${GAP}(00${GAP})?${spaced(code)}`;
  return `(${international}|${LEAD})(0${GAP})?${spaced(national)}`;
}

/** Undefined for a text that has too few digits to be a number. */
export function phonePattern(typed: string): string | undefined {
  const allDigits = typed.replaceAll(/\D/g, '');
  if (allDigits.length < FEWEST_DIGITS) return undefined;
  const digits = allDigits.replace(/^00/, '');
  const isInternational = /^\D*\+/.test(typed) || digits !== allDigits;
  const sameDigits = `${GAP}(00${GAP})?${spaced(digits)}`;
  return `^(${[sameDigits, ...splitsOf(digits, isInternational).map(patternOf)].join('|')})$`;
}
