import { Console } from 'node:console';
import { createRequire, SourceMap, type SourceMapPayload } from 'node:module';
import { dirname, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { compileFunction, constants } from 'node:vm';
import { valueAt } from '../diagnostics/json.js';
import type { Bundle } from '../manifest/bundle.js';
import { OWN_TIMERS } from '../manifest/module-semantics.js';
import { foldText, splitWords } from '../model/privacy/phrase-index.js';
import { SensitiveValues } from '../model/privacy/sensitive-values.js';
import type { HandlerFunction, LoadedHandler } from './ability.js';
import { createTimers, type Timers } from './timers.js';

/** How a handler's own frames show in a stack, whichever version they are of. */
export const BUNDLE_SUFFIX = '.bundle';

const MAX_HISTORY_CHARACTERS = 1_000_000;

/** V8's compilation cache would retain the source of every replaced version. */
function compileUncached(code: string, parameters: string[], filename: string): ReturnType<typeof compileFunction> {
  setFlagsFromString('--no-compilation-cache');
  try {
    return compileFunction(code, parameters, {
      filename,
      importModuleDynamically: constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
    });
  } finally {
    setFlagsFromString('--compilation-cache');
  }
}

/** `api` answers `import 'flavor-mcp'`, so that the handler's AbilityError is our own class. Gives the default export. */
function evaluate({ file, code }: Bundle, api: object, { plain, promised }: Timers): unknown {
  const requireBeside = createRequire(file);
  const answers = new Map<string, object>([
    ['flavor-mcp', api],
    ['timers', plain],
    ['timers/promises', promised],
  ]);
  const require = (name: string): unknown => answers.get(name.replace(/^node:/, '')) ?? requireBeside(name);
  const module = { exports: {} };
  // The handler's console goes to stderr, since stdout may be carrying the protocol.
  const scope = {
    module,
    exports: module.exports,
    require: Object.assign(require, requireBeside),
    console: new Console(process.stderr),
    __filename: file,
    __dirname: dirname(file),
    [OWN_TIMERS]: plain,
  };
  const script = compileUncached(code, Object.keys(scope), file + BUNDLE_SUFFIX);
  Reflect.apply(script, undefined, Object.values(scope));
  return valueAt(module.exports, ['default']);
}

/** Runs a bundle's top level. Unlike `import()`, this leaves nothing behind when the ability is replaced. This is no sandbox. */
export function loadHandler(bundle: Bundle, api: object): LoadedHandler | undefined {
  const { file, sourceMap, hasModuleState } = bundle;
  const filename = file + BUNDLE_SUFFIX;
  const timers = createTimers();
  let run: unknown;
  try {
    run = evaluate(bundle, api, timers);
  } finally {
    if (typeof run !== 'function') timers.stop();
  }
  if (typeof run !== 'function') return undefined;

  // Figures that are computed from a cached cost cannot be redacted, so callers with and without costs share no state.
  let runWithCosts: unknown = hasModuleState ? undefined : run;
  let sourceWords: Set<string> | undefined;
  let holds = 0;
  let isRetired = false;
  function stopIfDone(): void {
    if (isRetired && holds === 0) timers.stop();
  }
  return {
    getFunction: (seesCost) => (seesCost ? (runWithCosts ??= evaluate(bundle, api, timers)) : run) as HandlerFunction,
    getSourceWords: () => (sourceWords ??= new Set(splitWords(foldText(bundle.code.replaceAll(/\\[nt]/g, ' '))))),
    history: hasModuleState ? new SensitiveValues(MAX_HISTORY_CHARACTERS) : undefined,
    hold() {
      holds++;
      timers.resume();
      return () => {
        holds--;
        stopIfDone();
      };
    },
    retire() {
      isRetired = true;
      stopIfDone();
    },
    mapFrame(frame) {
      const [before, after] = frame.split(`${filename}:`);
      const [, line, column, rest] = /^(\d+):(\d+)(.*)$/.exec(after ?? '') ?? [];
      if (line === undefined) return frame;
      const origin = new SourceMap(JSON.parse(sourceMap) as SourceMapPayload).findEntry(
        Number(line) - 1,
        Number(column) - 1,
      );
      if (!('originalSource' in origin)) return frame;
      return `${before}${resolve(dirname(file), decodeURI(origin.originalSource))}:${origin.originalLine + 1}:${origin.originalColumn + 1}${rest}`;
    },
  };
}
