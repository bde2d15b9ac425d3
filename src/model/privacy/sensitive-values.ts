// The values that a handler has read and a masked caller may not have, and the phrases by which a copy of one is known.
import { isAtLeast, type DataClass } from './classifier.js';
import { foldText, isUnspaced, PhraseIndex, splitWords } from './phrase-index.js';

export interface Sensitivity {
  readonly dataClass: DataClass;
  readonly isPersonName?: boolean;
}

export interface Phrase {
  readonly dataClass: DataClass;
  /**
   * `value`: a whole PII value. `name`: a word of a person's name. `text`: unproved text, or a word of any other
   * value, which the handler's own wording may contain as well.
   */
  readonly kind: 'value' | 'name' | 'text';
}

export const CALENDAR_WORDS: ReadonlySet<string> = new Set(
  `january february march april may june july august september october november december jan feb mar apr jun jul aug sep oct
  nov dec monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun`.split(/\s+/),
);

/** Accounts are often named so, and these words identify nobody. */
const GENERIC_WORDS = new Set(
  `admin administrator guest customer client user member anonymous unknown none null true false test demo shop store order
  orders sales total info contact support office mail email account manager editor author name team staff`.split(/\s+/),
);

/** An IPv6 address, or a phone number or a date, whose parts are each too short to be distinctive. */
const NUMBER_OR_CODE = /\b[\da-f]{1,4}(?::[\da-f]{0,4}){2,7}\b|\+?\d[\d ()./-]{5,24}\d/g;

const MIN_LETTERS = 4;
/** A shorter number could be a year. */
const MIN_DIGITS = 5;
const MIN_CODE_DIGITS = 6;

/** Whether a folded phrase is unlikely to occur in a text by chance. */
export function isDistinctive(phrase: string): boolean {
  if (phrase.length < MIN_LETTERS) return phrase.length > 1 && isUnspaced(phrase);
  if (!/\p{L}/u.test(phrase)) return phrase.replaceAll(/\D/g, '').length >= MIN_DIGITS;
  return !CALENDAR_WORDS.has(phrase) && !GENERIC_WORDS.has(phrase);
}

const MIN_PREFIX_LETTERS = 5;
const LONG_WORD = /\p{L}{5,}/gu;

/** The last eight digits, which a phone number keeps with or without its country code. */
const toNumberKey = (code: string): string => code.replaceAll(/\D/g, '').slice(-8);

/** A date is also known in the two other orders of its parts. */
function listNumberKeys(code: string): string[] {
  const digits = code.replaceAll(/\D/g, '');
  const [, year, month, day] = /^((?:19|20)\d\d)([01]\d)([0-3]\d)$/.exec(digits) ?? [];
  if (year !== undefined) return [digits, `${day}${month}${year}`, `${month}${day}${year}`];
  return digits.length >= MIN_CODE_DIGITS ? [toNumberKey(digits)] : [];
}

type Match = ReturnType<PhraseIndex<Phrase>['findAll']>[number];

const KIND_ORDER = ['text', 'name', 'value'];

export class SensitiveValues {
  readonly #values = new Map<string, Sensitivity>();
  /** Indexing waits for the first search, which most calls never need. */
  readonly #pending: string[] = [];
  readonly #phrases = new PhraseIndex<Phrase>();
  readonly #wordsByPrefix = new Map<string, string[]>();
  readonly #numbers = new Map<string, DataClass>();
  readonly #shortValues = new Map<string, DataClass>();
  readonly #shortNameWords = new Set<string>();
  #characterCount = 0;

  /** Values past `maxCharacters` are not kept. */
  constructor(private readonly maxCharacters = Infinity) {}

  get isEmpty(): boolean {
    return this.#values.size === 0;
  }

  get hasShortNameWords(): boolean {
    this.#indexPending();
    return this.#shortNameWords.size > 0;
  }

  add(value: string, sensitivity: Sensitivity): void {
    const known = this.#values.get(value);
    const isCovered =
      known && isAtLeast(known.dataClass, sensitivity.dataClass) && (known.isPersonName || !sensitivity.isPersonName);
    if (isCovered || this.#characterCount > this.maxCharacters) return;
    this.#values.set(
      value,
      known && isAtLeast(known.dataClass, sensitivity.dataClass) ? { ...known, isPersonName: true } : sensitivity,
    );
    this.#characterCount += value.length;
    this.#pending.push(value);
  }

