// Finds the copies of what a handler read in the strings of its masked result.
import { REDACTED } from '../model/privacy/redacted.js';
import { isAtLeast, type DataClass } from '../model/privacy/classifier.js';
import { findWords, foldText, foldWithOffsets, isInsideWord } from '../model/privacy/phrase-index.js';
import { PhraseIndex, splitWords, type Span } from '../model/privacy/phrase-index.js';
import type { ReadLog } from '../model/privacy/read-log.js';
import { CALENDAR_WORDS, isDistinctive, SensitiveValues, type Phrase } from '../model/privacy/sensitive-values.js';

/** A name of this length is redacted inside another word too, as in a login that joins two names. */
const MIN_EMBEDDED_LENGTH = 6;
const MIN_NUMBER_LENGTH = 7;
const DATE_KEY = /month|period|day|date|week/i;

export interface Position {
  /** The lowest class that is redacted there. */
  readonly threshold: DataClass;
  /** The output key that the string is under. */
  readonly key?: string;
  /** Whether the string is a key of an object. The handler's source then explains it. */
  readonly isKey?: boolean;
  /** Whether it is a date, an amount or a choice of an enum, and so can only be a copy as a whole. */
  readonly isAtomic?: boolean;
}

export class CopyFinder {
  readonly #stores: SensitiveValues[];
  #nonPiiWords: Set<string> | undefined;
  #exemptPhrases: PhraseIndex<'caller' | 'non-pii'> | undefined;

  /** `getSourceWords` gives the folded words of the handler's own code. */
  constructor(
    private readonly log: ReadLog,
    private readonly getSourceWords: () => ReadonlySet<string>,
  ) {
    this.#stores = [log.sensitive, log.history ?? []].flat().filter(({ isEmpty }) => !isEmpty);
    if (this.#stores.length === 0 || log.echoableValues === log.callerValues) return;
    // Every guess is redacted, right or wrong, so that its echo confirms nothing.
    const guesses = new SensitiveValues();
    for (const value of log.callerValues.difference(log.echoableValues).difference(log.nonPii))
      guesses.add(String(value), { dataClass: 'pii', isPersonName: true });
    this.#stores.push(guesses);
  }

  /** A shorter number could be a count or a sum that equals PII by chance. */
  isCopiedNumber(value: number, threshold: DataClass): boolean {
    const { nonPii, echoableValues } = this.log;
    const text = String(value);
    if (text.length < MIN_NUMBER_LENGTH || nonPii.has(value) || echoableValues.has(value)) return false;
    const dataClass = this.log.sensitive.getClass(text) ?? 'unproved';
    return dataClass !== 'unproved' && isAtLeast(dataClass, threshold);
  }

  findSpans(text: string, position: Position): Span[] {
    const { sensitive, nonPii, echoableValues } = this.log;
    if (this.#stores.length === 0 || text === REDACTED || text === '' || echoableValues.has(text)) return [];
    const whole = [{ start: 0, end: text.length }];
    const exactClass = sensitive.getClass(text);
    const isExact = exactClass !== undefined && isAtLeast(exactClass, position.threshold);
    if (nonPii.has(text)) {
      const isKnownPii = isExact && exactClass !== 'unproved' && /\p{L}/u.test(text) && isDistinctive(foldText(text));
      return isKnownPii ? whole : [];
    }
    if (isExact && !position.isKey && !DATE_KEY.test(position.key ?? '')) return whole;

    const folded = foldWithOffsets(text);
    if (this.#isWholeCopy(text, folded.text.trim(), position)) return whole;
    if (position.isKey && this.#isInSource(folded.text) && !isExact) return [];
    const spans = this.#findCopies(folded.text, position).map(folded.toOriginal);
    return position.isAtomic ? spans : this.#addShortNames(text, spans);
  }

  #isInSource(foldedText: string): boolean {
    const words = splitWords(foldedText);
    return words.length > 0 && words.every((word) => this.getSourceWords().has(word));
  }

  #isWholeCopy(text: string, foldedText: string, { threshold, key = '', isKey }: Position): boolean {
    if (DATE_KEY.test(key) && CALENDAR_WORDS.has(foldedText)) return false;
    return this.#stores.some((store) => {
      const dataClass = store.getClass(text) ?? store.getShortValueClass(foldedText);
      if (dataClass === undefined || !isAtLeast(dataClass, threshold)) return false;
      const mayBeLiteral =
        (isKey === true && (dataClass === 'unproved' || !isDistinctive(foldedText))) || store === this.log.history;
      return !(mayBeLiteral && this.#isInSource(foldedText)) && !this.#getExemptPhrases().get(foldedText);
    });
  }

  /** Whether the handler can have these words from its own source or from non-PII data. */
  #isExplained(phrase: string): boolean {
    if (this.#isInSource(phrase)) return true;
    this.#nonPiiWords ??= new Set(
      this.log.nonPii.values().flatMap((value) => (typeof value === 'string' ? splitWords(foldText(value)) : [])),
    );
    return this.#nonPiiWords.has(phrase) && /\p{L}/u.test(phrase);
  }

