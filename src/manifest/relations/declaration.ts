// A YAML document with `relation` or `extend` goes in. Out comes a declaration, with the problems that its keys alone show.
import type { Path, Problem } from '../../diagnostics/diagnostic.js';
import { isObject, type JsonObject } from '../../diagnostics/json.js';
import { checkKeys } from '../../diagnostics/schema-check.js';
import type { YamlDocument } from '../../diagnostics/yaml-file.js';
import { fullNameOf } from '../../model/model.js';
import type { ManifestLocation } from '../manifest.js';
import type { RelationFile } from './relation.gen.js';

export interface Declaration extends ManifestLocation {
  /** Of the relation that it declares or extends. Empty if that cannot be read. */
  readonly name: string;
  readonly isExtension: boolean;
  /** To be trusted only if there are no `problems`. */
  readonly keys: RelationFile;
  readonly document: YamlDocument;
  readonly problems: readonly Problem[];
}

/** Ends the work on one part of a declaration. */
export class Refused extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export function refuse(path: Path, rule: string, message: string, fix: string, offset?: number): never {
  throw new Refused({ rule, path, message, fix, offset });
}

export const SOURCE_KEYS = ['table', 'sql', 'post_type', 'from'] as const;

export const OWN_NAMESPACES = ['shop', 'site'];

const EXTENSION_KEYS = ['extend', 'columns', 'links', 'requires', 'description'];

export const isColumnName = (name: string): boolean => /^[a-z][a-z\d_]{0,56}$/.test(name);

const problem = (path: Path, rule: string, message: string, fix: string): Problem[] => [{ rule, path, message, fix }];

function checkShape(data: JsonObject, isOurs: boolean): Problem[] {
  if ('extend' in data) {
    return Object.keys(data)
      .filter((key) => !EXTENSION_KEYS.includes(key))
      .slice(0, 1)
      .flatMap((key) =>
        problem(
          [key],
          'unknown-key',
          `"${key}" does not go with "extend".`,
          'Remove it, or declare a relation with "from".',
        ),
      );
  }
  if (!('relation' in data))
    return problem(
      [],
      'missing-key',
      'The key "relation" (or "extend") is missing.',
      'Add it, as in relation: acme.workshops.',
    );
  const [namespace = ''] = String(data.relation).split('.');
  if (!isOurs && OWN_NAMESPACES.includes(namespace))
    return problem(
      ['relation'],
      'reserved-namespace',
      `The namespace ${namespace} is ours.`,
      'Use your own, such as acme. To add columns to one of ours, write "extend".',
    );
  const [first, second] = SOURCE_KEYS.filter((key) => key in data);
  if (second)
    return problem([second], 'one-source', `A relation has "${first}" or "${second}", and not both.`, 'Remove one.');
  if (!first)
    return problem(
      [],
      'one-source',
      'It does not say where its rows come from.',
      `Add one of: ${SOURCE_KEYS.join(', ')}.`,
    );
  const hasOwnColumns = first === 'post_type' || first === 'from' || Object.keys(data.columns ?? {}).length > 0;
  return hasOwnColumns ? [] : problem([first], 'missing-key', 'It has no columns.', 'List them under "columns".');
}

function checkNames({ columns = {}, links = {} }: RelationFile): Problem[] {
  const names = [
    ...Object.keys(columns).map((name) => ({ name, path: ['columns', name] })),
    ...Object.entries(links).flatMap(([name, { back }]) => [
      { name, path: ['links', name] },
      ...(back === undefined ? [] : [{ name: back, path: ['links', name, 'back'] }]),
    ]),
  ];
  const fix = 'Use at most 57 lower-case letters, digits and _, with a letter first. "sql" can name the stored column.';
  return [
    ...names
      .filter(({ name }) => !isColumnName(name))
      .flatMap(({ name, path }) => problem(path, 'invalid-name', `"${name}" cannot be a name.`, fix)),
    ...Object.entries(columns)
      .filter(([, column]) => column?.meta !== undefined && column.sql !== undefined)
      .flatMap(([name]) =>
        problem(
          ['columns', name, 'sql'],
          'invalid-column',
          'A column has "meta" or "sql", and not both.',
          'Remove one.',
        ),
      ),
  ];
}

export function declarationOf(location: ManifestLocation, document: YamlDocument, isOurs: boolean): Declaration {
  const data = isObject(document.data) ? document.data : {};
  const keys = data as RelationFile;
  const named = data.extend ?? data.relation;
  const ofSchema = checkKeys('relation', data);
  const ofShape = ofSchema.length > 0 ? ofSchema : checkShape(data, isOurs);
  const isNamed = typeof named === 'string' && !ofShape.some(({ rule }) => rule === 'reserved-namespace');
  return {
    file: location.file,
    folder: location.folder,
    name: !isNamed ? '' : 'extend' in data ? fullNameOf(named) : named,
    isExtension: 'extend' in data,
    keys,
    document,
    problems: ofShape.length > 0 ? ofShape : checkNames(keys),
  };
}

/** What the model lacks without it, in the form of `Model.broken`. */
export const namesAddedBy = ({ name, isExtension, keys }: Declaration): string[] =>
  isExtension ? Object.keys(isObject(keys.columns) ? keys.columns : {}).map((column) => `${name} ${column}`) : [name];