  getClass(value: string): DataClass | undefined {
    return this.#values.get(value)?.dataClass;
  }

  /** The class of a value that is too short or too common to be searched for, in any letter case. */
  getShortValueClass(foldedText: string): DataClass | undefined {
    this.#indexPending();
    return this.#shortValues.get(foldedText);
  }

  isShortNameWord(foldedWord: string): boolean {
    this.#indexPending();
    return this.#shortNameWords.has(foldedWord);
  }

  /** Phone numbers and dates, in any punctuation. */
  findNumbers(foldedText: string): Match[] {
    this.#indexPending();
    if (this.#numbers.size === 0) return [];
    return Array.from(foldedText.matchAll(NUMBER_OR_CODE)).flatMap(({ 0: phrase, index: start }) => {
      const dataClass = this.#numbers.get(toNumberKey(phrase));
      return dataClass ? { phrase, start, end: start + phrase.length, entry: { dataClass, kind: 'text' } } : [];
    });
  }

  /** Values, their words, their numbers, and the starts of words that were truncated. */
  findPhrases(foldedText: string): Match[] {
    const numbers = this.findNumbers(foldedText);
    const truncated = Array.from(foldedText.matchAll(LONG_WORD)).flatMap(({ 0: phrase, index: start }): Match[] => {
      const word = this.#wordsByPrefix
        .get(phrase.slice(0, MIN_PREFIX_LETTERS))
        ?.find((other) => other.startsWith(phrase));
      const { dataClass } = (word !== undefined && this.#phrases.get(word)) || {};
      return dataClass ? [{ phrase, start, end: start + phrase.length, entry: { dataClass, kind: 'text' } }] : [];
    });
    return [...this.#phrases.findAll(foldedText), ...numbers, ...truncated];
  }

  #indexPending(): void {
    for (let value; (value = this.#pending.pop()) !== undefined;) {
      const { dataClass, isPersonName } = this.#values.get(value) as Sensitivity;
      const folded = foldText(value).trim();
      const isPii = dataClass !== 'unproved';
      if (isDistinctive(folded)) this.#addPhrase(folded, { dataClass, kind: isPii ? 'value' : 'text' });
      else if (isPii || !this.#shortValues.has(folded)) this.#shortValues.set(folded, dataClass);

      // The domain of an e-mail address identifies nobody, and counting by it is common.
      const withoutDomains = folded.replaceAll(/@[^\s@]+/g, '');
      const isEmail = withoutDomains !== folded && !folded.includes(' ');
      const kind = isPii && (isPersonName || isEmail) ? 'name' : 'text';
      for (const word of splitWords(withoutDomains)) {
        if (
          word.length > MIN_PREFIX_LETTERS &&
          !/^\d/.test(word) &&
          !this.#wordsByPrefix.get(word.slice(0, MIN_PREFIX_LETTERS))?.includes(word)
        )
          this.#wordsByPrefix.getOrInsert(word.slice(0, MIN_PREFIX_LETTERS), []).push(word);
        if (isDistinctive(word)) this.#addPhrase(word, { dataClass, kind });
        else if (isPii && isPersonName && /^\p{L}/u.test(word)) this.#shortNameWords.add(word);
      }
      for (const key of (withoutDomains.match(NUMBER_OR_CODE) ?? []).flatMap(listNumberKeys))
        if (isAtLeast(dataClass, this.#numbers.get(key) ?? 'non-pii')) this.#numbers.set(key, dataClass);
    }
  }

  #addPhrase(text: string, phrase: Phrase): void {
    const known = this.#phrases.get(text) ?? phrase;
    this.#phrases.set(text, {
      dataClass: isAtLeast(known.dataClass, phrase.dataClass) ? known.dataClass : phrase.dataClass,
      kind: KIND_ORDER.indexOf(known.kind) > KIND_ORDER.indexOf(phrase.kind) ? known.kind : phrase.kind,
    });
  }
}
