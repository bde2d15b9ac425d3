// Declarations that `discover` has drafted go in, and the text of their file comes out.
import { stringify } from 'yaml';
import { tryParseJson } from '../diagnostics/json.js';
import { plain } from '../diagnostics/terminal.js';
import type { LinkKeys, RelationFile } from '../manifest/relations/relation.gen.js';
import { schemaLink } from '../manifest/types.js';
import { toSnakeCase } from '../model/privacy/classifier.js';
import type { Verdict } from './judge.js';

export interface DraftColumn extends Verdict {
  readonly name: string;
}

export interface Draft {
  readonly head: Omit<RelationFile, 'columns' | 'links'>;
  readonly columns: readonly DraftColumn[];
  readonly links: Readonly<Record<string, LinkKeys>>;
  /** What else a reader should know. */
  readonly notes?: readonly string[];
}

const LONGEST_NAME = 50;

/** Gives a valid name for each text, and never the same one twice. `kind` stands in front where a name has no letter to start with. */
export function createNamer(kind: string, taken: Iterable<string> = []): (text: string) => string {
  const used = new Set(taken);
  return (text) => {
    const words = toSnakeCase(text);
    const stem = (/^[a-z]/.test(words) ? words : `${kind}_${words}`).slice(0, LONGEST_NAME).replace(/_$/, '');
    let name = stem;
    for (let number = 2; used.has(name); number++) name = `${stem}_${number}`;
    used.add(name);
    return name;
  };
}

/** A name for each key. One that is a name as it stands keeps it, wherever it comes in the list. */
export function namesFor(keys: readonly string[], taken: Iterable<string> = []): Map<string, string> {
  const nameFor = createNamer('column', taken);
  const isName = (key: string): boolean => toSnakeCase(key) === key.toLowerCase();
  return new Map([...keys.filter(isName), ...keys.filter((key) => !isName(key))].map((key) => [key, nameFor(key)]));
}

/** One line, whatever the text holds. */
const scalar = (value: unknown): string =>
  typeof value === 'string' && /^[a-z_][\w .-]*$(?<! )/i.test(value)
    ? stringify(value, { lineWidth: 0 }).trimEnd()
    : plain(JSON.stringify(value)).replaceAll('\ufeff', String.raw`\ufeff`);

function entryOf(name: string, keys: object): string {
  const given = Object.entries(keys).filter(([, value]) => value !== undefined);
  return `${scalar(name)}: { ${given.map(([key, value]) => `${key}: ${scalar(value)}`).join(', ')} }`.replace(
    '{  }',
    '{}',
  );
}

const linesOf = ({ name, keys, question, looksSafe }: DraftColumn): string[] =>
  question
    ? [`  # ${question}`, `  # ${entryOf(name, keys)}`]
    : [`  ${entryOf(name, keys)}${looksSafe ? ' # looks safe' : ''}`];

/** The columns of a file that still wait for an answer, or that a person has commented out. */
export const commentedOutIn = (text: string): { meta: string }[] =>
  Array.from(text.matchAll(/^ *# *\w+: \{ meta: ("(?:[^"\\]|\\.)*"|[^,}]+)/gm), ([, key = '']) => ({
    meta: key.startsWith('"') ? String(tryParseJson(key)) : key.trim(),
  }));

function documentOf({ head, columns, links, notes = [] }: Draft): string {
  const linked = Object.entries(links).map(([name, link]) => `  ${entryOf(name, link)}`);
  return [
    ...notes.map((note) => `# ${plain(note)}`),
    stringify(head, { lineWidth: 0 }).trimEnd(),
    ...(columns.length === 0 ? [] : [columns.every(({ question }) => question) ? '# columns:' : 'columns:']),
    ...columns.flatMap(linesOf),
    ...(linked.length > 0 ? ['links:', ...linked] : []),
  ].join('\n');
}

const PREFACE = `# yaml-language-server: $schema=./${schemaLink('relation')}
# Written by "flavor-mcp discover", and yours to edit. A column with "personal: true" is masked. Where anyone may see its
# values, write false. Those marked "looks safe" are the likely ones, and only a person can tell.`;

export const fileOf = (drafts: readonly Draft[]): string => `${PREFACE}\n${drafts.map(documentOf).join('\n---\n')}\n`;