  #findCopies(text: string, { threshold, isAtomic }: Position): Span[] {
    const isAligned = ({ start, end }: Span): boolean => !isInsideWord(text, start) && !isInsideWord(text, end);
    const matches = this.#stores
      .flatMap((store) => (isAtomic ? store.findNumbers(text) : store.findPhrases(text)))
      .filter((match) => {
        const { phrase, entry } = match;
        if (!isAtLeast(entry.dataClass, threshold)) return false;
        if (entry.kind === 'text') return isAligned(match) && !this.#isExplained(phrase);
        return isAligned(match) || (phrase.length >= MIN_EMBEDDED_LENGTH && /\p{L}/u.test(phrase));
      });
    if (matches.length === 0) return [];
    const exemptSpans = this.#getExemptPhrases().findAll(text).filter(isAligned);
    const isExempt = ({ start, end, phrase, entry }: Span & { phrase: string; entry: Phrase }): boolean =>
      exemptSpans.some((exempt) => {
        const isWeak = exempt.entry === 'non-pii' && entry.kind === 'value' && /\p{L}/u.test(phrase);
        return exempt.start <= start && end <= exempt.end && !(isWeak && exempt.phrase === phrase);
      });
    return matches.flatMap((match) => (isExempt(match) ? [] : expandToWords(text, match)));
  }

  /** Redacting what the caller sent would confirm a guess, and so would redacting a product that shares a customer's name. */
  #getExemptPhrases(): PhraseIndex<'caller' | 'non-pii'> {
    if (this.#exemptPhrases) return this.#exemptPhrases;
    const phrases = new PhraseIndex<'caller' | 'non-pii'>();
    for (const [values, entry] of [
      [this.log.nonPii, 'non-pii'],
      [this.log.echoableValues, 'caller'],
    ] as const)
      for (const value of values)
        if (typeof value === 'string' || typeof value === 'number') phrases.set(foldText(String(value)).trim(), entry);
    phrases.set(REDACTED, 'non-pii');
    return (this.#exemptPhrases = phrases);
  }

  /** A short name is redacted beside another part of a name, as in "May Lee", and not alone, as in "May 2026". */
  #addShortNames(text: string, spans: readonly Span[]): Span[] {
    if (!this.#stores.some(({ hasShortNameWords }) => hasShortNameWords)) return [...spans];
    const candidates = findWords(text).filter(({ word }) =>
      this.#stores.some((store) => store.isShortNameWord(foldText(word))),
    );
    const isAdjacent = (a: Span, b: Span): boolean =>
      a.end <= b.start && b.start - a.end <= 2 && /^[ '’._-]+$/.test(text.slice(a.end, b.start));
    const isSent = (a: Span, b: Span): boolean =>
      this.#getExemptPhrases().get(foldText(text.slice(a.start, b.end))) !== undefined;
    const paired = candidates.filter((word, index) =>
      [...spans, ...candidates.slice(Math.max(index - 1, 0), index + 2)].some(
        (other) =>
          (isAdjacent(word, other) && !isSent(word, other)) || (isAdjacent(other, word) && !isSent(other, word)),
      ),
    );
    return [...spans, ...paired];
  }
}

function expandToWords(text: string, { start, end }: Span): Span {
  while (isInsideWord(text, start)) start--;
  while (isInsideWord(text, end)) end++;
  return { start, end };
}
