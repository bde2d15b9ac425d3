import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { serialize } from '../../src/wordpress/php-serialized.js';
import { exploring } from '../support/abilities.js';
import { cli, project, serve, type Server } from '../support/cli.js';
import { connect, type Agent } from '../support/client.js';
import { activate } from '../support/edits.js';
import { ADMIN, DPO, generateShop, type Shop } from '../support/shop.js';

const TOKEN = '9f86d081884c7d659a2feaa0c55ad015';
const LABEL = `a: "b" # {{c}} 'd' \\ ?\n- [e], :f \u2028\u001b[31m`;
const TRIPS = [9001, 9002, 9003];
const on = (value: string, param = 'post_type') => ({ location: [[{ param, operator: '==', value }]] });
const choices = { a: 'Alpha', b: 'Beta' };

/** A definition of ACF: its name, its settings, and those under it. */
type Defined = [name: string, settings: object | string, ...children: Defined[]];

const GROUPS: Defined[] = [
  ['empty', on('trip')],
  ['broken', 'a:2:{s:8:"location";a:1:{i:0;}', ['lost', { type: 'number' }]],
  ['shared', on('nothing'), ['depth', { type: 'number' }]],
  ['by_template', on('wide.php', 'page_template'), ['hero', { type: 'number' }]],
  [
    'people',
    on('all', 'user_form'),
    ['shoe', { type: 'number' }],
    ['pets', { type: 'repeater' }, ['kind', { type: 'radio', choices }]],
  ],
  [
    'trips',
    on('trip'),
    ['status', { type: 'select', choices: { Group: choices } }],
    ['extras', { type: 'select', multiple: 1, choices }],
    ['open', { type: 'radio', other_choice: 1, choices: { ...choices, 'Ann Lee': 'Ann Lee' } }],
    ['drifted', { type: 'select', choices }],
    ['desk', { type: 'select', choices: { 'ann@example.org': 'Ann' } }],
    ['gate', { type: 'password' }],
    ['geboren', { type: 'date_picker' }],
    ['guides', { type: 'user', multiple: 1 }],
    ['topic', { type: 'taxonomy', taxonomy: 'category', field_type: 'select' }],
    ['sold_as', { type: 'post_object', post_type: ['product'] }],
    ['anything', { type: 'relationship', post_type: '' }],
    ['unit_cost', { type: 'number' }],
    ['ek', { type: 'number', label: 'Purchase price' }],
    ['plz', { type: 'number' }],
    ['pin_code', { type: 'number' }],
    ["it's {{x}}?", { type: 'number' }],
    ['garbled', 'a:9:{s:4:"type";}'],
    ['', { type: 'tab' }],
    ['lake', { type: 'clone', clone: ['field_shared', 'field_lake'], prefix_name: 1 }],
    ['place', { type: 'group' }, ['inner', { type: 'group' }, ['floor', { type: 'range' }]]],
    [
      'days',
      { type: 'repeater' },
      ["o'clock?", { type: 'date_time_picker' }],
      [
        'camp',
        { type: 'group' },
        ['stops', { type: 'repeater' }, ['km', { type: 'number' }], ['guide', { type: 'user' }]],
      ],
    ],
    [
      'blocks',
      { type: 'flexible_content', layouts: [{ name: 'quote' }, { name: 'photo' }] },
      ['width', { type: 'number' }],
      ['n', { type: 'number' }],
    ],
  ],
];

const VALUES = {
  status: 'a',
  extras: serialize(['a', 'b']),
  open: 'Ann Lee',
  drifted: 'Ann Lee',
  desk: 'ann@example.org',
  gate: 'hunter2',
  geboren: '19800229',
  guides: serialize(['1', '2']),
  topic: '60',
  sold_as: '100',
  unit_cost: '3.5',
  plz: '10115',
  "it's {{x}}?": '7',
  lake_depth: '12',
  place_inner_floor: '3',
  days: '2',
  "days_0_o'clock?": '2027-07-01 09:30:00',
  days_0_camp_stops: '0',
  days_1_camp_stops: '2',
  days_1_camp_stops_0_km: '5',
  days_1_camp_stops_1_km: '8.5',
  days_1_camp_stops_1_guide: '2',
  "days_2_o'clock?": '2027-07-03 09:30:00',
  blocks: serialize(['quote', 'photo']),
  blocks_1_width: '640',
  // No definition has these.
  seats: '12',
  'Max Load': '1',
  'max-load': '2',
  max_load: '3',
  βάρος: '4',
  '1st': '5',
  left_at: '2027-07-01 09:30:00',
  hook: `https://hooks.example/${TOKEN}`,
  wrecked: 'a:3:{i:0;s:9:"x";}',
  crew: '1',
  crew_0_rank: '2',
  _seats: 'field_5f3a',
};

let shop: Shop, folder: string, server: Server, masked: Agent, unmasked: Agent, listed: string, written: string;

