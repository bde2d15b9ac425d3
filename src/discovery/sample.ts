// Some stored values go in, and out comes the type that fits them all. No value leaves this folder.
import { tryParseJson } from '../diagnostics/json.js';
import { toSnakeCase } from '../model/privacy/classifier.js';
import { maybeUnserialize, toPlain } from '../wordpress/php-serialized.js';
import type { Field } from './field.js';

export interface Sample {
  /** Each is there once, and none is empty. */
  readonly values: readonly string[];
  /** How many rows have one of them. */
  readonly rows: number;
}

/** A value is cut to this. */
export const MAX_CHARACTERS = 4000;
/** How many rows of a table are read. */
export const SAMPLE_ROWS = 200;

export function sampleOf(stored: readonly (string | number | null | undefined)[]): Sample {
  const filled = stored.filter((value) => (value ?? '') !== '').map(String);
  return { values: [...new Set(filled)], rows: filled.length };
}

export const isStructured = (value: string): boolean => /^\s*([aOC]:\d+:|\{\s*["}]|\[\s*["[{\d\]])/.test(value);

/** Undefined unless it is a PHP or JSON list of plain values. */
export function itemsIn(value: string): string[] | undefined {
  const data = value.startsWith('a:') ? toPlain(maybeUnserialize(value)) : tryParseJson(value);
  return Array.isArray(data) && data.every((item) => typeof item !== 'object') ? data.map(String) : undefined;
}

const DAY = String.raw`(19|20)\d\d-?(0[1-9]|1[0-2])-?(0[1-9]|[12]\d|3[01])`;
const TIME = String.raw`${DAY}[ T]\d\d:\d\d(:\d\d(\.\d+)?)?`;

const allAre = ({ values }: Sample, pattern: string): boolean =>
  values.length > 0 && values.every((value) => new RegExp(`^(${pattern})$`, 'i').test(value));

export const isUnixTime = (name: string, sample: Sample): boolean =>
  /(_at|_on|_ts)$|date|time|expir|creat|updat|modif|start|end|last/.test(toSnakeCase(name)) &&
  allAre(sample, String.raw`0|1\d{9}`) &&
  !allAre(sample, '0');

/** Only its name can tell which clock a time with no offset is on. */
export function clockOf(name: string): Field['stored'] {
  if (/(^|_)(gmt|utc)(_|$)/.test(toSnakeCase(name))) return 'utc';
  return toSnakeCase(name).endsWith('_local') ? 'local' : undefined;
}

export function typeOf(name: string, sample: Sample): Pick<Field, 'type' | 'stored'> {
  if (allAre(sample, 'yes|no|true|false|on|off')) return { type: 'boolean' };
  if (allAre(sample, DAY)) return { type: 'day' };
  if (allAre(sample, String.raw`${TIME}(Z|[+-]\d\d:\d\d)`)) return { type: 'time', stored: 'utc' };
  if (allAre(sample, TIME)) return { type: 'time', stored: clockOf(name) };
  if (isUnixTime(name, sample)) return { type: 'time', stored: 'unix' };
  // A leading zero is a code's or a phone number's. Whole numbers are no proof that the next is whole.
  if (allAre(sample, String.raw`-?(0|[1-9]\d{0,14})(\.\d+)?`)) return { type: 'number' };
  return { type: sample.values.length > 0 && sample.values.every(itemsIn) ? 'list' : 'text' };
}
