// Loading the parser would take an eighth of every start, so the build parses the SQL of the relations that we ship.
// A statement's text goes in. Out comes the parser, or a stand-in for it if the build saw that very text.
import { readFileSync, writeFileSync } from 'node:fs';
import type { Query } from './syntax.js';

const TREES = new URL('../../dist/preparsed.json', import.meta.url);

export type Parser = (text: string) => Query | Error | undefined;

/** Null for a text that the parser refuses. */
let trees: Map<string, Query | null> | undefined;
let isRecording = false;

/** A parser for these spellings of one statement, of which the first is the plainest. */
export async function parserFor(texts: readonly [string, ...string[]], load: () => Promise<Parser>): Promise<Parser> {
  const known = (trees ??= new Map(JSON.parse(readFileSync(TREES, 'utf8')) as [string, Query | null][]));
  if (known.get(texts[0]) && texts.every((text) => known.has(text)))
    return (text) => known.get(text) ?? new Error('The parser refuses this spelling.');
  const parser = await load();
  for (const text of isRecording ? texts : []) {
    const tree = parser(text);
    known.set(text, tree instanceof Error ? null : (tree ?? null));
  }
  return parser;
}

/** For the build: keeps the tree of each statement that `load` has parsed. */
export async function writePreparsed(load: () => Promise<unknown>): Promise<void> {
  [trees, isRecording] = [new Map(), true];
  await load();
  writeFileSync(TREES, JSON.stringify([...trees]));
}
