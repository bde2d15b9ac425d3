import { sql, type Sql } from '../../wordpress/sql.js';
import type { Scope } from '../scope.js';
import { ENCODED_AT_SIGN } from './content.js';
import { REDACTED } from './redacted.js';

// The patterns are ASCII, since a latin1 connection reads each byte of UTF-8 as a character. They are possessive, and
// applied one at a time, since MySQL fails a match that takes over 320,000 steps and a comment can have 65,535 bytes.
const LOCAL_CHARACTER = String.raw`[^\x00-\x20<>()\[\],;:"@]`;
const DOMAIN = String.raw`(?:[^\x00-\x2c./:-@\[-\x60{-~]++[.])+[^\x00-@\[-\x60{-~]{2}[^\x00-@\[-\x60{-~]*+`;
const EMAIL = `(?<!${LOCAL_CHARACTER})${LOCAL_CHARACTER}++@(?![0-9]x[.])${DOMAIN}`;
const SEPARATORS = String.raw`(?:[ ()./\xa0\xc2\p{Pd}\p{Zs}]|&nbsp;|&#160;|&#8211;){0,3}+`;
const INTERNATIONAL_PHONE = `(?:[+]|&#0*43;|%2B|0(?<![0-9a-z#.,-]0)0)[ (]{0,2}+[1-9](?:${SEPARATORS}[0-9]){6,20}+`;

const replaceAll = (text: Sql, pattern: string, replacement = REDACTED): Sql =>
  sql`REGEXP_REPLACE(${text}, ${`(?i)${pattern}`}, ${replacement})`;

const REDACTORS = {
  email: (text: Sql): Sql => replaceAll(replaceAll(text, ENCODED_AT_SIGN, '@'), EMAIL),
  phone: (text: Sql): Sql => replaceAll(text, INTERNATIONAL_PHONE),
};

/** Redacts these kinds of PII from a visitor's text for a masked caller, in SQL, so that no condition can spell them out. */
export function redactVisitorText({ access }: Scope, text: Sql, ...kinds: (keyof typeof REDACTORS)[]): Sql {
  let caller = access;
  while (caller.onBehalfOf) caller = caller.onBehalfOf;
  return caller.seesPii ? text : kinds.reduce((redacted, kind) => REDACTORS[kind](redacted), text);
}
