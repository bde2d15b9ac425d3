import * as fc from 'fast-check';

export type Text = fc.Arbitrary<string>;

/** As a template literal, where each part is drawn anew. */
export const text = (parts: TemplateStringsArray, ...values: (Text | string)[]): Text =>
  fc
    .tuple(...values.map((value) => (typeof value === 'string' ? fc.constant(value) : value)))
    .map((drawn) => String.raw({ raw: parts }, ...drawn));

export const either = (...choices: (Text | string)[]): Text =>
  fc.oneof(...choices.map((choice) => (typeof choice === 'string' ? fc.constant(choice) : choice)));

const hex = (value: string) => Buffer.from(value).toString('hex');

/** One of these texts, in any spelling that the server takes for it. */
export const literal = (...values: string[]): Text =>
  fc
    .constantFrom(...values)
    .chain((value) =>
      either(
        ...Array<string>(7).fill(`'${value}'`),
        `"${value}"`,
        `('${value}')`,
        `'${value.toUpperCase()} '`,
        `'${value.slice(0, 4)}' '${value.slice(4)}'`,
        `x'${hex(value)}'`,
        `0x${hex(value)}`,
        `_latin1'${value}'`,
        `_latin1 '${value}'`,
        `N'${value}'`,
        `BINARY '${value}'`,
        `CONCAT('${value}')`,
      ),
    );

export const alias = (name: string): Text =>
  either(`AS ${name}`, name, `AS '${name}'`, `'${name}'`, `AS "${name}"`, `AS \`${name}\``, `AS /* , */ ' ${name}'`);

/** Tests joined by every operator, mostly without parentheses, so that precedence decides. */
export function conditions(test: Text, depth = 2): Text {
  if (depth === 0) return test;
  const part = fc.oneof(test, conditions(test, depth - 1));
  return either(
    text`${part} ${either('AND', '&&', 'and /* OR */', 'AND -- OR\n')} ${part}`,
    text`${part} AND ${part}`,
    text`${part} AND ${test} ${either('OR', '||', 'XOR')} ${part}`,
    text`${part} ${either('OR', '||', 'XOR')} ${test} AND ${part}`,
    either(
      text`(${part})`,
      text`NOT ${part}`,
      text`${either('NOT', '!', '-', '~', 'BINARY')} (${part})`,
      text`(${part}) ${either('IS NOT TRUE', 'IS FALSE', 'IS NULL', 'IS NOT UNKNOWN', '= 0', '<=> NULL', '< 1', 'IN (0)')}`,
      text`(${part}) ${either('|', '&', '^', '+', '-', '*', 'DIV', 'MOD', '<<', '=', '<>', 'LIKE', 'REGEXP')} (${part})`,
      text`${test} ${either('IS NOT TRUE', '= 0', '<> 1')}`,
      text`CASE WHEN ${part} THEN ${part} ELSE ${part} END`,
      text`${either('IF', 'COALESCE', 'GREATEST')}(${part}, ${part}, ${part})`,
      text`0 BETWEEN (${part}) AND ${test}`,
    ),
  );
}