async function define(definitions: Defined[], parent = 0): Promise<void> {
  for (const [name, settings, ...children] of definitions) {
    const { insertId } = await shop.sql('INSERT INTO wp_posts SET ?', [
      {
        post_type: parent ? 'acf-field' : 'acf-field-group',
        post_parent: parent,
        post_name: `field_${name}`,
        post_excerpt: name,
        post_title: (settings as { label?: string }).label ?? LABEL,
        post_content: typeof settings === 'string' ? settings : serialize(settings),
      },
    ]);
    await define(children, insertId);
  }
}

const addMeta = (table: string, owner: string, ids: number[], values: object) =>
  shop.sql(`INSERT INTO wp_${table} (${owner}, meta_key, meta_value) VALUES ?`, [
    ids.flatMap((id) => Object.entries(values).map((entry) => [id, ...entry])),
  ]);

const textOf = (file: string) => readFileSync(join(folder, 'abilities.d', file), 'utf8');
const columnsIn = (file: string) => parseAllDocuments(textOf(file))[0]!.toJS().columns;
const firstOf = async (agent: Agent, from: string, columns: string, count = 1) =>
  (await agent.call('t/explore', { from, columns: columns.split(' '), per_page: count })).rows.flatMap(Object.values);

beforeAll(async () => {
  shop = await generateShop({ orders: 10 });
  await shop.sql('INSERT INTO wp_posts (ID, post_type, post_title) VALUES ?', [
    [...TRIPS.map((id) => [id, 'trip', 'Ann Lee']), [9004, 'odd type!', '']],
  ]);
  await define(GROUPS);
  await addMeta('postmeta', 'post_id', TRIPS, VALUES);
  await addMeta('postmeta', 'post_id', [500], { hero: '9', _hero: 'field_hero' });
  await addMeta('usermeta', 'user_id', [1], { shoe: '42', pets: '1', pets_0_kind: 'b', rare_one: 'x' });
  await addMeta('usermeta', 'user_id', [1, 2, 3], { [TOKEN]: 'edd_user_secret_key', crm_api_key: 'hunter2' });
  const orders = (await shop.sql('SELECT id FROM wp_wc_orders')).map(({ id }: any) => id);
  await addMeta('wc_orders_meta', 'order_id', orders, { total: '5', _gift_day: '2027-01-02' });
  await shop.sql(`
    CREATE TABLE \`wp_2-Loans\` (
      loan_no INT PRIMARY KEY, user_id INT, \`Due Day\` DATE, due_day DECIMAL(5,2), \`a\`\`b?\` INT, \`null\` INT, \`order\` INT,
      state ENUM('out', 'it''s: #back'), made DATETIME, made_gmt DATETIME, is_late TINYINT(1), contact BIGINT, note TEXT,
      link TEXT, access_token TEXT, photo BLOB);
    INSERT INTO \`wp_2-Loans\` VALUES (7, 1, '2027-01-02', 1.5, 2, 3, 4, 'out', NOW(), '2027-01-02 10:00:00', 1, 4930231251, 'Ann Lee',
      'https://x.example/?key=hunter2', 'hunter2', 'hunter2');
    CREATE TABLE wp_2_loans (id INT);
    CREATE TABLE \`wp_bad name\` (id INT);
    CREATE TABLE wp_acme_tokens (owner TEXT)`);
  folder = project({ 'config.yaml': shop.config(), ...exploring(), 'abilities.d/workshop.yml': '# mine\n' });
  listed = (await cli(folder, ['discover'])).stdout;
  const all = await cli(folder, ['discover', '--all']);
  expect(all).toMatchObject({ code: 0, stderr: '' });
  written = all.stdout;
  server = await serve(folder);
  [masked, unmasked] = await Promise.all([connect(server.url, ADMIN), connect(server.url, DPO)]);
});
afterAll(async () => {
  await Promise.all([masked?.close(), unmasked?.close()]);
  await server?.stop();
});

test('it lists what is not covered, with its rows', () => {
  for (const line of [/trip +3 rows/, /2-Loans +1 row/, /shoe +1 row/, /hero +1 row/, /_gift_day +1\d rows/])
    expect(listed).toMatch(line);
  expect(listed).not.toMatch(/product |wc_orders|acf-|rare_one|api_key|_capabilities/);
});

test('each file is valid, and what has none has a line', async () => {
  const { code, stdout } = await cli(folder, ['validate', '--db', '--strict', '--format', 'json']);
  expect([code, JSON.parse(stdout).diagnostics]).toEqual([0, []]);
  expect(written.match(/^Skipped [^.]+/gm)).toEqual(
    ['odd type!', 'workshop', 'acme_tokens', 'bad name'].map((name) => `Skipped ${name}`),
  );
  expect(textOf('workshop.yml')).toBe('# mine\n');
  expect(columnsIn('trip.yaml').lake_depth.description).toContain(LABEL.slice(0, 30));
});

test('nothing from the data is printed or written', () => {
  const files = readdirSync(join(folder, 'abilities.d')).filter((file) => file.endsWith('.yaml'));
  const everything = [listed, written, ...files.map(textOf)].join();
  for (const value of [TOKEN, 'hunter2', 'Ann Lee', 'ann@example.org', '\u001b'])
    expect(everything).not.toContain(value);
});

