// Recognizes PII and secrets in a text by their shape alone, where no name classifies them.
import { isIP } from 'node:net';
import type { Span } from './phrase-index.js';
import { REDACTED } from './redacted.js';

/** As a URL or HTML encodes it. */
export const ENCODED_AT_SIGN = '%(?:25)*40|&#0*64;|&#x0*40;|&commat;';
const AT_SIGN = `(?:@|${ENCODED_AT_SIGN})`;

/** The lookbehind keeps the search linear. `logo@2x.png` is no address. */
const EMAIL = new RegExp(
  String.raw`(?<![\p{L}\p{M}\d._%+-])(?:[\p{L}\p{M}\d._%+-]|(?<=\p{L})'(?=\p{L}{1,30}@))+${AT_SIGN}(?!\dx\.(?:png|jpe?g|gif|webp|avif|svg)\b)(?:[\p{L}\p{M}\d-]{1,63}\.){1,8}(?!(?:png|jpe?g|gif|webp|avif|svg)\b)\p{L}[\p{L}\p{M}\d-]*\p{L}`,
  'giu',
);
const HAS_AT_SIGN = new RegExp(AT_SIGN, 'i');

const PHONE =
  /(\+|\b00)\d[\d ()./-]{6,}\d|\b0\d{2,4}[ /-]\d[\d -]{4,}\d|\b\d{3}\)?[ .-]\d{3}[ .-]\d{4}\b|^0[1-9]\d{7,10}$/;

export const mayContainEmail = (text: string): boolean => HAS_AT_SIGN.test(text);

export const findEmails = (text: string): Span[] =>
  mayContainEmail(text)
    ? Array.from(text.matchAll(EMAIL), ({ 0: address, index }) => ({ start: index, end: index + address.length }))
    : [];

const PII_DETECTORS: Readonly<Record<string, (text: string) => boolean>> = {
  'e-mail addresses': (text) => findEmails(text).length > 0,
  'phone numbers': (text) => PHONE.test(text),
  'IP addresses': (text) =>
    text.split(/[^\w.:]+/).some((word) => word.length > 6 && isIP(word.replace(/[.:]$/, '')) !== 0),
};

/** The kinds of PII that these texts seem to contain. */
export const detectPiiKinds = (texts: readonly string[]): string[] =>
  Object.entries(PII_DETECTORS).flatMap(([kind, detect]) => (texts.some(detect) ? kind : []));

/** Password hashes, the API keys of well-known services, private keys, and credentials in a URL. */
const SECRET =
  /\$(?:P|H|wp|generic|2[aby]|argon2\w*)\$[\w$./=,+-]{20,}|\b(?:wc_order|[rs]k_(?:live|test)|whsec)_\w{13,}|\b[cs]s_[\da-f]{40}\b|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]+-----)?|(?<=[?&;][\w-]{0,20}(?:key|token|secret|passw(?:or)?d|pwd|signature)=)[\w%.~+/-]{12,}/g;

/** Replaces the secrets whose shape leaves no doubt. */
export const redactSecretShapes = (text: string): string =>
  /[$=]|_\w{13}|PRIVATE/.test(text) ? text.replaceAll(SECRET, REDACTED) : text;

const TOKEN_SHAPES = [
  /\$(P|H|wp|generic|2[aby]|argon2\w*)\$/,
  /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i,
  /\b(wc_order|[prs]k_(live|test)|whsec)_\w{6}/,
  /(key|token|secret|passw(or)?d|pwd|signature|nonce)\\?["']?(=|%3D|:|;s:\d+:) ?\S/i,
];

/** Words, also in camel case, seldom change between letters and digits or to a capital so often. */
const isRandom = (run: string): boolean =>
  (run.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0) + (run.match(/[a-z](?=[A-Z])/g)?.length ?? 0) / 2 >= 3;

/** Whether the text seems to contain a token, a key or a password hash. */
export const containsToken = (text: string): boolean =>
  TOKEN_SHAPES.some((shape) => shape.test(text)) || (text.match(/[a-z\d]{12,}/gi) ?? []).some(isRandom);

/** Whether a name from the site's data, such as an option name or a meta key, may be shown to any caller. */
export const isHarmlessName = (name: string): boolean => !containsToken(name) && detectPiiKinds([name]).length === 0;
