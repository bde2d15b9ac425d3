import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch, project } from '../support/cli.js';
import { generateShop, READER_PASSWORD } from '../support/shop.js';

function tarball() {
  const folder = project();
  execFileSync('npm', ['pack', '--pack-destination', folder], { stdio: 'ignore' });
  return join(folder, readdirSync(folder)[0]!);
}

test.each([
  ['a tarball', tarball],
  ['a git URL', () => `git+file://${process.cwd()}`],
])(
  'installed from %s into an empty folder, each step of the README works',
  { timeout: 900_000 },
  async (_name, source) => {
    const shop = await generateShop();
    const settings = {
      DB_NAME: shop.database,
      DB_USER: 'reader',
      DB_PASSWORD: READER_PASSWORD,
      DB_HOST: `127.0.0.1:${shop.port}`,
    };
    const php = `<?php ${Object.entries(settings)
      .map(([name, value]) => `define('${name}', '${value}');`)
      .join(' ')} $table_prefix = 'wp_';`;
    const folder = project({ 'package.json': '{}', 'wp-config.php': php });
    expect(await launch('npm', ['install', '--no-audit', '--no-fund', source()], folder).done).toMatchObject({
      code: 0,
    });

    expect(readFileSync(join(folder, 'node_modules/flavor-mcp/dist/view/viewer.html'), 'utf8')).toContain('uplot');

    const steps = {
      'init --wp-config wp-config.php': 'Wrote config.yaml',
      doctor: '0 errors',
      'new acme/first': 'first.ts',
      'validate --strict': '0 errors',
      test: '1 passed',
      'call flavor/orders-query --user admin': '[redacted]',
      'call flavor/orders-query --user admin --format table': 'customer.email',
      'list --demo': 'acme/first',
    };
    for (const [step, printed] of Object.entries(steps)) {
      expect(await launch('node_modules/.bin/flavor-mcp', step.split(' '), folder).done, step).toMatchObject({
        code: 0,
        stdout: expect.stringContaining(printed),
      });
    }
  },
);