test("ACF's types, groups, clones and links", async () => {
  const columns = 'status_2 extras topic.name sold_as.id it_s_x lake_depth place_inner_floor blocks';
  expect(await firstOf(masked, 'trip', columns)).toEqual(['a', ['a', 'b'], 'News', 100, 7, 12, 3, ['quote', 'photo']]);
  const has = [{ link: 'guides', where: [{ column: 'id', is: '=', value: 2 }] }];
  expect((await masked.call('t/explore', { from: 'trip', has })).total).toBe(3);
  expect(await firstOf(masked, 'site.posts', 'hero')).toEqual([9]);
});

test('repeaters, nested and flexible ones too, have the rows that their counts say', async () => {
  expect(await firstOf(masked, 'trip_days', 'post.id position o_clock', 3)).toEqual(
    [
      [9001, 1, '2027-07-01T09:30:00+03:00'],
      [9001, 2, null],
      [9002, 1, '2027-07-01T09:30:00+03:00'],
    ].flat(),
  );
  expect(await firstOf(masked, 'trip_days_camp_stops', 'parent.position km guide.id', 2)).toEqual([
    2,
    5,
    null,
    2,
    8.5,
    2,
  ]);
  expect(await firstOf(masked, 'trip_blocks', 'position layout width', 2)).toEqual([1, 'quote', null, 2, 'photo', 640]);
  expect(await firstOf(masked, 'users_pets', 'user.id kind')).toEqual([1, 'b']);
  expect(await firstOf(unmasked, 'trip_crew', 'position rank')).toEqual([1, 2]);
  const has = [{ link: 'days.camp_stops', where: [{ column: 'km', is: '>', value: 8 }] }];
  expect((await masked.call('t/explore', { from: 'trip', has })).total).toBe(3);
});

test('what is not proved plain is masked, and a cost is guarded', async () => {
  const personal: [string, string, unknown[]][] = [
    [
      'trip',
      'title open drifted desk geboren seats',
      ['Ann Lee', 'Ann Lee', 'Ann Lee', 'ann@example.org', '1980-02-29', 12],
    ],
    ['trip', 'max_load max_load_2 max_load_3 column column_1st', [3, 1, 2, 4, 5]],
    ['trip', 'plz', [10_115]],
    ['users', 'shoe', [42]],
    ['orders', 'total_2 gift_day', [5, '2027-01-02']],
    ['data_2_loans_2', 'contact note', [4_930_231_251, 'Ann Lee']],
  ];
  for (const [from, columns, values] of personal) {
    expect(await firstOf(unmasked, from, columns)).toEqual(values);
    expect(await firstOf(masked, from, columns)).toEqual(values.map(() => '[redacted]'));
  }
  for (const cost of ['unit_cost', 'ek'])
    expect((await masked.attempt('t/explore', { from: 'trip', columns: [cost] })).code).toBe('forbidden');
});

test("a table's types come from its schema, and what is in doubt is a question", async () => {
  const columns = 'loan_no user.id due_day due_day_2 a_b null order state made_gmt is_late';
  expect(await firstOf(masked, 'data_2_loans_2', columns)).toEqual([
    7,
    1,
    1.5,
    '2027-01-02',
    2,
    3,
    4,
    'out',
    '2027-01-02T12:00:00+02:00',
    true,
  ]);
  const live = Object.keys({ ...columnsIn('trip.yaml'), ...columnsIn('data_2_loans_2.yaml') });
  expect(
    live.filter((name) => /^(gate|pin_code|hook|wrecked|left_at|made|link|access_token|photo)$/.test(name)),
  ).toEqual([]);
  expect(textOf('trip.yaml')).toMatch(/# Which clock.*\n +# left_at/);
  expect(textOf('trip.yaml')).toMatch(/seats.*# looks safe/);
  expect(textOf('trip.yaml')).not.toMatch(/(title|geboren).*# looks safe/);
});

test('names choose what is written, and doctor says what is left', async () => {
  const other = project({ 'config.yaml': shop.config() });
  expect(await cli(other, ['discover', 'trip', 'trips'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean'),
  });
  expect((await cli(other, ['discover', '--all', '--namespace', 'site'])).code).toBe(2);
  const { stdout } = await cli(other, ['discover', 'workshop', 'wp_2_loans', 'shoe', 'product', '--namespace', 'acme']);
  expect(stdout.match(/^\w+ \S+( acme[\w.]+)?/gm)?.slice(0, 4)).toEqual([
    'Skipped product.',
    'Wrote abilities.d/workshop.yaml: acme.workshop',
    'Wrote abilities.d/users_meta.yaml:',
    'Wrote abilities.d/data_2_loans.yaml: acme.data_2_loans',
  ]);
  expect((await cli(other, ['discover', 'users'])).stdout).toContain('users_meta_pets.yaml');
  await activate(shop, 'koko-analytics');
  const { stdout: findings } = await cli(other, ['doctor']);
  expect(findings).toMatch(/No relation covers 2 post types.*\n +flavor-mcp discover/);
  expect(findings).toContain('Off: koko.days. The table wp_koko_analytics_site_stats does not exist.');
  expect(findings).not.toContain('Off: edd');
});
