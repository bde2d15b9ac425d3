import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeHTMLStrict as decode } from 'entities';
import { describe, expect, onTestFinished, test } from 'vitest';
import { exploring } from '../support/abilities.js';
import { serveDump } from '../support/backup.js';
import { cli, project, serve, stopLater, write } from '../support/cli.js';
import { connect, type Agent } from '../support/client.js';
import { byId, dumpOf, read, shopsWith, sitesWith, useShop } from './fixtures.js';

/** All that a command printed and wrote. */
async function discoverAll(folder: string) {
  const runs = [await cli(folder, ['discover']), await cli(folder, ['discover', '--all'])];
  const validated = await cli(folder, ['validate', '--db', '--strict']);
  expect([...runs, validated]).toMatchObject([{ code: 0 }, { code: 0 }, { code: 0, stderr: '' }]);
  const files = readdirSync(join(folder, 'abilities.d')).filter((file) => file.endsWith('.yaml'));
  const texts = files.map((file) => readFileSync(join(folder, 'abilities.d', file), 'utf8'));
  return [...runs.map(({ stdout, stderr }) => stdout + stderr), ...texts].join('\n').toLowerCase();
}

/** Every value of every column that the caller may ask for. */
async function sweep(agent: Agent, seesCost: boolean) {
  const values = [];
  for (const { name: from } of (await agent.call('t/explore', { describe: true })).relations) {
    const [described] = (await agent.call('t/explore', { from, describe: true })).relations;
    const columns = described.columns
      .filter((column: any) => seesCost || !column.class?.includes('cost'))
      .map(({ name }: any) => name);
    if (columns.length > 0)
      values.push(...(await agent.all('t/explore', 'rows', { from, columns })).flatMap(Object.values));
  }
  return values.join('\n').toLowerCase();
}

const foundIn = (text: string, values: string[]) => values.filter((value) => text.includes(value.toLowerCase()));

const reloaded = (agent: Agent, from: string) =>
  expect.poll(async () => (await agent.attempt('t/explore', { from })).code, { timeout: 20_000 }).toBeUndefined();

describe.each(sitesWith('expected/personal.json'))('%s', (name) => {
  const the = useShop(name, exploring());
  const expected = (file: string) => read(name, `expected/${file}.json`);
  const { post_types: types, fields } = read(name, 'shop.json');
  const own = fields.public;
  const posts = byId(expected('acf').public_posts).filter(({ status }) => status !== 'trash');

  test('after discover --all, a masked caller gets no personal value, and nobody a secret', async () => {
    const printed = await discoverAll(the.server.folder);
    await reloaded(the.masked, 'local.yoast_indexable');
    const [masked, unmasked] = [await sweep(the.masked, false), await sweep(the.unmasked, true)];
    expect(foundIn(unmasked, expected('personal')).length).toBeGreaterThan(expected('personal').length / 2);
    expect(foundIn(masked + printed, expected('personal'))).toEqual([]);
    expect(foundIn(masked + unmasked + printed, expected('secrets'))).toEqual([]);
    expect((await cli(the.server.folder, ['discover'])).stdout).toBe('Relations cover all that was found.\n');
  }, 120_000);

  test("a repeater's rows and the links are ACF's", async () => {
    const columns = ['post.id', 'position', own.heading, own.minutes];
    const rows = await the.unmasked.all('t/explore', 'rows', {
      from: `local.${types.public}_${own.parts}`,
      columns,
      order_by: columns.slice(0, 2),
    });
    expect(rows.length).toBeGreaterThan(20);
    expect(rows.map(Object.values)).toEqual(
      posts.flatMap(({ id, formatted }) =>
        (formatted[own.parts] || []).map((row: any, index: number) => [
          id,
          index + 1,
          row[own.heading],
          Number(row[own.minutes]),
        ]),
      ),
    );
    const linked = await the.masked.all('t/explore', 'rows', {
      from: types.public,
      columns: [`${own.leader}.id`, `${own.page}.id`, own.level],
    });
    expect(linked.map(Object.values)).toEqual(
      posts.map(({ raw }) => [Number(raw[own.leader]) || null, Number(raw[own.page]) || null, raw[own.level] || null]),
    );
  });

  test('from nothing to an answer, with one edit', async () => {
    const folder = project();
    const env = { FLAVOR_DB_PASSWORD: new URL(the.shop.url).password };
    for (const args of [
      ['init', '--url', the.shop.url.replace(env.FLAVOR_DB_PASSWORD, '${FLAVOR_DB_PASSWORD}')],
      ['discover', '--all'],
    ])
      expect(await cli(folder, args, env)).toMatchObject({ code: 0 });
    const file = `abilities.d/${types.public}.yaml`;
    write(folder, {
      [file]: readFileSync(join(folder, file), 'utf8').replace(
        'title: { personal: true }',
        'title: { personal: false }',
      ),
    });
    // Next month is the test's own, so one post is moved into it.
    const [moved] = posts.filter(({ status, raw }) => status === 'publish' && Number(raw[own.price]) > 0);
    await the.shop.sql(
      `UPDATE wp_postmeta SET meta_value = IF(post_id = ?, LAST_DAY(NOW()) + INTERVAL 14 DAY, '') WHERE meta_key = ?`,
      [moved.id, own.starts],
    );
    const agent = await connect(stopLater(await serve(folder, undefined, env)).url, the.accountOf('admin'));
    onTestFinished(agent.close);
    const { rows } = await agent.call('site/explore', {
      from: types.public,
      columns: ['title', own.price],
      where: [{ column: own.starts, is: 'during', value: 'next_month' }],
    });
    expect(rows).toEqual([{ title: decode(moved.title), [own.price]: Number(moved.raw[own.price]) }]);
  }, 60_000);

  test("its dump is served on the day of its newest content, and site-health gives WordPress's own answers", async () => {
    const { demo, masked } = await serveDump(dumpOf(name));
    const site = expected('site');
    const { today } = await masked.call('site-info');
    expect(Date.parse(the.about.answered_at) - Date.parse(today)).toBeLessThan(3 * 86_400_000);
    expect(demo.output.stderr).toContain(`"Today" is ${today}, the day of its newest content.`);
    expect(demo.output.stderr + demo.output.stdout).not.toMatch(/order/i);

    const health = await masked.call('site-health');
    const isPast = (time: string) => Date.parse(time) < Date.parse(`${today}T00:00:00+01:00`);
    const hooksOf = (counts: any[]) => counts.flatMap(({ hook, count }) => Array(count).fill(hook)).toSorted();
    const hooks = (jobs: any[]) => jobs.map(({ hook }) => hook).toSorted();
    const { actions } = expected('actions');
    expect(Object.values<any>(health.jobs).map(hooksOf)).toEqual([
      hooks(site.cron.filter((event: any) => isPast(event.next_utc))),
      hooks(actions.filter((job: any) => job.status === 'failed')),
      hooks(actions.filter((job: any) => job.status === 'pending' && job.scheduled_utc && isPast(job.scheduled_utc))),
    ]);
    expect(Date.parse(health.software.checked_at)).toBe(Date.parse(site.updates_checked_utc));
    expect(health).toMatchObject({
      software: {
        wordpress: { version: the.about.wordpress, update: site.core_updates[0].current },
        plugins: site.plugins.map((plugin: any) => ({
          slug: plugin.file.split(/\/|\.php/)[0],
          active: plugin.active,
          version: plugin.version,
          update: plugin.new_version,
        })),
        themes: site.themes.map((theme: any) => ({
          slug: theme.stylesheet,
          active: theme.stylesheet === site.options.stylesheet,
          version: theme.version,
          update: theme.new_version,
        })),
      },
      database: {
        largest_options: Object.entries(site.autoload.largest).map(([option, bytes]) =>
          option.startsWith('_transient') ? { bytes } : { name: option, bytes },
        ),
        expired_transients: site.transients.filter((one: any) => isPast(one.expires_utc)).length,
        spam_comments: expected('comments').comments.filter(({ status }: any) => status === 'spam').length,
      },
      settings: {
        hidden_from_search: site.options.blog_public === '0',
        open_registration: site.options.users_can_register === '1',
        default_role: site.options.default_role,
        administrators: expected('users').users.filter(({ roles }: any) => roles.includes('administrator')).length,
      },
      shop: null,
    });
    // The copy has an option of ours.
    expect((await the.masked.call('site-health')).database.autoload_bytes).toBe(site.autoload.bytes);
    expect(foundIn(JSON.stringify(health).toLowerCase(), [...expected('personal'), ...expected('secrets')])).toEqual(
      [],
    );
    expect((await masked.call('site/explore', { from: 'users' })).total).toBe(expected('users').users.length);
  });
});

