// Adds keys to a manifest as new lines, so that no other byte of its file changes.
import { readFileSync } from 'node:fs';
import { Document, isMap, isScalar, isSeq, visit } from 'yaml';
import type { JsonObject } from '../diagnostics/json.js';
import { writeFileAtomically } from '../state/atomic-write.js';
import type { Checked } from './check.js';

/** The lines that go above each key. */
type Comments = Readonly<Record<string, readonly string[] | undefined>>;

/** The innermost maps and lists go on one line, as people write a schema. */
function toYaml(keys: JsonObject, comments: Comments): string[] {
  const document = new Document(keys, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_key, node) {
      node.flow = isSeq(node) || (node !== document.contents && node.items.every(({ value }) => !isMap(value)));
    },
  });
  for (const { key } of isMap(document.contents) ? document.contents.items : [])
    if (isScalar(key)) key.commentBefore = comments[String(key.value)]?.map((line) => ` ${line}`).join('\n');
  const text = document.toString({ lineWidth: 0, singleQuote: true });
  return text.replaceAll('[ ', '[').replaceAll(' ]', ']').trimEnd().split('\n');
}

/** Above the key `sql` and the comments that belong to it. */
export function insertKeys({ file, locate }: Checked, keys: JsonObject, comments: Comments): void {
  const text = readFileSync(file, 'utf8');
  const [lineBreak = '\n'] = /\r\n?|\n/.exec(text) ?? [];
  const bom = text.startsWith('\ufeff') ? '\ufeff' : '';
  const lines = text.slice(bom.length).split(/(?<=\n|\r(?!\n))/);
  const { line, column } = locate(['sql']);
  const own = lines[line - 1] ?? '';
  const indent = own.slice(0, column - 1);
  if (locate([]).column !== column || indent.trim() !== '') {
    // A manifest in { braces }.
    lines[line - 1] = `${indent}${JSON.stringify(keys).slice(1, -1)}, ${own.slice(column - 1)}`;
    const remarks = Object.values(comments).flatMap((remark = []) => remark.map((one) => `# ${one}${lineBreak}`));
    lines.splice(locate([]).line - 1, 0, ...remarks);
  } else {
    let at = line - 1;
    while (at > locate([]).line && lines[at - 1]?.startsWith(`${indent}#`)) at--;
    lines.splice(at, 0, ...toYaml(keys, comments).map((added) => indent + added + lineBreak));
  }
  writeFileAtomically(file, bom + lines.join(''));
}
