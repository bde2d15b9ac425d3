// PHP's strings are bytes, and an escape such as \xC3 is one byte of a character. php-parser takes it for a whole one.

const LETTERS: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', f: '\f', v: '\v', e: '\x1b' };
const ESCAPE = /\\(?:x([\da-f]{1,2})|([0-7]{1,3})|u\{([\da-f]+)\}|([^]))/gi;
/** Until its text is whole, a byte over 127 is kept as the lone surrogate this much above it. */
const BYTE_OFFSET = 0xdc00;

/** The value of a literal, from what stands between its quotes. */
export function unescape(source: string, isDoubleQuoted: boolean): string {
  if (!isDoubleQuoted) return source.replaceAll(/\\([\\'])/g, '$1');
  return source.replaceAll(ESCAPE, (written, hex?: string, octal?: string, point?: string, other = '') => {
    if (point !== undefined) return String.fromCodePoint(parseInt(point, 16));
    if (other) return LETTERS[other as string] ?? ('\\$"'.includes(other as string) ? (other as string) : written);
    const byte = hex === undefined ? parseInt(octal ?? '', 8) % 256 : parseInt(hex, 16);
    return String.fromCharCode(byte > 127 ? BYTE_OFFSET + byte : byte);
  });
}

/** With its escaped bytes read as UTF-8. It is undefined where they, or the file itself, are not UTF-8. */
export function finishedText(text: string): string | undefined {
  const finished = text.replaceAll(/[\udc80-\udcff]+/gu, (run) => Buffer.from(run, 'latin1').toString());
  return finished.includes('\ufffd') ? undefined : finished;
}
