// Masks a result that has passed its schema: the keys in `pii_fields`, copies of what a handler read, and e-mail addresses.
import type { Ability } from '../catalog/ability.js';
import { isObject, type JsonObject } from '../diagnostics/json.js';
import { AbilityError, UnavailableError } from '../errors.js';
import type { Manifest } from '../manifest/manifest.js';
import type { Shape } from '../manifest/shape.js';
import { acceptsAnyText, getThreshold, isAtomicText } from '../manifest/withheld.js';
import { reveals, type Access } from '../model/access.js';
import { getEchoableValues } from '../model/privacy/read-log.js';
import { REDACTED } from '../model/privacy/redacted.js';
import { getNonTextThreshold, isAtLeast, type DataClass } from '../model/privacy/classifier.js';
import { findEmails, mayContainEmail } from '../model/privacy/content.js';
import { foldText, type Span } from '../model/privacy/phrase-index.js';
import { replaceTokensWithMask } from '../model/privacy/tokens.js';
import { CopyFinder, type Position } from './copy-finder.js';
import { DeadlineError } from './deadline.js';
import { isForCaller } from './outcome.js';

/** An open object's keys can be data themselves, so only such a key is named to the operator. */
const REPORTABLE_KEY = /^[a-z_][\w-]{0,63}$/;

/** What may lie between two parts of one name. */
const SEPARATOR = /^[ .'’_-]?$/;

/** Two keys that are redacted alike must not overwrite each other's values. */
export function toUniqueKey(object: JsonObject, key: string): string {
  if (!Object.hasOwn(object, key)) return key;
  // By doubling and then halving, since thousands of keys can be redacted alike.
  const isTaken = (count: number): boolean => Object.hasOwn(object, `${key} ${count}`);
  let [taken, free] = [1, 2];
  while (isTaken(free)) [taken, free] = [free, free * 2];
  while (free - taken > 1) {
    const middle = Math.floor((taken + free) / 2);
    if (isTaken(middle)) taken = middle;
    else free = middle;
  }
  return `${key} ${free}`;
}

export class Masker {
  /** The output keys under which something was redacted that `pii_fields` does not list. */
  readonly redactedKeys = new Set<string>();
  #echoableValues: ReadonlySet<unknown> | undefined;

  constructor(
    private readonly manifest: Manifest,
    private readonly access: Access,
    private readonly copies?: CopyFinder,
  ) {}

  /** It may change `data` in place. */
  maskResult(data: JsonObject): JsonObject {
    return this.#maskObject(data, this.manifest.output.shape, 'the result', 'unproved');
  }

  maskText(text: string, position: Position = { threshold: 'unproved' }): string {
    if (this.access.seesPii || position.threshold === 'secret') return text;
    const emails = findEmails(text).filter(({ start, end }) => !this.#isSentAddress(text.slice(start, end)));
    return replaceSpans(text, [...emails, ...(this.copies?.findSpans(text, position) ?? [])]);
  }

  /** Only a text with one address counts: a list of guesses would reveal which of them a result holds. */
  #isSentAddress(address: string): boolean {
    return (this.#echoableValues ??= getEchoableValues(this.access.callerValues))
      .values()
      .some(
        (sent) => typeof sent === 'string' && sent.split('@').length <= 2 && foldText(sent).includes(foldText(address)),
      );
  }

  #maskValue(value: unknown, shape: Shape, key: string, threshold: DataClass): unknown {
    if (Array.isArray(value))
      return value.map((item, index) => this.#maskValue(item, shape.item(index), key, threshold));
    if (isObject(value)) return this.#maskObject(value, shape, key, threshold);
    let masked = value;
    if (typeof value === 'string') masked = this.#maskString(value, shape, key, threshold);
    else if (typeof value === 'number' && this.copies?.isCopiedNumber(value, threshold)) masked = REDACTED;
    if (masked !== value) this.redactedKeys.add(key);
    return masked;
  }

  #maskString(text: string, shape: Shape, key: string, threshold: DataClass): string {
    if (shape.choices.has(text) || !(this.copies ?? mayContainEmail(text))) return text;
    const isAtomic = this.copies !== undefined && isAtomicText(shape, text);
    const masked = this.maskText(text, {
      key,
      isAtomic,
      threshold: isAtomic ? getNonTextThreshold(threshold) : threshold,
    });
    // What is left of a partly redacted text could break its pattern, format or length.
    return masked === text || acceptsAnyText(shape) ? masked : REDACTED;
  }

  #maskObject(object: JsonObject, shape: Shape, parentKey: string, outerThreshold: DataClass): JsonObject {
    const { manifest, access } = this;
    let maskedKeys: Map<string, string> | undefined;
    for (const key of Object.keys(object)) {
      const isDeclared = shape.keys.includes(key) || shape.required.has(key);
      const maskedKey = isDeclared
        ? key
        : this.maskText(key, { threshold: outerThreshold, key: parentKey, isKey: true });
      if (maskedKey !== key) (maskedKeys ??= new Map()).set(key, maskedKey);
      if (manifest.pii_fields.includes(key)) {
        if (!reveals(access, key)) object[key] = REDACTED;
        continue;
      }
      const ownThreshold = getThreshold(manifest, key);
      const threshold =
        ownThreshold !== 'unproved' && isAtLeast(ownThreshold, outerThreshold) ? ownThreshold : outerThreshold;
      const reportedKey = isDeclared || (maskedKey === key && REPORTABLE_KEY.test(key)) ? key : parentKey;
      const value = this.#maskValue(object[key], shape.property(key) ?? shape.rest(), reportedKey, threshold);
      if (value !== object[key]) object[key] = value;
    }
    if (!maskedKeys) return object;
    this.redactedKeys.add(parentKey);
    const renamed: JsonObject = {};
    for (const [key, value] of Object.entries(object))
      renamed[toUniqueKey(renamed, maskedKeys.get(key) ?? key)] = value;
    return renamed;
  }
}

/** Spans that overlap, or that only a separator divides, become one mask. */
function replaceSpans(text: string, spans: readonly Span[]): string {
  let [result, offset] = ['', 0];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const gap = text.slice(offset, start);
    if (result === '' || !SEPARATOR.test(gap)) result += gap + REDACTED;
    offset = Math.max(offset, end);
  }
  return result + text.slice(offset);
}

/** A built-in handler returns a `shop` method's record as it is, so it makes no copies. */
export function createMasker({ manifest, handler }: Ability, access: Access): Masker {
  const { readLog, seesPii } = access;
  const hasCopies = handler && readLog && !seesPii && !manifest.isBuiltIn;
  return new Masker(manifest, access, hasCopies ? new CopyFinder(readLog, handler.getSourceWords) : undefined);
}

/** The message of a handler's `AbilityError` reaches the caller, and can quote what the handler read. */
export function maskError(error: unknown, ability: Ability, access: Access): unknown {
  const isOurs = error === access.refusal || error instanceof UnavailableError || error instanceof DeadlineError;
  if (!isForCaller(error) || isOurs) return error;
  const message = createMasker(ability, access).maskText(replaceTokensWithMask(String(error.message as unknown)));
  return message === error.message ? error : new AbilityError(error.code, message);
}

export const describeRedactedKeys = (keys: readonly string[]): string =>
  `PII or unproved text was redacted under ${keys.map((key) => `"${key}"`).join(', ')}. Add the key to pii_fields, or to non_pii_fields if its raw text is not PII.`;
