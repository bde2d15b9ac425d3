// Says why a file is not the YAML that its author meant, in the author's words. No message quotes the file.
import { isCollection, isScalar, visit, type Document, type ErrorCode, type Node, type YAMLError } from 'yaml';

export interface Mistake {
  readonly offset: number;
  readonly message: string;
  readonly fix: string;
}

type Words = readonly [message: string, fix: string];

/** They look like a space or like nothing, and come with text that was copied from a web page or a chat. */
const ODD_SPACE = String.raw`[\u00a0\u2000-\u200b\u202f\u3000\ufeff]`;
const KEY = String.raw`(?:^ *(?:- +)*|[{,] *)[\w$-]+`;
const ODD_SPACE_WORDS: Words = [
  'This is a no-break space or another invisible character, and not a plain space.',
  'Delete it and type a space. Text that was copied from a web page often has more of them.',
];

/** The group is the character at fault. */
const PASTED: readonly (readonly [RegExp, Words])[] = [
  [/^ *(```|~~~)/dgm, ['This line is the fence of a Markdown code block.', 'Remove it, and the one at the other end.']],
  [new RegExp(`(?:^ *-?|${KEY}: *)(${ODD_SPACE})`, 'dgm'), ODD_SPACE_WORDS],
  [new RegExp(`${KEY}(：)`, 'dgm'), ['This colon is a full-width one.', 'Type a plain colon and a space.']],
  [/^ *(?:- +)*[\w$-]+(:)(?=[^\s/])/dgm, ['This colon has no space after it.', 'Write "key: value".']],
];

const BY_CODE: Partial<Record<ErrorCode, Words>> = {
  TAB_AS_INDENT: ['This line is indented with a tab.', 'Indent with spaces.'],
  DUPLICATE_KEY: ['This key is already in the same mapping.', 'Keep one of the two, or indent one under another key.'],
  BLOCK_AS_IMPLICIT_KEY: [
    'A colon and a space here are read as the start of another key.',
    'Put the text in quotes. If the next line is a key of its own, line it up with this one.',
  ],
  MULTILINE_IMPLICIT_KEY: [
    'This line has no key, or its key has no colon.',
    'Write "key: value". Text that goes on from the line above must be indented further.',
  ],
  BAD_DQ_ESCAPE: ['In double quotes, a backslash starts an escape, and this is none.', 'Use single quotes.'],
  BAD_SCALAR_START: ['Text cannot start with this character.', 'Put the text in quotes.'],
  BAD_INDENT: ['This line does not line up with those around it.', 'Start the keys of one mapping in the same column.'],
};

const OTHER: Words = [
  '',
  'Check the indentation, and put text in quotes if it starts with a bracket or holds ": " or " #".',
];

const CLOSERS: Readonly<Record<string, string>> = { '[': ']', '{': '}', '"': '"', "'": "'" };

const mistake = (offset: number, [message, fix]: Words): Mistake => ({ offset, message, fix });

function nodesOf(document: Document.Parsed): Node[] {
  const nodes: Node[] = [];
  visit(document, { Node: (_key, node) => void nodes.push(node) });
  return nodes;
}

const holds = (node: Node, offset: number): boolean => !!node.range && node.range[0] < offset && offset < node.range[1];

/** A slip that can leave the YAML valid and give it another meaning. It is worth telling of once something is wrong. */
export function findSlip(document: Document.Parsed, text: string): Mistake | undefined {
  const [start, , end] = document.range;
  const own = text.slice(0, end);
  // In quotes or a block, any character is the author's own text.
  const texts = nodesOf(document).filter((node) => isScalar(node) && node.type !== 'PLAIN');
  const slips = PASTED.flatMap(([pattern, words]) =>
    [...own.matchAll(pattern)].map((match) => mistake(match.indices?.[1]?.[0] ?? 0, words)),
  );
  const slip = slips
    .toSorted((a, b) => a.offset - b.offset)
    .find(({ offset }) => offset >= start && !texts.some((node) => holds(node, offset)));
  const statement = isCollection(document.contents) ? document.get('sql', true) : undefined;
  const [from = 0, to = 0] = (isScalar(statement) && statement.range) || [];
  const inSql = text.slice(from, to).search(new RegExp(ODD_SPACE));
  return slip ?? (inSql === -1 ? undefined : mistake(from + inSql, ODD_SPACE_WORDS));
}

/** The parser notices an open bracket or quote only lines later. The innermost is the one to close first. */
function findUnclosed(document: Document.Parsed, text: string, noticedAt: number): Mistake | undefined {
  const isUnclosed = (node: Node): boolean => {
    const [start = 0, end = 0] = node.range ?? [];
    const opens = isScalar(node) ? node.type?.startsWith('QUOTE') : isCollection(node) && node.flow;
    const closer = CLOSERS[text.charAt(start)];
    return (
      !!opens &&
      !!closer &&
      start <= noticedAt &&
      !text
        .slice(start + 1, end)
        .trimEnd()
        .endsWith(closer)
    );
  };
  const offset = nodesOf(document).findLast(isUnclosed)?.range?.[0];
  if (offset === undefined) return undefined;
  const opener = text.charAt(offset);
  return mistake(offset, [
    `This ${opener} is never closed.`,
    `Add the ${CLOSERS[opener]} that ends it. If it goes on over several lines, indent them further than its key.`,
  ]);
}

export function explainError(document: Document.Parsed, text: string, { code, pos: [offset] }: YAMLError): Mistake {
  const slip = findSlip(document, text);
  const lineEnd = text.includes('\n', offset) ? text.indexOf('\n', offset) : text.length;
  if (slip && slip.offset <= lineEnd) return slip;
  return findUnclosed(document, text, offset) ?? mistake(offset, BY_CODE[code] ?? OTHER);
}
