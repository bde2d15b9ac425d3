import { isError, type Diagnostic, type Path } from '../diagnostics/diagnostic.js';
import { isObject, valueAt, type JsonObject } from '../diagnostics/json.js';
import { checkKeys } from '../diagnostics/schema-check.js';
import type { YamlDocument } from '../diagnostics/yaml-file.js';
import { withFields } from '../model/fields.js';
import type { Model } from '../model/model.js';
import type { Fields } from '../model/scope.js';
import { analyseStatement } from '../query/analyse.js';
import type { Analysis } from '../query/analysis.js';
import { compileStatement } from '../query/statement.js';
import { objectionTo } from '../wordpress/sql-guard.js';
import { significantTokens, tokenize } from '../wordpress/sql-tokens.js';
import { BUILT_IN_FOLDER } from './discover.js';
import { EXPLORE_KEYS, explorePatterns, strayKeys } from './explore.js';
import { compileOnUse, compileSchema, type Compilation, type SchemaKey } from './json-schema.js';
import type { ManifestFile } from './manifest.gen.js';
import { toolNameOf, type Manifest, type ManifestLocation } from './manifest.js';
import { namingPeriods } from './period.js';
import { checkFields } from './rules/fields.js';
import { inheritedKeys, noPublic, oneWayToAnswer, readOnly, waivers, weakCapability } from './rules/keys.js';
import { personalOutput } from './rules/personal-output.js';
import { BROKEN_RELATION, personalColumns, personalUse, relationNames, requiredRelations } from './rules/relations.js';
import { PERSONAL_RULES, WAIVABLE, WARNINGS, type Violation } from './rules/rule.js';
import { clientSchema, inputs, toolName, unknownKeyword } from './rules/schemas.js';
import { sqlPersonal, sqlPersonalLike } from './rules/sql-personal.js';
import { sqlSecrets } from './rules/sql-secrets.js';
import { sqlTraps } from './rules/sql-traps.js';
import { sqlStatement } from './rules/sql.js';
import { viewKeys } from './rules/view.js';
import { listOf } from './schema-walk.js';
import { documentsOf, type SourceFile } from './source-file.js';
import { waivedKeys, withheldKeys } from './withheld.js';

const RULES = [
  noPublic,
  readOnly,
  oneWayToAnswer,
  inheritedKeys,
  weakCapability,
  waivers,
  toolName,
  clientSchema,
  unknownKeyword,
  inputs,
  personalOutput,
  sqlStatement,
  relationNames,
  requiredRelations,
  personalUse,
  personalColumns,
  sqlSecrets,
  sqlPersonal,
  sqlPersonalLike,
  sqlTraps,
  viewKeys,
];

/** `explore` brings its own schemas, so only the rules about a manifest's other keys apply. */
const EXPLORE_RULES = [
  noPublic,
  readOnly,
  oneWayToAnswer,
  weakCapability,
  waivers,
  toolName,
  requiredRelations,
  strayKeys,
  explorePatterns,
];

/** What a manifest with `uses` has until it is linked. */
const NO_SCHEMA = { type: 'object', properties: {} };

/** One YAML document, good or bad. */
export interface Checked extends ManifestLocation {
  readonly data: JsonObject;
  readonly slug?: string;
  readonly locate: YamlDocument['locate'];
  readonly diagnostics: readonly Diagnostic[];
  /** The config's, and its own. */
  readonly fields: Fields;
  /** With those fields. */
  readonly model: Model;
  readonly analysis?: Analysis;
  /** Whether the slug and both schemas are valid, so that types can be made even if something else is wrong. */
  readonly isTypeable: boolean;
  /** Absent if any diagnostic is an error. */
  readonly manifest?: Manifest;
}

export interface CheckedFile {
  readonly text: string;
  readonly documents: readonly Checked[];
  /** About the file itself: what could not be read as YAML. */
  readonly diagnostics: readonly Diagnostic[];
}

/**
 * The checks that `validate` and the server share, on each manifest of a file. The server `trustsBuiltIns`, whose
 * schemas `validate` has checked before each release.
 */
export async function checkManifestFile(
  source: SourceFile,
  model: Model,
  trustsBuiltIns = false,
): Promise<CheckedFile> {
  const { file, folder, text, diagnostics } = source;
  const checked = await Promise.all(
    documentsOf(source, 'manifest').map((document) =>
      checkDocument({ file, folder }, document, model, trustsBuiltIns && isBuiltIn(source, document)),
    ),
  );
  return { text, diagnostics, documents: checked };
}

/** In a clone, a user's own manifests can lie in the same folder. */
const isBuiltIn = ({ folder }: ManifestLocation, { data }: YamlDocument): boolean =>
  folder === BUILT_IN_FOLDER && String(valueAt(data, ['slug'])).startsWith('flavor/');

