import type { ValidateFunction } from 'ajv';
import type { YamlDocument } from '../diagnostics/yaml-file.js';
import type { Fields } from '../model/scope.js';
import type { Analysis } from '../query/analysis.js';
import type { Statement } from '../query/statement.js';
import type { ManifestFile } from './manifest.gen.js';
import type { Shape } from './shape.js';

export interface CompiledSchema {
  readonly validate: ValidateFunction;
  readonly shape: Shape;
}

export interface ManifestLocation {
  readonly file: string;
  /** The abilities folder that it was found in. */
  readonly folder: string;
}

/** What every manifest has, written out or inherited through `uses`. */
export const INHERITED_KEYS = ['pii_fields', 'input_schema', 'output_schema'] as const;

type Keys = Omit<ManifestFile, 'fields'> & Required<Pick<ManifestFile, (typeof INHERITED_KEYS)[number]>>;

/** A manifest in which no rule found an error. */
export interface Manifest extends Readonly<Keys>, ManifestLocation {
  readonly toolName: string;
  readonly input: CompiledSchema;
  readonly output: CompiledSchema;
  /** The config's, and its own. */
  readonly fields: Fields;
  readonly query?: { readonly analysis: Analysis; readonly statement: Statement };
  /** The output keys beside `pii_fields` that can hold the mask. */
  readonly withheld: readonly string[];
  /** The output keys that it declares not to be personal. */
  readonly waived: readonly string[];
  /** Whether its handler or statement is one that we ship. */
  readonly isBuiltIn: boolean;
  /** The manifest that `uses` names, once the two are linked. */
  readonly base?: Manifest;
  readonly locate: YamlDocument['locate'];
}

/** Clients refuse a slash in a tool's name. */
export const toolNameOf = (slug: string): string => slug.replace('/', '-');
