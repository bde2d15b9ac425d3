import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { seededRandom } from '../../src/demo/random.js';
import { exploring } from '../support/abilities.js';
import { evaluate, folded, hasKey, questionsFrom, type Tables } from '../support/evaluate.js';
import { RELATIONS, wholeRelations } from '../support/relations.js';
import { closeStore, openStore, STORAGES, type Store } from '../support/stores.js';

const PLAN = { seed: 3, orders: 60, days: 400, now: Math.floor(Date.now() / 1000) };
const RUNS = Number(process.env.FLAVOR_RUNS ?? 120);

/** One group's keys, whichever spelling the server chose for them. */
const idOf = (row: any, { measures }: any) =>
  folded(
    JSON.stringify(
      Object.entries(row)
        .filter(([key]) => !measures.includes(key))
        .toSorted(([a], [b]) => a.localeCompare(b)),
    ),
  );

describe.each(STORAGES)('on %s', (storage) => {
  let store: Store;
  const tables: Tables = {};
  beforeAll(async () => {
    store = await openStore({ ...PLAN, storage }, undefined, {}, { ...wholeRelations(), ...exploring() });
    for (const { name } of RELATIONS) tables[name] = (await store.unmasked.call(`t/${name.replace('_', '-')}`)).rows;
  });
  afterAll(() => closeStore(store));

  test('each answer is that of a plain evaluation over the rows', async () => {
    const next = questionsFrom(seededRandom(storage.length), tables, true);
    let answered = 0;
    for (let run = 0; run < RUNS; run++) {
      const question: any = next();
      const [{ rows, total }, wanted] = [await store.unmasked.call('t/explore', question), evaluate(tables, question)];
      const asked = JSON.stringify(question);
      expect(total, asked).toBe(wanted.length);
      expect(rows.length, asked).toBe(Math.min(total, 100));
      answered += Number(total > 0);
      if (question.columns && hasKey(question.from)) expect(rows, asked).toEqual(wanted.slice(0, 100));
      else if (question.columns) expect(wanted, asked).toEqual(expect.arrayContaining(rows));
      for (const row of question.columns ? [] : rows) {
        const own = wanted.find((other) => idOf(other, question) === idOf(row, question));
        expect(own, `${asked} ${JSON.stringify(row)}`).toBeDefined();
        for (const measure of question.measures) {
          const value = /^\d{4}-.*T/.test(row[measure]) ? Date.parse(row[measure]) : row[measure];
          if (value === null || own[measure] === null) expect(value, `${measure} in ${asked}`).toBe(own[measure]);
          else expect(Math.abs(value - own[measure]), `${measure} in ${asked}`).toBeLessThan(0.0051);
        }
      }
    }
    expect(answered).toBeGreaterThan(RUNS / 2);
  });

  test('a row counts once, however many linked rows it has', async () => {
    const has = [{ link: 'order.taxes', where: [{ column: 'tax', is: '<', value: '4.06' }] }];
    const question = { from: 'order_lines', has, measures: ['count', 'distinct:subtotal'] };
    const taxed = tables.order_taxes!.filter(({ tax }) => Number(tax) < 4.06).map(({ order_id: id }) => id);
    expect(taxed.length).toBeGreaterThan(new Set(taxed).size);
    expect((await store.unmasked.call('t/explore', question)).rows[0].count).toBe(
      tables.order_lines!.filter(({ order_id: id }) => taxed.includes(id)).length,
    );
  });

  test("a masked caller's answers do not change when the personal values do", async () => {
    const next = questionsFrom(seededRandom(2), tables, false);
    const questions = [
      ...Array.from({ length: RUNS / 3 }, next),
      ...RELATIONS.map(({ name, columns }) => ({
        from: name,
        columns: columns.flatMap((one) => (one.class === 'cost' ? [] : one.name)),
      })),
      { from: 'users', columns: ['email', 'first_name', 'role'] },
    ];
    const answersOf = async (agent: Store['masked'], asked: object[]) => {
      const answers = [];
      for (const question of asked) answers.push(await agent.call('t/explore', question));
      return answers;
    };
    const people = [{ from: 'orders', columns: ['last_name', 'email'] }];
    const [before, clear] = [await answersOf(store.masked, questions), await answersOf(store.unmasked, people)];

    const scramble = (table: string, columns: string, where = 'TRUE') =>
      `UPDATE wp_${table} SET ${columns
        .split(' ')
        .map((name) => `${name} = IF(${name} = '', '', LEFT(MD5(${name}), 12))`)
        .join()} WHERE ${where};`;
    const personalKeys =
      "meta_key REGEXP '(name|phone|company|address_.|city|postcode|_state|vat_number|refund_reason)$'";
    // A guest's key is made from their e-mail, so those stay.
    await store.shop
      .sql(`${scramble('wc_order_addresses', 'first_name last_name company address_1 city state postcode phone')}
      ${scramble('wc_orders', 'customer_note')} ${scramble('wc_orders', 'billing_email', 'customer_id > 0')}
      ${scramble('users', 'user_email display_name')} ${scramble('posts', 'post_excerpt', "post_type LIKE 'shop_%'")}
      ${['postmeta', 'usermeta', 'wc_orders_meta'].map((table) => scramble(table, 'meta_value', personalKeys)).join('')}
      ${scramble('comments', 'comment_content', "comment_type = 'order_note' OR comment_approved = '0'")}
      ${scramble('comments', 'comment_author', "comment_type = 'review'")}`);
    expect(await answersOf(store.unmasked, people)).not.toEqual(clear);
    expect(await answersOf(store.masked, questions)).toEqual(before);
  });
});
