import { execFile } from 'node:child_process';
import { mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { errorAt, type Diagnostic, type Position } from '../diagnostics/diagnostic.js';
import { SetupError } from '../errors.js';
import type { Checked } from './check.js';
import type { Declared } from './relations/declare.js';
import { listOf } from './schema-walk.js';
import { COMPILER_OPTIONS, generateTypes, TYPES_FILE, writeTypes } from './types.js';
import { waivedKeys } from './withheld.js';

/**
 * An unannotated handler has no literal types in its result, and takes each argument that it destructures as a
 * required `any`. These types allow for that. An annotated one is held to its exact types by its own annotation.
 */
const FITS = `
import type { Context } from 'flavor-mcp';
type Widened<T> = T extends string ? (string extends T ? T : '__personal' extends keyof T ? T : string) : T extends number ? number : T extends boolean ? boolean
  : T extends readonly (infer Item)[] ? readonly Widened<Item>[] : T extends object ? { [K in keyof T]: Widened<T[K]> } : T;
type Untyped<H, I> = H extends (input: infer P, context: never) => unknown
  ? { [K in keyof P & keyof I as 0 extends 1 & P[K] ? K : never]-?: P[K] } : unknown;
export type Fits<H, A extends { input: unknown; output: unknown }> =
  (input: A['input'] & Untyped<H, A['input']>, context: Context<A extends { fields: infer F } ? F : unknown>) => Widened<A['output']> | Promise<Widened<A['output']>>;
`;

/** An output type whose texts refuse a `Personal` value, but for those under the keys `Masked`. A refusal names its key. */
const UNMASKED = `
type Unmasked<T, Masked, Key = 'the result'> = T extends string
  ? (string extends T ? string & { readonly __personal?: { omitted: Key } } : T)
  : T extends readonly unknown[] ? { [I in keyof T]: Unmasked<T[I], Masked, Key> }
  : T extends object ? { [K in keyof T]: K extends Masked ? T[K] : Unmasked<T[K], Masked, K> } : T;
`;

function unmasked(type: string, { data }: Checked): string {
  const masked = [...listOf(data.pii_fields), ...waivedKeys(data)].map((key) => JSON.stringify(String(key)));
  return `Unmasked<${type}, ${masked.join(' | ') || 'never'}>`;
}

export interface TypecheckTarget {
  readonly checked: Checked;
  readonly file: string;
}

/**
 * Runs our own compiler over all handlers, against types made for the occasion in a temporary folder.
 * Those types also refuse personal values. If anything is found, a run without that tells the errors from the warnings.
 */
export async function typecheck(
  targets: readonly TypecheckTarget[],
  all: readonly Checked[],
  declared: Declared,
): Promise<Diagnostic[]> {
  if (targets.length === 0) return [];
  using temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), 'flavor-mcp-types-'));
  const folder = temporaryDirectory.path;
  const probes = targets.map(({ checked, file }, index) => {
    const fits = `Fits<typeof handler, FlavorAbilities[${JSON.stringify(checked.slug)}]>`;
    const code = `import handler from ${JSON.stringify(file)};\nimport type { Fits } from './fits';\nexport const probe: ${fits} = handler;\n`;
    writeFileSync(join(folder, `probe-${index}.ts`), code);
    return `probe-${index}.ts`;
  });
  writeFileSync(join(folder, 'fits.ts'), FITS);
  const complaints = async (noImplicitAny: boolean): Promise<Complaint[]> => {
    const compilerOptions = { ...COMPILER_OPTIONS, noImplicitAny, noErrorTruncation: true };
    writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: [TYPES_FILE, ...probes] }));
    return parseReport(await runCompiler(folder), folder, targets);
  };
  // A handler needs no annotations. Without `noImplicitAny`, though, the compiler takes `[]` for a list that stays
  // empty. So a file is wrong only if it is wrong both ways.
  const inEitherMode = async (): Promise<Complaint[]> => {
    const lenient = await complaints(false);
    const inferred = lenient.length === 0 ? [] : await complaints(true);
    return inferred.filter(({ position }) => lenient.some((other) => other.position.file === position.file));
  };
  writeTypes(folder, (await generateTypes(all, declared, unmasked)) + UNMASKED);
  const strict = await inEitherMode();
  if (strict.length === 0) return [];
  writeTypes(folder, await generateTypes(all, declared));
  const errors = await inEitherMode();
  const copies = strict.filter(({ position }) => !errors.some((error) => error.position.file === position.file));
  return [...errors.map(toError), ...copies.flatMap(toWarning)];
}

function runCompiler(folder: string): Promise<string> {
  const compiler = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
  return new Promise((done, fail) => {
    execFile(
      process.execPath,
      [compiler, '--pretty', 'false'],
      { cwd: folder, maxBuffer: Infinity },
      (error, report, stderr) => {
        if (error && !/\): error TS/.test(report))
          fail(new SetupError(`The TypeScript compiler did not run: ${report || stderr}`));
        else done(report);
      },
    );
  });
}

interface Complaint {
  readonly position: Position;
  /** The compiler's message, and its chain of causes. */
  readonly lines: readonly string[];
  /** If it is about the handler as a whole. */
  readonly target?: TypecheckTarget;
}

/** The errors from TS7000 on are about an implicit `any`. */
function parseReport(report: string, folder: string, targets: readonly TypecheckTarget[]): Complaint[] {
  return [...report.matchAll(/^(\S.*)\((\d+),(\d+)\): error TS(?!70\d\d:)\d+: (.*(?:\r?\n .*)*)/gm)].map(
    ([, path = '', line, column, text = '']) => {
      const target = targets[Number(/^probe-(\d+)\.ts$/.exec(path)?.[1])];
      const position = target
        ? defaultExportOf(target.file)
        : { file: resolve(folder, path), line: Number(line), column: Number(column) };
      return { position, target, lines: text.split(/\r?\n/).map((part) => part.trim()) };
    },
  );
}

/** A relation's row type can fill a page. */
const MAX_LINE = 300;

function toError({ position, lines, target }: Complaint): Diagnostic {
  // A long chain of "is not assignable" ends with the cause.
  const [first = '', ...chain] = lines.map((line) =>
    line
      .replaceAll(/\$[\w$]+\.(input|output)\.Root|\bRoot\b/g, 'the schema')
      .replaceAll(/'[^']+'/g, (type) => (type.length > MAX_LINE ? `${type.slice(0, MAX_LINE / 3)}…'` : type)),
  );
  const message = [
    target ? `The handler does not fit the manifest of ${target.checked.slug}.` : first,
    ...(chain.length > 0 || !target ? chain.slice(-2) : [first]),
  ].join(' ');
  return errorAt(position, 'handler-types', message, "Change the code, or the manifest's schemas, so that they agree.");
}

function toWarning({ position, lines }: Complaint): Diagnostic[] {
  const key = [...lines.join().matchAll(/omitted: "(.*?)"/g)].at(-1)?.[1];
  if (key === undefined) return [];
  const message = `A personal value goes to the output key "${key}", which pii_fields does not list. It is redacted for masked callers.`;
  const fix = `Add ${key} to pii_fields, or waive this rule for it with a reason.`;
  return [{ ...position, severity: 'warning', rule: 'personal-copy', message, fix }];
}

function defaultExportOf(file: string): Position {
  const line = readFileSync(file, 'utf8')
    .split(/\r\n?|\n/)
    .findIndex((text) => /\bexport\b.*\bdefault\b|module\.exports/.test(text));
  return { file, line: Math.max(line, 0) + 1, column: 1 };
}
