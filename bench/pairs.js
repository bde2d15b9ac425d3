// Times a call of ours against the call that it is measured by, and checks that the two agree.
import assert from 'node:assert/strict';
import { STAFF } from './shops.js';
import { call, quantile, timed } from './tools.js';

/** An ability of one statement, with these integer or text inputs and these columns. */
export const statementAbility = (name, sql, columns, inputs = {}, more = {}) => ({
  slug: `bench/${name}`,
  label: name,
  description: 'A statement of the benchmark.',
  capability: 'manage_options',
  pii_fields: [],
  input_schema: { type: 'object', properties: propertiesOf(inputs) },
  output_schema: {
    type: 'object',
    properties: { rows: { type: 'array', items: { type: 'object', properties: propertiesOf(columns) } } },
  },
  sql,
  ...more,
});

const propertiesOf = (types) =>
  Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type, description: 'Any.' }]));

/** Each side is a tool, its input, and what of its answer must equal the other's. They take turns, after a warm-up. */
export async function timePair(url, label, turns, sides) {
  const times = sides.map(() => []);
  const warmUp = Math.ceil(turns / 3);
  for (let turn = 0; turn < warmUp + turns; turn++) {
    const answers = [];
    for (const [index, [tool, input]] of sides.entries())
      times[index].push(await timed(async () => answers.push(await call(url, tool, input, STAFF.unmasked))));
    for (const answer of answers) assert.ok(answer && !answer.code, `${label}: ${answer?.message}`);
    const [ours, theirs] = sides.map(([, , pick], index) => pick(answers[index]));
    assert.ok(ours.length > 0, label);
    assert.deepEqual(ours, theirs, label);
  }
  const [ours, theirs] = times.map((own) => quantile(own.slice(warmUp), 0.5));
  return [label, ...[ours, theirs, ours / theirs].map((value) => Number(value.toFixed(2)))];
}