describe.each(shopsWith('dump.sql.zst'))('%s', (name) => {
  const the = useShop(name, exploring());

  test('after discover --all, a masked caller gets no personal value, and nobody a secret', async () => {
    const { prefix, base_prefix: base = prefix } = the.about;
    const stored = async (statement: string): Promise<string[]> =>
      (await the.shop.sql(statement)).flatMap(Object.values).filter((value: any) => value?.length > 7);
    const ofMeta = async (keys: string) => [
      ...(await stored(`SELECT meta_value FROM ${prefix}postmeta WHERE meta_key REGEXP '${keys}'`)),
      ...(await stored(`SELECT meta_value FROM ${base}usermeta WHERE meta_key REGEXP '${keys}'`)),
    ];
    // What a buyer wrote of themselves in an approved review is public.
    const published = (
      await stored(
        `SELECT comment_content FROM ${prefix}comments WHERE comment_type = 'review' AND comment_approved = '1'`,
      )
    ).join();
    const personal = [
      ...(await stored(`SELECT user_email FROM ${base}users`)),
      ...(await stored(
        `SELECT email, phone, address_1, CONCAT(first_name, ' ', last_name) FROM ${prefix}wc_order_addresses`,
      )),
      ...(await ofMeta('billing_(email|phone|address_1)$|_ip_address$')),
    ].filter((value) => !published.includes(value));
    const secrets = [
      ...(await stored(`SELECT user_pass, user_activation_key FROM ${base}users`)),
      ...(await stored(`SELECT order_key FROM ${prefix}wc_order_operational_data`)),
      ...(await ofMeta('^_order_key$|^session_tokens$|^_application_passwords$')),
    ];
    const printed = await discoverAll(the.server.folder);
    await reloaded(the.masked, 'local.woocommerce_tax_rates');
    const [masked, unmasked] = [await sweep(the.masked, false), await sweep(the.unmasked, true)];
    expect([foundIn(unmasked, personal).length, secrets.length].map((count) => count > 5)).toEqual([true, true]);
    expect([foundIn(masked + printed, personal), foundIn(masked + unmasked + printed, secrets)]).toEqual([[], []]);
  }, 120_000);
});