const analysisOf = ({ sql }: JsonObject, model: Model): Promise<Analysis> | undefined =>
  typeof sql === 'string' && !objectionTo(tokenize(sql)) ? analyseStatement(significantTokens(sql), model) : undefined;

async function checkDocument(
  location: ManifestLocation,
  document: YamlDocument,
  shared: Model,
  isTrusted: boolean,
): Promise<Checked> {
  const locate: YamlDocument['locate'] = (path, offset) => document.locate(path, offset);
  const keyProblems = checkKeys('ability', document.data);
  const data = isObject(document.data) ? document.data : {};
  if (isObject(data.input_schema)) data.input_schema = namingPeriods(data.input_schema);
  const compile = (key: SchemaKey): Compilation => {
    if ('explore' in data) return compileOnUse(EXPLORE_KEYS[key], key);
    const schema = 'uses' in data ? NO_SCHEMA : data[key];
    return isObject(schema) ? (isTrusted ? compileOnUse : compileSchema)(schema, key) : { problems: [] };
  };
  const [input, output] = [compile('input_schema'), compile('output_schema')];
  const ownFields = keyProblems.some(({ path }) => path[0] === 'fields') ? {} : (data.fields as Fields | undefined);
  const model = withFields(shared, ownFields);
  const { fields } = model;
  const analysis = await analysisOf(data, model);
  const draft = {
    data,
    input: input.compiled?.shape,
    output: 'uses' in data ? undefined : output.compiled?.shape,
    fields,
    model,
    analysis,
    piiFields: listOf(data.pii_fields).map(String),
    non_pii_fields: listOf(data.non_pii_fields).map(String),
    waived: waivedKeys(data),
  };
  const all = data === document.data ? ('explore' in data ? EXPLORE_RULES : RULES).flatMap((rule) => rule(draft)) : [];
  // Without a relation's columns, the other rules would find only what follows from that.
  const unmet = all.filter(({ rule }) => rule === BROKEN_RELATION);
  const found = unmet.length > 0 ? unmet.slice(0, 1) : all;

  // Where a rule has its own words for a key, the schema's plainer complaint is left out.
  const isExplained = ({ path }: Violation): boolean =>
    found.some(
      (violation) =>
        ['no-public', 'read-only'].includes(violation.rule) && startsWith(violation.path, path) && path.length > 0,
    );
  const diagnostics = [
    ...keyProblems.filter((problem) => !isExplained(problem)),
    ...input.problems,
    ...output.problems,
    ...checkFields(ownFields, shared.fields),
    ...found,
  ]
    .filter((violation) => !isWaived(data, violation))
    .map(({ rule, path, offset, message, fix, isWarning }: Violation): Diagnostic => ({
      ...locate(path, offset),
      severity: isWarning || WARNINGS.includes(rule) ? 'warning' : 'error',
      rule,
      message,
      fix,
    }));
  const slip = diagnostics.some(isError) ? document.findSlip() : undefined;
  if (slip) diagnostics.unshift(slip);

  const slug = typeof data.slug === 'string' ? data.slug : undefined;
  const isTypeable =
    Boolean(slug && input.compiled && output.compiled) &&
    !('uses' in data || 'explore' in data) &&
    !keyProblems.some(({ path }) => path[0] === 'slug');
  const checked = { ...location, data, slug, locate, diagnostics, fields, model, analysis, isTypeable };
  if (diagnostics.some(isError) || !input.compiled || !output.compiled) return checked;
  const keys = data as unknown as ManifestFile;
  return {
    ...checked,
    manifest: {
      pii_fields: [],
      input_schema: NO_SCHEMA,
      output_schema: NO_SCHEMA,
      ...(keys.explore && EXPLORE_KEYS),
      ...keys,
      ...location,
      toolName: toolNameOf(keys.slug),
      input: input.compiled,
      output: output.compiled,
      fields,
      query: analysis && { analysis, statement: compileStatement(analysis.tokens, keys.max_rows) },
      withheld: keys.explore ? [] : withheldKeys(draft, isBuiltIn(location, document)),
      waived: draft.waived,
      isBuiltIn: isBuiltIn(location, document),
      locate,
    },
  };
}

const startsWith = (path: Path, prefix: Path): boolean =>
  prefix.every((step, index) => String(path[index]) === String(step));

function isWaived(data: JsonObject, { rule, key }: Violation): boolean {
  if (PERSONAL_RULES.includes(rule) && WARNINGS.includes(rule)) return waivedKeys(data).includes(key ?? '');
  // A warning about one of the manifest's own keys may be waived by that key's name too.
  const names = [key, ...(rule === 'weak-capability' ? ['capability'] : [])];
  return (
    WAIVABLE.includes(rule) &&
    listOf(data.waive).some(
      (waiver) => valueAt(waiver, ['rule']) === rule && names.some((name) => name === valueAt(waiver, ['key'])),
    )
  );
}
