// A relation's columns go in, and the TypeScript type of its rows comes out, as text.
import { holdsPersonal, isNumeric, type ColumnInfo } from '../../model/column.js';
import type { Relation } from '../../model/relation.js';
import type { Declared } from './declare.js';

/** `personal` is how the type `Personal` is named where the text will stand. */
export function typeOfValue(
  column: Pick<ColumnInfo, 'type' | 'class' | 'notNull'>,
  personal = "import('flavor-mcp').Personal",
): string {
  const { type, notNull } = column;
  const isNumber = isNumeric(type) && type !== 'money' && type !== 'decimal';
  const plain = isNumber
    ? 'number'
    : type === 'boolean'
      ? 'boolean'
      : type === 'list'
        ? '(string | number)[]'
        : 'string';
  const value = !holdsPersonal(column) ? plain : plain === 'string' ? personal : `${personal} | ${plain}`;
  return notNull ? value : `${value} | null`;
}

export function typeOfRow(columns: readonly (readonly [string, ColumnInfo])[], personal?: string): string {
  const lines = columns.map(([name, column]) => {
    const meaning = column.meaning.replaceAll(/\s+/g, ' ').replaceAll('*/', '* /');
    return `${meaning ? `    /** ${meaning} */\n` : ''}    ${name}: ${typeOfValue(column, personal)};\n`;
  });
  return `{\n${lines.join('')}  }`;
}

/** The declarations for the user's relations and extensions. One that has an error takes any column, so that it causes no more. */
export function typesOfModel({
  model: { relations, broken },
  accepted,
}: Pick<Declared, 'model' | 'accepted'>): string[] {
  const columnsOf = (name: string): [string, ColumnInfo][] => Object.entries((relations.get(name) as Relation).columns);
  const isDeclared = (name: string): boolean => accepted.some((one) => one.name === name && !one.isExtension);
  const addedTo = (name: string): string[] =>
    accepted.flatMap((one) => (one.name === name ? Object.keys(one.keys.columns ?? {}) : []));
  const names = [...new Set(accepted.map(({ name }) => name))].toSorted();
  const [brokenRelations, withBrokenColumns] = [false, true].map((hasColumn) => [
    ...new Set([...broken].filter((name) => name.includes(' ') === hasColumn).map((name) => name.split(' ')[0] ?? '')),
  ]) as [string[], string[]];
  const block = (name: string, entries: readonly (readonly [string, string])[]): string[] =>
    entries.length === 0
      ? []
      : [`interface ${name} {\n${entries.map(([key, type]) => `  ${JSON.stringify(key)}: ${type};\n`).join('')}}`];
  const untyped = (list: readonly string[]) => list.map((name) => [name, 'Record<string, any>'] as const);
  return [
    ...block('FlavorRelations', [
      ...names.filter(isDeclared).map((name) => [name, typeOfRow(columnsOf(name))] as const),
      ...untyped(brokenRelations),
    ]),
    ...block('FlavorExtensions', [
      ...names
        .filter((name) => !isDeclared(name) && !withBrokenColumns.includes(name))
        .map(
          (name) => [name, typeOfRow(columnsOf(name).filter(([column]) => addedTo(name).includes(column)))] as const,
        ),
      ...untyped(withBrokenColumns),
    ]),
  ];
}
