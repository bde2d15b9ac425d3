import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { JsonObject } from '../diagnostics/json.js';
import type { Fields } from '../model/scope.js';
import { writeFileAtomically } from '../state/atomic-write.js';
import type { Checked } from './check.js';
import { asHandlerSees } from './period.js';
import type { Declared } from './relations/declare.js';
import { typeOfValue, typesOfModel } from './relations/row-types.js';
import { schemaToType } from './schema-to-type.js';

export const TYPES_FILE = 'abilities.gen.d.ts';
/** What differs from one machine to the next. It ignores itself in Git. */
const LINK_FOLDER = '.flavor-types';
const SCHEMAS = ['ability', 'relation'] as const;
export const schemaLink = (name: (typeof SCHEMAS)[number]): string => `${LINK_FOLDER}/${name}.schema.json`;

export const COMPILER_OPTIONS = {
  strict: true,
  noEmit: true,
  target: 'esnext',
  lib: ['esnext'],
  module: 'preserve',
  moduleResolution: 'bundler',
  allowImportingTsExtensions: true,
  resolveJsonModule: true,
  allowJs: true,
  skipLibCheck: true,
  types: [],
};

/** The declarations for these abilities. They hold no path, so they are the same on every machine. */
export async function generateTypes(
  abilities: readonly Checked[],
  declared: Pick<Declared, 'model' | 'accepted'>,
  outputOf = (type: string, _checked: Checked): string => type,
): Promise<string> {
  const usable = abilities.filter(({ isTypeable }) => isTypeable);
  const bySlug = new Map(usable.toReversed().map((checked) => [checked.slug ?? '', checked]));
  const blocks = await Promise.all(
    [...bySlug]
      .toSorted(([a], [b]) => (a < b ? -1 : 1))
      .map(async ([slug, checked]) => {
        const { data, fields } = checked;
        const name = `$${slug.replace('/', '$').replaceAll('-', '_')}`;
        const declare = async (side: string, schema: JsonObject): Promise<string> =>
          `declare namespace ${name}.${side} {\n${(await schemaToType(schema, 'Root', side === 'input')).replaceAll(/^/gm, '  ')}\n}`;
        return [
          `interface FlavorAbilities {\n  '${slug}': { input: ${name}.input.Root; output: ${outputOf(`${name}.output.Root`, checked)}${typeOfFields(fields)} };\n}`,
          await declare('input', asHandlerSees({ properties: {}, ...(data.input_schema as JsonObject) })),
          await declare('output', data.output_schema as JsonObject),
        ].join('\n');
      }),
  );
  const header = `// Written by "flavor-mcp types" from the manifests in this folder. Do not edit.\n/// <reference path="./${LINK_FOLDER}/flavor-mcp.d.ts" />`;
  return `${[header, ...blocks, ...typesOfModel(declared)].join('\n\n')}\n`;
}

function typeOfFields(fields: Fields): string {
  const relations = Object.entries(fields).flatMap(([relation, own]) => {
    const columns = Object.entries(own).map(([name, { type, personal }]) => {
      const column = { type: type === 'string' ? 'text' : type, class: personal ? 'personal' : undefined } as const;
      return `${JSON.stringify(name)}: ${typeOfValue(column)}`;
    });
    return columns.length > 0 ? `${relation}: { ${columns.join('; ')} }` : [];
  });
  return relations.length > 0 ? `; fields: { ${relations.join('; ')} }` : '';
}

/** The parameters of the exported types that have any: as declared, and as passed on. */
const GENERIC: Readonly<Record<string, readonly [string, string]>> = {
  Handler: ['<S extends keyof FlavorAbilities>', '<S>'],
  Context: ['<Fields = unknown>', '<Fields>'],
  Row: ['<Name extends RelationName>', '<Name>'],
};

/** An ambient module cannot export from a path, so each type of the index is named again. */
function exportedTypes(api: string): string {
  const index = readFileSync(new URL('../../dist/index.d.ts', import.meta.url), 'utf8');
  const names = [...index.matchAll(/export type \{(.*?)\}/gs)].flatMap(([, list = '']) => list.match(/\w+/g) ?? []);
  return ['AbilityError', ...names]
    .map((name) => `  export type ${name}${GENERIC[name]?.[0] ?? ''} = ${api}.${name}${GENERIC[name]?.[1] ?? ''};`)
    .join('\n');
}

/** Points `flavor-mcp` and Node's types at this installation, for a folder that has no node_modules. */
function linkToInstallation(): string {
  const api = `import(${JSON.stringify(fileURLToPath(new URL('../index.js', import.meta.url)))})`;
  const nodeTypes = join(dirname(createRequire(import.meta.url).resolve('@types/node/package.json')), 'index.d.ts');
  return `/// <reference path=${JSON.stringify(nodeTypes)} />
declare module 'flavor-mcp' {
${exportedTypes(api)}
  export const AbilityError: typeof ${api}.AbilityError;
}
`;
}

/** An installed package is its author's to write to. */
export const isInstalled = (folder: string): boolean => resolve(folder).split(sep).includes('node_modules');

/** Line endings aside: Git may have checked the file out with CRLF. */
export function holds(file: string, text: string): boolean {
  return existsSync(file) && new TextDecoder().decode(readFileSync(file)).replaceAll('\r\n', '\n') === text;
}

/** Writes only what changed, so that no watcher is woken for nothing. A tsconfig.json that is there is left alone. */
export function writeTypes(folder: string, declarations: string): void {
  const write = (path: string, text: string): void => {
    if (!holds(join(folder, path), text)) writeFileAtomically(join(folder, path), text);
  };
  write(`${LINK_FOLDER}/.gitignore`, '*\n');
  write(`${LINK_FOLDER}/flavor-mcp.d.ts`, linkToInstallation());
  for (const name of SCHEMAS)
    write(schemaLink(name), readFileSync(new URL(`../../schemas/${name}.schema.json`, import.meta.url), 'utf8'));
  write(TYPES_FILE, declarations);
  if (!existsSync(join(folder, 'tsconfig.json')))
    write('tsconfig.json', `${JSON.stringify({ compilerOptions: COMPILER_OPTIONS }, null, 2)}\n`);
}
