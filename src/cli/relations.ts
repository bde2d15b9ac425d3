import { isError, nearest } from '../diagnostics/diagnostic.js';
import { paint, plain } from '../diagnostics/terminal.js';
import { checkFolders } from '../manifest/validate.js';
import { describeRelation, type Described } from '../model/describe.js';
import { fullNameOf, shortNameOf } from '../model/model.js';
import { abilityFolders, optionalSettings } from './folders.js';
import { note, print, printJson, UsageError, type Flags } from './output.js';

export async function run(named: string | undefined, flags: Flags): Promise<number> {
  const { declared } = await checkFolders([], optionalSettings(flags, 'fields')?.fields, abilityFolders([], flags));
  const { model, errors } = declared;
  if ([...errors.values()].flat().some(isError) || model.broken.size > 0)
    note('A declaration that has an error is left out. "flavor-mcp validate" shows the error.');
  const all = [...model.relations.values()].map((relation) => describeRelation(model, relation));
  const exact = all.filter(({ full_name: name }) => named === undefined || name === fullNameOf(named));
  const relations = exact.length > 0 ? exact : all.filter(({ full_name: name }) => shortNameOf(name) === named);
  if (relations.length === 0) {
    const names = all.map(({ name }) => name);
    const wanted = named?.replace(/^shop\./, '') ?? '';
    throw new UsageError(
      `There is no relation ${wanted}. Did you mean ${nearest(wanted, names)}? The relations are: ${names.join(', ')}.`,
    );
  }
  if (flags.format === 'json') printJson({ relations });
  else print(relations.map(toText).join('\n\n'));
  return 0;
}

function toText({ full_name: name, description, columns, links }: Described): string {
  const width = Math.max(...[...columns, ...links].map((part) => part.name.length));
  const lines = columns.map((column) => {
    const kind = paint('yellow', (column.class === 'plain' ? '' : column.class).padEnd('personal'.length));
    const meaning = `${plain(column.meaning)}${column.in_star ? '' : ' Not in *.'}`;
    return `  ${column.name.padEnd(width)}  ${column.type.padEnd('boolean'.length)}  ${kind}  ${meaning}`.trimEnd();
  });
  const linked = links.map(
    (link) => `  ${link.name.padEnd(width)}  ${paint('dim', `link to ${link.many ? 'many' : 'one'} of ${link.to}`)}`,
  );
  return [
    `${paint('bold', `{{${name}}}`)} ${plain(description.replace(/^One row/, 'has one row'))}`.trimEnd(),
    ...lines,
    ...linked,
  ].join('\n');
}
