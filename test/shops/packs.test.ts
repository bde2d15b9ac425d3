import { readFileSync } from 'node:fs';
import { decodeHTMLStrict as decode } from 'entities';
import { describe, expect, test } from 'vitest';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { exploring } from '../support/abilities.js';
import { cli } from '../support/cli.js';
import { byId, columnsOf, read, sitesWith, useShop, withTimesInUtc } from './fixtures.js';

const is = (column: string, value: unknown) => ({ column, is: '=', value });
const amount = (value: unknown) => Math.abs(Number(value)).toFixed(2);
const idOf = (value: unknown) => Number(value) || null;
const sorted = (rows: unknown[]) => rows.map((row) => JSON.stringify(row)).toSorted();

describe.each(sitesWith('expected/downloads.json'))('%s', (name) => {
  const the = useShop(name, {
    ...exploring(),
    'abilities.d/choices.yaml': /```yaml\n(.*?)```/s.exec(readFileSync('docs/plugins.md', 'utf8'))![1]!,
  });
  const expected = (file: string) => read(name, `expected/${file}.json`);
  const rowsOf = async (from: string, more = {}) => {
    const rows = await the.unmasked.all('t/explore', 'rows', { from, columns: columnsOf(from), ...more });
    expect(rows.length).toBeGreaterThan(0);
    return rows.map(withTimesInUtc);
  };
  const answersIn = async (pack: string) =>
    sorted((await rowsOf(`${pack}.answers`)).map(({ entry_id: id, field, value }) => [id, field, value]));
  const titleOf = (forms: any[], id: unknown) => forms.find((form) => form.id === Number(id)).title;
  const totalOf = async (from: string, measure: string, where: object[]) =>
    Number((await the.masked.call('t/explore', { from, measures: [measure], where })).rows[0]?.[measure] ?? 0);

  test("Flamingo's messages", async () => {
    const { forms, entries: all } = expected('forms-cf7');
    const entries = byId(all).filter(({ status }) => status !== 'trash');
    expect(await rowsOf('flamingo.entries')).toMatchObject(
      entries.map((entry) => ({
        id: entry.id,
        form: forms.find(({ slug }: any) => slug === entry.channel).title,
        is_spam: entry.spam,
        created_at: entry.date_utc,
      })),
    );
    const answers = entries.flatMap(({ id, fields }) =>
      Object.entries(fields).map(([field, value]) => [id, field, [value].flat().join(', ')]),
    );
    expect(await answersIn('flamingo')).toEqual(sorted(answers.filter((answer) => answer[2] !== '')));
    const { rows } = await the.masked.call('t/explore', { from: 'flamingo.entries', columns: ['topic'] });
    expect(rows).toEqual(entries.map(({ fields }) => ({ topic: fields.topic ?? null })));
  });

  test("Fluent Forms' entries", async () => {
    // As the plugin would have written them on this server, which is not in UTC as the dump's was.
    await the.shop.sql(
      "UPDATE wp_fluentform_submissions SET created_at = CONVERT_TZ(created_at, @@time_zone, '+00:00')",
    );
    const { forms, entries: all } = expected('forms-fluent');
    const entries = byId(all).filter(({ status }) => status !== 'trashed');
    expect(await rowsOf('fluentforms.entries')).toEqual(
      entries.map((entry) => ({
        id: entry.id,
        form: titleOf(forms, entry.form_id),
        is_spam: entry.status === 'spam',
        is_read: entry.status === 'read',
        created_at: entry.created_utc,
        user_id: idOf(entry.user_id),
      })),
    );
    const answers = entries.flatMap(({ id, response }) =>
      Object.entries<any>(response).flatMap(([field, value]) =>
        typeof value === 'object'
          ? Object.entries(value).map(([part, one]) => [id, Array.isArray(value) ? field : `${field}.${part}`, one])
          : [[id, field, value]],
      ),
    );
    expect(await answersIn('fluentforms')).toEqual(
      sorted(answers.filter(([, field, value]) => value !== '' && !field.startsWith('_'))),
    );
    const { rows } = await the.masked.call('t/explore', { from: 'fluentforms.entries', columns: ['topic'] });
    expect(rows).toEqual(entries.map(({ response }) => ({ topic: response.dropdown ?? null })));
  });

  test("Gravity Forms' entries", async () => {
    const { forms, entries: all } = expected('forms-gravity');
    const entries = byId(all).filter(({ status }) => status !== 'trash');
    expect(await rowsOf('gravityforms.entries')).toEqual(
      entries.map((entry) => ({
        id: Number(entry.id),
        form: titleOf(forms, entry.form_id),
        is_spam: entry.status === 'spam',
        is_read: entry.is_read === '1',
        created_at: entry.created_utc,
        user_id: idOf(entry.created_by),
      })),
    );
    const answers = entries.flatMap((entry) =>
      Object.entries(entry).flatMap(([key, value]) => (/^\d/.test(key) && value ? [[+entry.id, key, value]] : [])),
    );
    expect(await answersIn('gravityforms')).toEqual(sorted(answers));
    const [form] = forms;
    expect(
      (await rowsOf('gravityforms.answers', { where: [is('entry.form', form.title), is('field', '2')] }))[0].label,
    ).toBe(form.fields[1].label);
    const { rows } = await the.masked.call('t/explore', { from: 'gravityforms.entries', columns: ['topic'] });
    expect(rows).toEqual(entries.map((entry) => ({ topic: (entry.form_id === '1' && entry[4]) || null })));
  });

  test("Yoast's settings", async () => {
    const posts = expected('seo').posts.filter(
      (post: any) => ['post', 'page'].includes(post.type) && post.status !== 'trash',
    );
    expect(await rowsOf('yoast.pages')).toMatchObject(
      byId(posts).map(({ id, set }) => ({
        id,
        seo_title: decode(set.title) || null,
        meta_description: decode(set.description) || null,
        focus_keyword: decode(set.focus_keyword) || null,
        is_noindex: set.noindex,
      })),
    );
  });

  test('Paid Memberships Pro, and its revenue', async () => {
    const { levels, history_by_sql: spells, orders, report } = expected('memberships');
    expect(await rowsOf('pmpro.levels')).toEqual(
      byId(levels).map((level) => ({
        id: Number(level.id),
        name: level.name,
        initial_payment: amount(level.initial_payment),
        billing_amount: amount(level.billing_amount),
      })),
    );
    expect(await rowsOf('pmpro.memberships')).toEqual(
      byId(spells).map((spell) => ({
        id: Number(spell.id),
        user_id: Number(spell.user_id),
        level_id: Number(spell.membership_id),
        status: spell.status,
        started_at: spell.start_utc,
        ends_at: spell.end_utc,
      })),
    );
    expect(await rowsOf('pmpro.payments')).toMatchObject(
      byId(orders).map((order) => ({
        id: Number(order.id),
        user_id: idOf(order.user_id),
        level_id: idOf(order.membership_id),
        status: order.status,
        is_test: order.gateway_environment === 'sandbox',
        total: amount(order.total),
        tax: amount(order.tax),
        created_at: order.time_utc,
      })),
    );
    const question = { from: 'pmpro.payments', measures: ['sum:total'] };
    expect(await the.masked.call('t/explore', { ...question, where: [is('is_counted', true)] })).toMatchObject({
      rows: [{ 'sum:total': amount(report.revenue['all time']), currency: the.about.currency }],
    });
    expect((await the.masked.call('t/explore', question)).notice).toContain('is_counted');
    for (const [level, revenue] of Object.entries(report.revenue_per_level))
      expect(await totalOf('pmpro.payments', 'sum:total', [is('is_counted', true), is('level.id', level)])).toBe(
        revenue,
      );
  });

  test("The Events Calendar's events", async () => {
    const { events, venues } = expected('events');
    expect(await rowsOf('events.events')).toMatchObject(
      byId(events)
        .filter(({ status }) => status !== 'trash')
        .map((event) => ({
          id: event.id,
          title: decode(event.title),
          status: event.status,
          starts_at: event.start_utc,
          ends_at: event.end_utc,
          is_all_day: event.all_day,
          venue_id: idOf(event.venue_id),
        })),
    );
    expect(await rowsOf('events.venues')).toMatchObject(
      byId(venues).map(({ id, title, city, country }) => ({ id, name: decode(title), city, country })),
    );
  });

  test("Koko's traffic", async () => {
    const { days, ranges } = expected('traffic');
    expect(await rowsOf('koko.days')).toEqual(
      days.filter((day: any) => day.pageviews > 0).map(({ date, ...day }: any) => ({ day: date, ...day })),
    );
    for (const { from: first, to: last, pages, referrers } of ranges.filter((range: any) => range.pages.length > 0)) {
      const where = [
        { column: 'day', is: '>=', value: first },
        { column: 'day', is: '<=', value: last },
      ];
      const sums = async (from: string, groups: string[]) =>
        (await rowsOf(from, { columns: [], where, group_by: groups, measures: ['sum:visitors', 'sum:pageviews'] })).map(
          Object.values,
        );
      expect(sorted(await sums('koko.pages', ['path', 'post_id']))).toEqual(
        sorted(pages.map((page: any) => [page.path, idOf(page.post_id), page.visitors, page.pageviews])),
      );
      expect(sorted(await sums('koko.referrers', ['host']))).toEqual(
        sorted(referrers.map((one: any) => [one.url, one.visitors, one.pageviews])),
      );
    }
  });

  test("Redirection's rules and log", async () => {
    const { redirects, not_found: notFound } = expected('redirects');
    expect(await rowsOf('redirection.redirects')).toEqual(
      byId(redirects).map((rule) => ({
        id: rule.id,
        path: rule.url,
        target: rule.action_data?.url || null,
        code: rule.action_code,
        hits: rule.hits,
        is_enabled: rule.enabled,
        last_hit_at: rule.last_access_utc,
      })),
    );
    expect(await rowsOf('redirection.not_found')).toEqual(
      byId(notFound).map(({ id, url, created_utc: at }) => ({ id, path: url.split('?')[0], created_at: at })),
    );
  });

  test('Easy Digital Downloads, and its earnings', async () => {
    const { orders: all, refunds, products, statuses, report } = expected('downloads');
    const orders = byId(all).filter(({ status }) => status !== 'trash');
    expect(await rowsOf('edd.orders')).toEqual(
      orders.map((order) => ({
        id: Number(order.id),
        number: String(order.number),
        status: order.status,
        is_test: order.mode === 'test',
        is_counted: statuses.gross.includes(order.status),
        currency: order.currency,
        ...Object.fromEntries(['subtotal', 'discount', 'tax', 'total'].map((key) => [key, amount(order[key])])),
        created_at: order.created_utc,
        customer_id: idOf(order.customer_id),
        user_id: idOf(order.user_id),
        email: order.email,
      })),
    );
    const lines = orders.flatMap((order) => order.items.map((line: any) => ({ ...line, order: order.id })));
    expect(await rowsOf('edd.order_lines')).toEqual(
      byId(lines).map((line) => ({
        id: Number(line.id),
        order_id: Number(line.order),
        product_id: Number(line.product_id),
        name: decode(line.product_name),
        quantity: Number(line.quantity),
        total: amount(line.total),
      })),
    );
    expect(await rowsOf('edd.refunds')).toEqual(
      byId(refunds).map((refund) => ({
        id: Number(refund.id),
        order_id: Number(refund.parent),
        currency: refund.currency,
        amount: amount(refund.total),
        created_at: refund.created_utc,
      })),
    );
    expect(await rowsOf('edd.products')).toMatchObject(
      byId(products).map(({ id, title, status, price }) => ({ id, title: decode(title), status, price })),
    );
    for (const period of report) {
      const days = [
        { column: 'created_at', is: '>=', value: period.from },
        { column: 'created_at', is: '<=', value: period.to },
      ];
      const gross = await totalOf('edd.orders', 'sum:total', [...days, is('is_counted', true)]);
      const net = gross - (await totalOf('edd.refunds', 'sum:amount', days));
      expect([gross, net]).toEqual([expect.closeTo(period.gross_earnings), expect.closeTo(period.net_earnings)]);
    }
  });

  test('a pack is named by doctor and by the tool only where its plugin is active', async () => {
    const { tools } = await the.masked.client.listTools();
    const { description } = tools.find((tool: any) => tool.name === 't-explore')!;
    const { stdout } = await cli(the.server.folder, ['doctor']);
    for (const text of [description, stdout]) {
      expect(text).toContain('yoast');
      expect(text).not.toContain('rankmath');
    }
  });

  describe('with rows that the site lacks', () => {
    test('no answer is a password', async () => {
      const fluent = { attributes: { type: 'password', name: 'gate' }, element: 'input_password' };
      const gravity = [
        { id: 90, type: 'password' },
        { id: '91', type: 'text', enablePasswordInput: true },
        { id: 92, type: 'text', enablePasswordInput: false },
      ];
      const entry = expected('forms-cf7').entries[0].id;
      await the.shop.sql(
        `UPDATE wp_fluentform_forms SET form_fields = JSON_ARRAY_APPEND(form_fields, '$.fields', JSON_EXTRACT(?, '$'));
         INSERT INTO wp_fluentform_entry_details (form_id, submission_id, field_name, field_value)
           SELECT form_id, id, name, value FROM wp_fluentform_submissions, (SELECT 'gate' AS name, 'hunter2' AS value
             UNION SELECT 'password_1', 'hunter2' UNION SELECT 'passenger', 'harmless') added WHERE id = 1;
         UPDATE wp_gf_form_meta SET display_meta = JSON_MERGE_PRESERVE(display_meta, ?);
         INSERT INTO wp_gf_entry_meta (form_id, entry_id, meta_key, meta_value)
           VALUES (1, 1, '90', 'hunter2'), (1, 1, '91', 'hunter2'), (1, 1, '92', 'harmless'), (1, 1, 'addon_token', 'hunter2');
         UPDATE wp_postmeta SET meta_value = CONCAT(meta_value, '[password* gate]') WHERE meta_key = '_form';
         INSERT INTO wp_postmeta (post_id, meta_key, meta_value) VALUES ?`,
        [
          JSON.stringify({ element: 'container', columns: [{ fields: [fluent] }] }),
          JSON.stringify({ fields: gravity }),
          [
            [entry, '_field_gate', 'hunter2'],
            [entry, '_field_your-pass', 'hunter2'],
            [entry, '_field_gates', serialize(['harmless', 'too'])],
          ],
        ],
      );
      for (const pack of ['flamingo', 'fluentforms', 'gravityforms']) {
        const answers = (await answersIn(pack)).join();
        expect(answers).toContain(pack === 'flamingo' ? '"harmless, too"' : 'harmless');
        expect(answers).not.toContain('hunter2');
      }
    });

    test('no path has a query string or an e-mail address', async () => {
      const paths = ['/u/ann@example.org', '/u/ann%40example.org/x', '/logo@2x.png'];
      await the.shop.sql(
        `INSERT INTO wp_redirection_404 (id, url) VALUES ?;
         INSERT INTO wp_redirection_items (id, url, regex, match_type, action_data) VALUES ?`,
        [
          paths.map((path, index) => [900 + index, path]),
          [
            [900, '/a?token=1', 0, 'url', '/b?to=ann@example.org'],
            [901, String.raw`^/a/?\?token=1`, 1, 'url', 'mailto:ann@example.org'],
            [902, '^/a/?$', 1, 'ip', serialize({ ip: ['203.0.113.9'] })],
          ],
        ],
      );
      const where = [{ column: 'id', is: '>=', value: 900 }];
      expect((await rowsOf('redirection.not_found', { where })).map(({ path }) => path)).toEqual([
        null,
        null,
        paths[2],
      ]);
      expect((await rowsOf('redirection.redirects', { where })).map(({ path, target }) => [path, target])).toEqual([
        ['/a', '/b'],
        ['^/a/?', null],
        ['^/a/?$', null],
      ]);
    });

    test("Rank Math's settings, as its source writes them", async () => {
      const [first, second] = await rowsOf('site.posts', { columns: ['id'] });
      await the.shop.sql('INSERT INTO wp_postmeta (post_id, meta_key, meta_value) VALUES ?', [
        [
          [first.id, 'rank_math_title', '%title% &amp; more'],
          [first.id, 'rank_math_description', 'About it.'],
          [first.id, 'rank_math_focus_keyword', 'clay,kiln'],
          [first.id, 'rank_math_robots', serialize(['nofollow', 'noindex'])],
          [second.id, 'rank_math_robots', serialize(['index', 'noimageindex'])],
        ],
      ]);
      await the.shop.setOption('active_plugins', serialize(['seo-by-rank-math/rank-math.php']));
      const ask = () =>
        the.masked.attempt('t/explore', { from: 'pages', columns: columnsOf('rankmath.pages'), per_page: 2 });
      await expect
        .poll(async () => (await ask()).rows, { timeout: 5000 })
        .toMatchObject([
          { seo_title: '%title% & more', meta_description: 'About it.', focus_keyword: 'clay,kiln', is_noindex: true },
          { seo_title: null, meta_description: null, focus_keyword: null, is_noindex: false },
        ]);
    });
  });
});
