// Manifests and config as people paste them. Each mistake is named, at its own line.
import { expect, test } from 'vitest';
import { cli, project } from '../support/cli.js';

const manifest = (name: string) => `slug: t/${name}
label: Products
description: The newest products.
capability: manage_options
pii_fields: []
input_schema: { type: object }
output_schema:
  type: object
  properties:
    rows: { type: array, items: { type: object, properties: { id: { type: integer } } } }
sql: |
  SELECT id FROM {{shop.products}}
`;

const swap = (before: string, after: string) => (text: string) => text.replace(before, after);

const MISTAKES: Record<string, [edit: (text: string) => string, line: number, words: string]> = {
  fence: [(text) => `\`\`\`yaml\n${text}\`\`\`\n`, 1, 'Markdown'],
  'last-fence': [(text) => `${text}\`\`\`\n`, 13, 'Markdown'],
  'space-after-first-key': [swap('slug: ', 'slug:\u00a0'), 1, 'no-break space'],
  'space-after-key': [swap('label: ', 'label:\u00a0'), 2, 'no-break space'],
  'space-as-indent': [swap('\n  type', '\n\u00a0\u00a0type'), 8, 'no-break space'],
  'space-in-sql': [swap('SELECT id', 'SELECT\u00a0id'), 12, 'no-break space'],
  'wide-colon': [swap('label: ', 'label：'), 2, 'full-width'],
  'tight-colon': [swap('label: ', 'label:'), 2, 'no space after it'],
  list: [swap('[]', '[email'), 5, 'This [ is never closed'],
  map: [swap('{ type: object }', '{ type: object'), 6, 'This { is never closed'],
  quote: [swap('label: ', 'label: "'), 2, 'This " is never closed'],
  tab: [swap('\n  type', '\n\ttype'), 8, 'tab'],
  twice: [(text) => `${text}label: Again\n`, 13, 'already'],
  colon: [swap('The newest', 'Note: the newest'), 3, 'A colon and a space'],
  backslash: [swap('label: Products', String.raw`label: "C:\shop"`), 2, 'backslash'],
};

test('validate names each mistake, and leaves a no-break space in a text alone', async () => {
  const files = Object.entries(MISTAKES).map(([name, [edit]]) => [`abilities.d/${name}.yaml`, edit(manifest(name))]);
  const french = manifest('fine').replace('The newest', '|\n  Note:\u00a0les plus récents\u00a0!');
  const folder = project({ ...Object.fromEntries(files), 'abilities.d/fine.yaml': french });
  const { diagnostics } = JSON.parse((await cli(folder, ['validate', '--format', 'json'])).stdout);
  const of = (name: string) => diagnostics.filter(({ file }: any) => file.endsWith(`/${name}.yaml`));
  for (const [name, [, line, words]] of Object.entries(MISTAKES))
    expect(of(name), name).toContainEqual(expect.objectContaining({ line, message: expect.stringContaining(words) }));
  expect(of('fine')).toEqual([]);
});

test.each([
  ['database:\n  url:\u00a0mysql://reader:hunter2@localhost/shop\n', /config.yaml:2:7.*no-break space/],
  ['```yaml\ndatabase:\n  url: mysql://reader:hunter2@localhost/shop\n```\n', /config.yaml:1:1.*Markdown/],
  ['database: { url: "mysql://reader:hunter2@localhost/shop"\nlimits: {}\n', /config.yaml:1:11.*never closed/],
])('a pasted config is explained, and not quoted: %j', async (config, explanation) => {
  const { code, stderr } = await cli(project({ 'config.yaml': config }), ['list']);
  expect(code).not.toBe(0);
  expect(stderr).toMatch(explanation);
  expect(stderr).not.toContain('hunter2');
});
