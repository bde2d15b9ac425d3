// `uses` and `with`: a narrower tool, made from another ability.
import { errorAt, nearest, type Diagnostic, type Path } from '../diagnostics/diagnostic.js';
import { isObject, type JsonObject } from '../diagnostics/json.js';
import { AbilityError } from '../errors.js';
import type { Site } from '../wordpress/site.js';
import { forgiven } from './explore.js';
import { checkInput } from './input.js';
import { compileSchema } from './json-schema.js';
import type { CompiledSchema, Manifest } from './manifest.js';
import { takesPeriod, withDays } from './period.js';
import { viewProblems } from './rules/view.js';
import { listOf } from './schema-walk.js';
import { withoutFilledZeros } from './zeros.js';

/** Either the manifest made whole, or why it cannot be. */
export type Link =
  { readonly manifest: Manifest; readonly error?: never } | { readonly manifest?: never; readonly error: Diagnostic };

/** `bySlug` has every manifest that can be used. Those that use another are still as they were checked. */
export function link(own: Manifest, bySlug: ReadonlyMap<string, Manifest>, trail: readonly string[] = []): Link {
  const { uses, slug, locate } = own;
  if (uses === undefined) return { manifest: own };
  const failed = (rule: string, message: string, fix: string, path: Path = ['uses']): Link => ({
    error: errorAt(locate(path), rule, message, fix),
  });
  const chain = [...trail, slug];
  if (chain.includes(uses))
    return failed(
      'uses-circle',
      `These use each other in a circle: ${[...chain.slice(chain.indexOf(uses)), uses].join(', ')}.`,
      'Let one of them have a handler or sql.',
    );
  const used = bySlug.get(uses);
  if (!used) {
    const guess = nearest(
      uses,
      [...bySlug.keys()].filter((other) => other !== slug),
    );
    return failed(
      'unknown-ability',
      `There is no ability ${uses}, or it has an error.`,
      guess ? `Did you mean ${guess}?` : 'Add it.',
    );
  }
  const { manifest: base, error } = link(used, bySlug, chain);
  if (!base) {
    return error.rule === 'uses-circle'
      ? failed(error.rule, error.message, error.fix)
      : failed('unknown-ability', `${uses} has an error.`, 'Mend that first.');
  }

  const fixed = own.with ?? {};
  for (const [name, value] of Object.entries(fixed)) {
    const refusal = refusalOf(base, name, value);
    if (refusal)
      return failed('invalid-with', `${uses} refuses this: ${refusal}`, 'Change it, or leave it out.', ['with', name]);
  }
  const schema = withoutArguments(base.input_schema, Object.keys(fixed));
  const input = compileSchema(schema, 'input_schema').compiled;
  if (!input)
    return failed('invalid-with', `The other arguments of ${uses} refer to one that is fixed here.`, 'Leave it out.', [
      'with',
    ]);
  const { output_schema, output, fields, max_rows, query, explore, withheld, waived, isBuiltIn } = base;
  const [misfit] = viewProblems(own.view, output.shape, (lineageOf(base).at(-1) ?? base).input.shape);
  if (misfit) return failed(misfit.rule, misfit.message, misfit.fix, misfit.path);
  const inherited = {
    view: own.view ?? base.view,
    output_schema,
    output,
    fields,
    max_rows,
    query,
    explore,
    withheld,
    waived,
    isBuiltIn,
    non_pii_fields: [...(base.non_pii_fields ?? []), ...(own.non_pii_fields ?? [])],
  };
  const piiFields = [...new Set([...base.pii_fields, ...own.pii_fields])];
  return { manifest: { ...own, ...inherited, input_schema: schema, input, pii_fields: piiFields, base } };
}

/** Judged alone: the caller may yet send the others that are required. */
function refusalOf({ input_schema: schema }: Manifest, name: string, value: unknown): string | undefined {
  const { required: _required, dependentRequired: _dependent, minProperties: _least, if: _if, ...lenient } = schema;
  const input = compileSchema(lenient, 'input_schema').compiled as CompiledSchema;
  try {
    const checked = checkInput({ input, input_schema: lenient }, { [name]: value });
    return checked[name] === undefined && listOf(schema.required).includes(name) ? `${name} is required.` : undefined;
  } catch (error) {
    if (!(error instanceof AbilityError)) throw error;
    return error.message;
  }
}

/** Rules that tie arguments together go too. The other's own schema applies them at the call. */
function withoutArguments(schema: JsonObject, names: readonly string[]): JsonObject {
  if (names.length === 0) return schema;
  const { properties, required, dependentRequired: _dependent, minProperties: _least, if: _if, ...rest } = schema;
  const kept = Object.entries(isObject(properties) ? properties : {}).filter(([name]) => !names.includes(name));
  const stillRequired = listOf(required).filter((name) => !names.includes(String(name)));
  return {
    ...rest,
    properties: Object.fromEntries(kept),
    ...(stillRequired.length > 0 && { required: stillRequired }),
  };
}

/** The manifest, and then each that it is made from. The last has the handler or the statement. */
export const lineageOf = (manifest: Manifest): Manifest[] => [
  manifest,
  ...(manifest.base ? lineageOf(manifest.base) : []),
];

/** The checked arguments for the handler or the statement. What is fixed always wins. */
export function inputFor(manifest: Manifest, sent: unknown, site: Site): { input: JsonObject; notice?: string } {
  const lineage = lineageOf(manifest);
  const { args: given, notice } = withoutFilledZeros(manifest, manifest.explore ? forgiven(sent) : sent);
  const input = lineage.reduce((args, one) => ({ ...checkInput(one, args), ...one.with }), given) as JsonObject;
  if (!takesPeriod((lineage.at(-1) ?? manifest).input.shape)) return { input, notice };
  const named = Object.assign({}, given ?? {}, ...lineage.map((one) => one.with)) as JsonObject;
  return { input: withDays(input, named, site), notice };
}
