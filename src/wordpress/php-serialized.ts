/** An array or an object is a Map: it keeps PHP's key order, and no key can reach a prototype. */
export type PhpData = string | number | boolean | null | ReadonlyMap<string, PhpData>;

const MAX_DEPTH = 64;
const LOOKS_SERIALIZED = /^(N;$|[aOCE]:\d+:|s:\d+:"|[bid]:[^;]+;$)/;
const SPECIAL_FLOATS = new Map([
  ['INF', Infinity],
  ['-INF', -Infinity],
  ['NAN', NaN],
]);

class Malformed extends Error {}

/**
 * An option or meta value as WordPress reads it: decoded once if it looks serialized, else the text itself.
 * A broken value is false, as in PHP.
 */
export function maybeUnserialize(text: string): PhpData {
  const trimmed = text.trim();
  if (!LOOKS_SERIALIZED.test(trimmed) || !/[;}]$/.test(trimmed)) return text;
  try {
    return parse(Buffer.from(trimmed));
  } catch (error) {
    if (error instanceof Malformed) return false;
    throw error;
  }
}

/** String lengths count bytes, so the text is read as bytes. Objects become their properties; references, null. */
function parse(bytes: Buffer): PhpData {
  let position = 0;

  function skip(expected: string): void {
    if (bytes.toString('latin1', position, position + expected.length) !== expected) throw new Malformed();
    position += expected.length;
  }

  function readUntil(end: string, pattern: RegExp): string {
    const stop = bytes.indexOf(end, position);
    const text = stop === -1 ? '' : bytes.toString('latin1', position, stop);
    if (!pattern.test(text)) throw new Malformed();
    position = stop + 1;
    return text;
  }

  function readSized(open: string, close: string): string {
    const length = Number(readUntil(':', /^\d{1,10}$/));
    skip(open);
    position += length;
    const text = bytes.toString('utf8', position - length, position);
    skip(close);
    return text;
  }

  function readEntries(depth: number, isObject: boolean): PhpData {
    if (depth >= MAX_DEPTH) throw new Malformed();
    const entries = new Map<string, PhpData>();
    const count = Number(readUntil(':', /^\d{1,10}$/));
    skip('{');
    for (let index = 0; index < count; index++) {
      const key = readValue(depth + 1);
      if (typeof key !== 'string' && typeof key !== 'number') throw new Malformed();
      // A private or protected property's name starts with its class between NUL bytes.
      const name = isObject ? String(key).slice(String(key).lastIndexOf('\0') + 1) : String(key);
      entries.set(name, readValue(depth + 1));
    }
    skip('}');
    return entries;
  }

  function readValue(depth: number): PhpData {
    const type = bytes.toString('latin1', position, ++position);
    skip(type === 'N' ? ';' : ':');
    switch (type) {
      case 'N':
        return null;
      case 'b':
        return readUntil(';', /^[01]$/) === '1';
      case 'i': {
        const digits = readUntil(';', /^[+-]?\d{1,20}$/);
        return Number.isSafeInteger(Number(digits)) ? Number(digits) : digits;
      }
      case 'd': {
        const text = readUntil(';', /^(-?INF|NAN|[+-]?[\d.]{1,400}(E[+-]?\d+)?)$/i);
        return SPECIAL_FLOATS.get(text) ?? Number(text);
      }
      case 's':
      case 'E':
        return readSized('"', '";');
      case 'a':
        return readEntries(depth, false);
      case 'O':
        readSized('"', '":');
        return readEntries(depth, true);
      case 'C':
        readSized('"', '":');
        readSized('{', '}');
        return null;
      case 'r':
      case 'R':
        readUntil(';', /^\d+$/);
        return null;
      default:
        throw new Malformed();
    }
  }

  return readValue(0);
}

export const isMap = (data: PhpData | undefined): data is ReadonlyMap<string, PhpData> => data instanceof Map;

/** What is not an array has no entries. */
export const entriesOf = (data: PhpData | undefined): ReadonlyMap<string, PhpData> => (isMap(data) ? data : new Map());

export const textOf = (data: PhpData | undefined): string =>
  typeof data === 'string' || typeof data === 'number' ? String(data) : '';

export const textsOf = (data: PhpData | undefined): string[] => [...entriesOf(data).values()].map(textOf);

export const isTruthy = (data: PhpData | undefined): boolean =>
  isMap(data) ? data.size > 0 : Boolean(data) && data !== '0';

/** A list becomes an array, and any other PHP array an object. */
export function toPlain(data: PhpData): unknown {
  if (!isMap(data)) return data;
  const entries = [...data].map(([key, value]) => [key, toPlain(value)] as const);
  const isList = entries.every(([key], index) => key === String(index));
  return isList ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

/** As PHP's `serialize` writes it. An object and a Map become arrays. */
export function serialize(value: unknown): string {
  if (typeof value === 'string') return `s:${Buffer.byteLength(value)}:"${value}";`;
  if (typeof value === 'number') return `${Number.isInteger(value) ? 'i' : 'd'}:${value};`;
  if (typeof value === 'boolean') return `b:${Number(value)};`;
  if (typeof value !== 'object' || value === null) return 'N;';
  const entries = (value instanceof Map ? [...(value as Map<string, unknown>)] : Object.entries(value)).map(
    ([key, child]) => serialize(/^(0|[1-9]\d{0,14})$/.test(key) ? Number(key) : key) + serialize(child),
  );
  return `a:${entries.length}:{${entries.join('')}}`;
}
