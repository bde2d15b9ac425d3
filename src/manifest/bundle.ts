import { dirname, resolve } from 'node:path';
import type { BuildFailure, Message } from 'esbuild';
import { errorAt, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { Checked } from './check.js';
import { statOf } from './discover.js';
import { buildAsModules } from './module-semantics.js';
import { detectModuleState } from './module-state.js';

const ENTRY = '<entry>';
const COMPUTED_IMPORT = 'unsupported-dynamic-import';
const MISPLACED =
  "An import() of a computed name is looked up from the handler's folder, so it must be in a file of that folder";

/** For a path from the handler's folder. Packages use such imports for what they can do without. */
const isElsewhere = (file = ''): boolean => dirname(file) !== '.' && !file.includes('node_modules');

/** A handler and all that it imports, as one CommonJS script. */
export interface Bundle {
  readonly file: string;
  readonly code: string;
  readonly sourceMap: string;
  readonly inputs: readonly string[];
  readonly hasModuleState: boolean;
}

export function handlerFileOf({ data: { handler }, file }: Checked): string | undefined {
  return typeof handler === 'string' && /\.(ts|js|mjs)$/.test(handler) ? resolve(dirname(file), handler) : undefined;
}

/** Compiles without running anything. `flavor-mcp` stays an import, for the loader to answer. */
export async function bundleHandler(
  checked: Checked,
  file: string,
): Promise<{ bundle?: Bundle; diagnostics: Diagnostic[] }> {
  const atManifest = (rule: string, message: string, fix: string): Diagnostic =>
    errorAt(checked.locate(['handler']), rule, message, fix);
  if (!statOf(file)?.isFile()) {
    return {
      diagnostics: [
        atManifest(
          'missing-handler',
          `There is no file ${String(checked.data.handler)}.`,
          'Create it, or correct the path, which starts at the manifest.',
        ),
      ],
    };
  }
  const noDefaultExport = (): Diagnostic =>
    atManifest(
      'missing-default-export',
      `${String(checked.data.handler)} has no default export.`,
      'End it with "export default handler;".',
    );
  const folder = dirname(file);
  const toDiagnostic = ({ text, location }: Message): Diagnostic => {
    if (location && !location.file.endsWith(ENTRY)) {
      const position = { file: resolve(folder, location.file), line: location.line, column: location.column + 1 };
      const fix = text.includes('Top-level await')
        ? 'Move the await into the handler.'
        : 'Mend the code, and save it as UTF-8.';
      return errorAt(position, 'handler-build', `${text}.`, fix);
    }
    return text.startsWith('No matching export')
      ? noDefaultExport()
      : atManifest('handler-build', `${text}.`, 'Mend the handler.');
  };

  try {
    const { outputFiles, metafile, warnings } = await buildAsModules({
      stdin: { contents: `export { default } from ${JSON.stringify(file)};`, resolveDir: folder, sourcefile: ENTRY },
      absWorkingDir: folder,
      outfile: 'handler.cjs',
      bundle: true,
      write: false,
      metafile: true,
      sourcemap: 'external',
      sourcesContent: false,
      format: 'cjs',
      platform: 'node',
      target: 'node26',
      external: ['flavor-mcp'],
      tsconfigRaw: {},
      logLevel: 'silent',
      logOverride: { [COMPUTED_IMPORT]: 'warning' },
    });
    const misplaced = warnings.filter(({ id, location }) => id === COMPUTED_IMPORT && isElsewhere(location?.file));
    if (misplaced.length > 0)
      return { diagnostics: misplaced.map((warning) => toDiagnostic({ ...warning, text: MISPLACED })) };
    // A file with neither imports nor exports has no module format, and builds all the same.
    const [entry] = Object.entries(metafile.inputs).flatMap(([input, { imports }]) =>
      input.endsWith(ENTRY) ? imports : [],
    );
    if (!metafile.inputs[entry?.path ?? '']?.format) return { diagnostics: [noDefaultExport()] };
    const textOf = (extension: string): string => outputFiles.find(({ path }) => path.endsWith(extension))?.text ?? '';
    const inputs = Object.keys(metafile.inputs)
      .filter((input) => !input.endsWith(ENTRY) && !input.startsWith('loader:'))
      .map((input) => resolve(folder, input));
    const code = textOf('.cjs');
    const hasModuleState = await detectModuleState(code);
    return { bundle: { file, code, sourceMap: textOf('.map'), inputs, hasModuleState }, diagnostics: [] };
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    return { diagnostics: errors.map(toDiagnostic) };
  }
}
