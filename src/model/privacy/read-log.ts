// Records what a handler reads during one call, so that copies of it can be redacted from a masked result.
import { classifyKey, isAtLeast, isPersonName, type DataClass } from './classifier.js';
import { isHarmlessName } from './content.js';
import { SensitiveValues, type Sensitivity } from './sensitive-values.js';
import { parseStoredArray } from './stored-secrets.js';

const MAX_DEPTH = 64;
/** Unproved text that says no more than a boolean does. */
const FLAG = /^(yes|no|true|false|on|off|[01])$/;
const IDENTIFIER = /^[\w.:/-]{0,191}$/;

/** Whether a meta key, an option name or a key of a stored array is a programmer's name for something, and no data. */
export const isIdentifier = (name: string): boolean => IDENTIFIER.test(name) && isHarmlessName(name);

export function* listLeaves(value: unknown): Generator<unknown> {
  if (typeof value !== 'object' || value === null) yield value;
  else for (const child of Object.values(value)) yield* listLeaves(child);
}

const MAX_GUESSES = 10;

/**
 * The caller's values that a masked result may echo. If it sent many texts, none is exempt: with a dictionary of names,
 * one call would otherwise unmask a whole page.
 */
export function getEchoableValues(callerValues: ReadonlySet<unknown>): ReadonlySet<unknown> {
  const texts = [...callerValues].filter((value) => typeof value === 'string' && /\p{L}/u.test(value));
  return texts.length > MAX_GUESSES ? callerValues.difference(new Set(texts)) : callerValues;
}

export class ReadLog {
  readonly sensitive = new SensitiveValues();
  /** The texts and numbers that a non-PII source gave. */
  readonly nonPii = new Set<unknown>();
  readonly #piiByKey = new Map<string, Map<unknown, DataClass>>();
  /** The rows and records that hold a PII value which the caller also sent. */
  readonly #holdersOfCallerText = new WeakSet<object>();

  readonly echoableValues: ReadonlySet<unknown>;

  /** `history` outlives the call. It is for a handler that can keep values in a variable of its module. */
  constructor(
    readonly callerValues: ReadonlySet<unknown>,
    readonly history?: SensitiveValues,
  ) {
    this.echoableValues = getEchoableValues(callerValues);
  }

  /** A value of `holder`, under `key`. PII that the handler returns under the same key is redacted, whatever its type. */
  recordField(holder: object, key: string, value: unknown, sensitivity: Sensitivity): void {
    const { dataClass } = sensitivity;
    if (dataClass !== 'non-pii' && dataClass !== 'unproved') {
      this.#piiByKey.getOrInsertComputed(key, () => new Map()).set(value, dataClass);
      if (this.echoableValues.has(value)) this.#holdersOfCallerText.add(holder);
    }
    this.recordValue(value, sensitivity);
  }

  /** The result of a `shop` method. Its keys other than `piiKeys` are non-PII. */
  recordResult(result: unknown, piiKeys: readonly string[]): void {
    if (typeof result !== 'object' || result === null) return void this.nonPii.add(result);
    for (const [key, value] of Object.entries(result)) {
      if (!Array.isArray(result)) this.nonPii.add(key);
      if (piiKeys.includes(key))
        this.recordField(result, key, value, { dataClass: 'pii', isPersonName: isPersonName(key) });
      else this.recordResult(value, piiKeys);
    }
  }

  recordValue(value: unknown, sensitivity: Sensitivity, depth = 0): void {
    const { dataClass } = sensitivity;
    if (typeof value === 'object' && value !== null) {
      if (Buffer.isBuffer(value)) this.recordValue(value.toString(), sensitivity, depth);
      else if (depth < MAX_DEPTH) this.#recordEntries(value, sensitivity, depth + 1);
    } else if (dataClass === 'non-pii') {
      this.nonPii.add(value);
    } else if (typeof value === 'string' || (typeof value === 'number' && dataClass !== 'unproved')) {
      const text = String(value);
      if (text === '' || (dataClass === 'unproved' && FLAG.test(text))) return;
      this.sensitive.add(text, sensitivity);
      this.history?.add(text, sensitivity);
      const array = parseStoredArray(text);
      if (array !== undefined) this.recordValue(array, sensitivity, depth + 1);
    }
  }

  /** The class of `value`, if it was read as PII under this same key. An echo of the caller's own text is not that value. */
  getClassOfField(holder: object, key: string, value: unknown): DataClass | undefined {
    const dataClass = this.#piiByKey.get(key)?.get(value);
    return dataClass && (!this.echoableValues.has(value) || this.#holdersOfCallerText.has(holder))
      ? dataClass
      : undefined;
  }

  #recordEntries(container: object, sensitivity: Sensitivity, depth: number): void {
    const entries = container instanceof Map ? [...(container as Map<string, unknown>)] : Object.entries(container);
    for (const [key, value] of entries) {
      const isNonPii = sensitivity.dataClass === 'non-pii';
      if (isNonPii || isIdentifier(key)) this.nonPii.add(key);
      else this.recordValue(key, sensitivity, depth);
      const byName = isNonPii ? undefined : classifyKey('', key, {}).dataClass;
      const isRaised = byName !== undefined && byName !== 'secret' && isAtLeast(byName, sensitivity.dataClass);
      const dataClass = isRaised ? byName : sensitivity.dataClass;
      this.recordValue(value, { dataClass, isPersonName: isPersonName(key) }, depth);
    }
  }
}
