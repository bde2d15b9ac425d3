import { near, type Path } from '../../diagnostics/diagnostic.js';
import { isPiiOutputKey } from '../../model/privacy/classifier.js';
import { listOf } from '../schema-walk.js';
import type { Shape } from '../shape.js';
import type { Violation, Rule } from './rule.js';

interface Place {
  readonly shape: Shape;
  readonly path: Path;
  /** The keys that lead here, outermost first. */
  readonly keys: readonly string[];
  readonly isProperty: boolean;
}

/** Every value that a result can hold. A schema that is used twice is visited once under a mask and once outside it. */
function placesIn(output: Shape, piiFields: readonly string[]): Place[] {
  const seen = new Set<string>();
  const visit = (place: Place): Place[] => {
    const { shape, keys } = place;
    const id = JSON.stringify([place.path, isMasked(place, piiFields)]);
    if (seen.has(id)) return [];
    seen.add(id);
    const inside = (child: Shape, childKeys: readonly string[], isProperty = false): Place[] =>
      child.schemas[0] ? visit({ shape: child, path: child.schemas[0].path, keys: childKeys, isProperty }) : [];
    const prefixLength = Math.max(0, ...shape.schemas.map(({ schema }) => listOf(schema.prefixItems).length));
    return [
      place,
      ...shape.keys.flatMap((key) => {
        const child = shape.property(key) as Shape;
        const path = child.schemas[0]?.path ?? [...place.path, 'properties', key];
        return visit({ shape: child, path, keys: [...keys, key], isProperty: true });
      }),
      ...inside(shape.rest(), keys),
      ...Array.from({ length: prefixLength + 1 }, (_, index) => inside(shape.item(index), keys)).flat(),
    ];
  };
  return visit({ shape: output, path: [], keys: [], isProperty: false });
}

const isMasked = ({ keys }: Place, piiFields: readonly string[]): boolean =>
  keys.some((key) => piiFields.includes(key));

function isOpen({ shape }: Place): boolean {
  const mayBe = (type: string): boolean => shape.types.size === 0 || shape.types.has(type);
  if (shape.types.has('array') && shape.item(0).schemas.length === 0) return true;
  // Further keys that can only be null hold nothing.
  return mayBe('object') && shape.isOpen && [...shape.rest().types].join() !== 'null';
}

/** `keys` lead to the value, outermost first. */
export function looksPersonal(shape: Shape, keys: readonly string[]): boolean {
  return !shape.types.has('boolean') && isPiiOutputKey(keys.at(-1) ?? '', keys.at(-2));
}

export const personalOutput: Rule = ({ output, piiFields, non_pii_fields: nonPiiFields }) => {
  if (!output) return [];
  const places = placesIn(output, piiFields);
  const exposed = places.filter((place) => !isMasked(place, piiFields));
  const at = ({ path, keys }: Place): { path: Path; key: string } => ({
    path: ['output_schema', ...path],
    key: keys.at(-1) ?? 'output_schema',
  });
  // An address whose parts are listed is judged by its parts.
  const isWhole = ({ shape }: Place): boolean => shape.keys.length === 0;

  const undeclared = exposed
    .filter((place) => place.isProperty && isWhole(place) && looksPersonal(place.shape, place.keys))
    .map(at)
    .filter(({ key }) => !nonPiiFields.includes(key))
    .map(({ path, key }): Violation => ({
      rule: 'undeclared-pii',
      path,
      key,
      message: `"${key}" looks like personal data, and pii_fields does not list it.`,
      fix: `Add ${key} to pii_fields, or waive this rule for it with a reason.`,
    }));
  const open = exposed
    .filter(isOpen)
    .map(at)
    .map(({ path, key }): Violation => ({
      rule: 'open-output',
      path,
      key,
      message: `"${key}" is left open, so it cannot be checked for personal keys.`,
      fix: 'Give it a type, list its properties or items, and leave additionalProperties out.',
    }));

  const known = places.flatMap(({ keys }) => keys.at(-1) ?? []);
  const unknown = piiFields.flatMap((key, index): Violation[] => {
    // A path such as customer.email masks nothing, however open the schema.
    if (known.includes(key) || (places.some(isOpen) && !/[.[*]/.test(key))) return [];
    const guess = near(key.split('.').at(-1) ?? key, known);
    const fix = `Write a bare key name${guess ? `, such as "${guess}",` : ''} or remove it.`;
    return [
      {
        rule: 'unknown-pii-field',
        path: ['pii_fields', index],
        key,
        message: `The output schema has no key "${key}", so nothing is masked by it.`,
        fix,
      },
    ];
  });
  return [...undeclared, ...open, ...unknown];
};
