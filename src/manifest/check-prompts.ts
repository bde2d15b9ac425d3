// The files of some abilities folders go in, and their prompts come out, checked. The server and `validate` share this.
import { didYouMean, isError, type Diagnostic, type Problem } from '../diagnostics/diagnostic.js';
import { valueAt } from '../diagnostics/json.js';
import { checkKeys } from '../diagnostics/schema-check.js';
import type { YamlDocument } from '../diagnostics/yaml-file.js';
import { BUILT_IN_FOLDER } from './discover.js';
import { findDuplicates, givesWay } from './duplicates.js';
import { toolNameOf, type ManifestLocation } from './manifest.js';
import type { PromptFile } from './prompt.gen.js';
import { PLACEHOLDER, type Prompt } from './prompt.js';
import { documentsOf, type SourceFile } from './source-file.js';

/** One YAML document, good or bad. */
export interface CheckedPrompt extends ManifestLocation {
  readonly slug?: string;
  readonly locate: YamlDocument['locate'];
  readonly diagnostics: readonly Diagnostic[];
  /** Absent if any diagnostic is an error. */
  readonly prompt?: Prompt;
  /** For one of ours whose name a user's prompt has: the notice that says so. */
  readonly givesWay?: string;
}

const UNUSED = 'unused-argument';

function argumentProblems({ arguments: declared, text }: PromptFile): Problem[] {
  const names = Object.keys(declared);
  const used = new Set(Array.from(text.matchAll(PLACEHOLDER), ([, name = '']) => name));
  return [
    ...[...used]
      .filter((name) => !names.includes(name))
      .map((name) => ({
        rule: 'unknown-argument',
        path: ['text'],
        message: `The text has {${name}}, which is not an argument.${didYouMean(name, names)}`,
        fix: `Add ${name} under "arguments", or write {{${name}}} if it is meant as text.`,
      })),
    ...names
      .filter((name) => !used.has(name))
      .map((name) => ({
        rule: UNUSED,
        path: ['arguments', name],
        message: `The text never uses the argument ${name}, so the agent would not hear it.`,
        fix: `Write {${name}} in the text. A name has letters, digits, - and _.`,
      })),
  ];
}

function checkPrompt({ file, folder }: ManifestLocation, document: YamlDocument): CheckedPrompt {
  const keyProblems = checkKeys('prompt', document.data);
  const keys = document.data as PromptFile;
  const diagnostics = (keyProblems.length > 0 ? keyProblems : argumentProblems(keys)).map(
    ({ path, rule, message, fix }): Diagnostic => ({
      ...document.locate(path),
      severity: rule === UNUSED ? 'warning' : 'error',
      rule,
      message,
      fix,
    }),
  );
  const slip = diagnostics.some(isError) ? document.findSlip() : undefined;
  const slug = valueAt(document.data, ['prompt']);
  const checked: CheckedPrompt = {
    file,
    folder,
    slug: typeof slug === 'string' ? slug : undefined,
    // What finds two of one name asks where the `slug` is.
    locate: (path) => document.locate(path[0] === 'slug' ? ['prompt'] : path),
    diagnostics: slip ? [slip, ...diagnostics] : diagnostics,
  };
  if (diagnostics.some(isError)) return checked;
  const { prompt: own, ...rest } = keys;
  return { ...checked, prompt: { ...rest, file, folder, slug: own, name: toolNameOf(own) } };
}

/** Of two with one name the first keeps it, but a user's wins over ours. */
export function checkPrompts(sources: readonly SourceFile[]): CheckedPrompt[] {
  const all = sources.flatMap((source) => documentsOf(source, 'prompt').map((one) => checkPrompt(source, one)));
  const usersOwn = all.filter(({ folder }) => folder !== BUILT_IN_FOLDER);
  const judged = all.map((one) => (usersOwn.includes(one) ? one : { ...one, givesWay: givesWay(one, usersOwn) }));
  const duplicates = findDuplicates(judged.filter((one) => !one.givesWay));
  return judged.map((one) => {
    const duplicate = duplicates.get(one);
    return duplicate ? { ...one, prompt: undefined, diagnostics: [...one.diagnostics, duplicate] } : one;
  });
}

/** A warning, since the ability may be in a folder that was not named. */
export const unknownNeeds = ({ prompt, locate }: CheckedPrompt, slugs: readonly string[]): Diagnostic[] =>
  (prompt?.needs ?? []).flatMap((slug, index): Diagnostic[] => {
    if (slugs.includes(slug)) return [];
    const message = `No ability has the slug ${slug}, so this prompt is offered to nobody.${didYouMean(slug, slugs)}`;
    const fix = 'Correct the slug, or remove it from "needs".';
    return [{ ...locate(['needs', index]), severity: 'warning', rule: 'unknown-need', message, fix }];
  });
