// Finds many phrases in a text at once, whatever their letter case, accents or URL and JSON encoding.
import { unescape } from 'node:querystring';

const ENCODED_OR_NON_ASCII = /(?:%[\da-f]{2})+|\\u[\da-f]{4}|\\x[\da-f]{2}|[^\0-\x7f]/giu;
/** These scripts have no spaces between words, and a name in them can be two characters long. */
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;
/** A decimal number, and an IPv4 address, is one word. */
const WORD = /\p{L}+|\d+(?:[.,]\d+)*/gu;
const HEAD_LENGTH = 32;
const PREFIX_LENGTH = 4;
const NO_LENGTHS: readonly number[] = [];
/** Most texts need no more than `toLowerCase`. */
const MAY_NEED_FOLDING = /[^ -$&-[\]-~]/;

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface FoldedText {
  readonly text: string;
  /** Maps a span of `text` to the same span of the original. */
  toOriginal(this: void, span: Span): Span;
}

function foldPart(part: string): string {
  const isEscape = part.startsWith('\\');
  const decoded = isEscape ? String.fromCharCode(Number.parseInt(part.slice(2), 16)) : unescape(part);
  // By way of upper case, so that ß equals SS.
  return decoded.normalize('NFKD').replaceAll(/\p{M}/gu, '').toUpperCase().toLowerCase().replaceAll('ς', 'σ');
}

export const foldText = (text: string): string =>
  (MAY_NEED_FOLDING.test(text) ? text.replaceAll(ENCODED_OR_NON_ASCII, foldPart) : text).toLowerCase();

export function foldWithOffsets(original: string): FoldedText {
  if (!MAY_NEED_FOLDING.test(original)) return { text: original.toLowerCase(), toOriginal: (span) => span };
  /** For each folded character, the span of the original that it comes from. */
  const sources: Span[] = [];
  let end = 0;
  const copyUpTo = (offset: number): void => {
    for (; end < offset; end++) sources.push({ start: end, end: end + 1 });
  };
  const text = original.replaceAll(ENCODED_OR_NON_ASCII, (part, start: number) => {
    copyUpTo(start);
    const folded = foldPart(part);
    end += part.length;
    sources.push(...Array<Span>(folded.length).fill({ start, end }));
    return folded;
  });
  if (end > 0) copyUpTo(original.length);
  return {
    text: text.toLowerCase(),
    toOriginal: (span) => ({
      start: sources[span.start]?.start ?? span.start,
      end: sources[span.end - 1]?.end ?? span.end,
    }),
  };
}

export const splitWords = (foldedText: string): string[] => foldedText.match(WORD) ?? [];

export const findWords = (text: string): (Span & { word: string })[] =>
  Array.from(text.matchAll(WORD), ({ 0: word, index }) => ({ word, start: index, end: index + word.length }));

export const isUnspaced = (text: string): boolean => UNSPACED_SCRIPT.test(text);

/** Whether `offset` is inside a word. */
export function isInsideWord(text: string, offset: number): boolean {
  const [before, after] = [text.slice(Math.max(offset - 2, 0), offset), text.slice(offset, offset + 2)];
  if (/\p{L}$/u.test(before)) return /^\p{L}/u.test(after) && !isUnspaced(before.slice(-1) + after.charAt(0));
  return (/\d$/.test(before) && /^[.,]?\d/.test(after)) || (/\d[.,]$/.test(before) && /^\d/.test(after));
}

/** Not unique, and cheaper than a slice at each offset of a text. */
function hashPrefix(text: string, start: number, length: number): number {
  let hash = length;
  for (let offset = start; offset < start + length; offset++)
    hash = (Math.imul(hash, 131) + text.charCodeAt(offset)) & 0x3fffffff;
  return hash;
}

/** Phrases and texts must be folded. */
export class PhraseIndex<Entry> {
  readonly #entries = new Map<string, Entry>();
  /** The phrases that are longer than `HEAD_LENGTH`, by their first characters. */
  readonly #longPhrases = new Map<string, string[]>();
  /** By the hash of a phrase's prefix. */
  readonly #headLengths = new Map<number, number[]>();
  readonly #prefixLengths = new Set<number>();

  get(phrase: string): Entry | undefined {
    return this.#entries.get(phrase);
  }

  set(phrase: string, entry: Entry): void {
    const isNew = !this.#entries.has(phrase);
    this.#entries.set(phrase, entry);
    if (!isNew || phrase === '') return;
    const [prefixLength, head] = [Math.min(phrase.length, PREFIX_LENGTH), phrase.slice(0, HEAD_LENGTH)];
    this.#prefixLengths.add(prefixLength);
    const headLengths = this.#headLengths.getOrInsert(hashPrefix(phrase, 0, prefixLength), []);
    if (!headLengths.includes(head.length)) headLengths.push(head.length);
    if (head !== phrase) this.#longPhrases.getOrInsertComputed(head, () => []).push(phrase);
  }

  /** Every occurrence, overlapping ones too. */
  findAll(text: string): (Span & { phrase: string; entry: Entry })[] {
    const matches = [];
    for (const prefixLength of this.#prefixLengths)
      for (let start = 0; start + prefixLength <= text.length; start++)
        for (const headLength of this.#headLengths.get(hashPrefix(text, start, prefixLength)) ?? NO_LENGTHS) {
          const head = text.slice(start, start + headLength);
          for (const phrase of [head, ...(this.#longPhrases.get(head) ?? [])]) {
            const entry = text.startsWith(phrase, start) ? this.#entries.get(phrase) : undefined;
            if (entry !== undefined) matches.push({ phrase, entry, start, end: start + phrase.length });
          }
        }
    return matches;
  }
}
