// What follows for a table's row where a condition is true. A fact starts at the test of one column, and is lost at
// every operator but AND, OR and parentheses. Look-ups are pushed down, and keys are pinned, by proved facts alone.
import type { Token } from '../wordpress/sql-tokens.js';
import type { Comparison, Fact, Value } from './analysis.js';
import type { Frame, FromItem } from './frame.js';

/** None of these tests is true of NULL, so a row that an outer join fills in never passes one. */
export function factsOf(comparison: Comparison): Fact[] {
  const { subject, is, isPlain } = comparison;
  const isProved = subject.isDirect === true && isPlain;
  return is === 'other'
    ? []
    : subject.origins.map(({ table, column }) => ({ table, column, tests: [comparison], isProved }));
}

/** Of `a OR b`: what each side says of the same column. */
export const inEither = ({ implies: left = [] }: Value, { implies: right = [] }: Value): Fact[] =>
  left.flatMap((fact) => {
    const other = right.find(({ table, column }) => table === fact.table && column === fact.column);
    return other ? { ...fact, tests: [...fact.tests, ...other.tests], isProved: fact.isProved && other.isProved } : [];
  });

/** Of `:input IS NULL OR condition`: the tests that name the input, since they can be told to be off without it. */
export const switchedBy = (input: Token, { implies = [] }: Value): Fact[] =>
  implies.filter(({ tests }) => tests.every(({ constants }) => constants.some(({ text }) => text === input.text)));

/** Notes a WHERE or ON. `items` are those whose rows count only where it is true. */
export function demand({ notes }: Frame, { implies = [] }: Value, items: readonly FromItem[]): void {
  const holdsFor = ({ table, output }: FromItem, fact: Fact): boolean =>
    table === fact.table ||
    (!table &&
      !fact.isProved &&
      (output.open.includes(fact.table) ||
        output.columns.some(({ value }) => value.origins.some((origin) => origin.table === fact.table))));
  notes.facts.push(...implies.filter((fact) => items.some((item) => holdsFor(item, fact))));
}
