import { resultOf, type Analysis, type Value } from '../../query/analysis.js';
import type { RawContext } from '../../query/raw-classes.js';
import type { Shape } from '../shape.js';
import type { Draft } from './rule.js';

export interface ResultColumn {
  readonly key: string;
  readonly value: Value;
  readonly shape: Shape;
}

/** The key that stands for an expression with no alias, in an output that is open to any key. */
const UNNAMED = 'the expression';

/** The columns of a statement's result that the output schema lets out. */
export function resultColumns(analysis: Analysis | undefined, output: Shape | undefined): ResultColumn[] {
  const row = output?.property('rows')?.item(0);
  if (!analysis || !row) return [];
  const keys = new Set([...row.keys, ...analysis.result.columns.map(({ name }) => name ?? UNNAMED)]);
  return [...keys].flatMap((key) => {
    const shape = row.property(key);
    return shape ? { key, shape, value: resultOf(analysis, key) } : [];
  });
}

/** Before a call, an input's values are known only if its schema has an `enum`. */
export function createRawContext({ fields, input }: Pick<Draft, 'fields' | 'input'>, analysis: Analysis): RawContext {
  const inputs = (input?.keys ?? []).map((name): [string, unknown[]] => {
    const shape = input?.property(name);
    return [name, [...((shape?.types.has('array') ? shape.item(0) : shape)?.choices ?? [])]];
  });
  return { analysis, fields, inputs: Object.fromEntries(inputs) };
}

export const unmaskedColumns = ({ analysis, output, piiFields }: Draft): ResultColumn[] =>
  piiFields.includes('rows') ? [] : resultColumns(analysis, output).filter(({ key }) => !piiFields.includes(key));
