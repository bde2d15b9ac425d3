import { setImmediate as nextTurn } from 'node:timers/promises';
import { Parser } from 'htmlparser2';

const UNSEEN = new Set(['script', 'style', 'template']);
const BLOCK =
  /^(p|div|br|hr|h[1-6]|li|[oud]l|d[td]|tr|table|blockquote|pre|figure|figcaption|section|details|summary)$/;

/** WordPress's own length for an excerpt. */
const EXCERPT_WORDS = 55;
/** Some scripts have no spaces between their words. */
const EXCERPT_CHARACTERS = 500;

/** Shortcodes are registered in PHP, so one is known by its look: it has attributes, a closing tag or a `_`. "[sic]" stays. */
function withoutShortcodes(html: string): string {
  const closed = new Set(Array.from(html.matchAll(/\[\/([\w-]+)]/g), ([, name]) => name));
  return html.replaceAll(/\[\/?([a-z][\w-]{0,60})(\s[^[\]]*)?]/gi, (tag, name: string, attributes?: string) =>
    closed.has(name) || name.includes('_') || /=|\/$/.test(attributes ?? '') ? '' : tag,
  );
}

/** Takes about a millisecond to parse. */
const PIECE = 16_384;

/** A parser, and what ends it and gives the text that it was fed. */
function textReader(): [parser: Parser, finish: () => string] {
  const parts: string[] = [];
  let unseen = 0;
  const edge = (step: number) => (name: string) => {
    if (UNSEEN.has(name)) unseen += step;
    parts.push(BLOCK.test(name) ? '\n' : /^t[dh]$/.test(name) ? ' ' : '');
  };
  const ontext = (text: string): unknown => unseen === 0 && parts.push(text);
  const parser = new Parser({ onopentagname: edge(1), onclosetag: edge(-1), ontext });
  const finish = (): string => {
    parser.end();
    return parts
      .join('')
      .replaceAll(/\s+/g, (gap) => (gap.includes('\n') ? '\n' : ' '))
      .trim();
  };
  return [parser, finish];
}

/** What a reader of the page sees, with a line for each paragraph. */
export function withoutMarkup(html: string): string {
  const [parser, finish] = textReader();
  parser.write(withoutShortcodes(html));
  return finish();
}

/** The same for a long page, while other calls get their turns. */
export async function withoutMarkupInTurns(html: string): Promise<string> {
  const [parser, finish] = textReader();
  await nextTurn();
  const rest = withoutShortcodes(html);
  for (let start = 0; start < rest.length; start += PIECE) {
    await nextTurn();
    parser.write(rest.slice(start, start + PIECE));
  }
  return finish();
}

export const cutAt = (text: string, characters: number): string =>
  text.length > characters ? `${text.slice(0, characters).replace(/[\ud800-\udbff]$/, '')}…` : text;

export function firstWords(text: string): string {
  const words = text.split(/\s/, EXCERPT_WORDS + 1);
  return cutAt(words.slice(0, EXCERPT_WORDS).join(' ') + (words.length > EXCERPT_WORDS ? '…' : ''), EXCERPT_CHARACTERS);
}
