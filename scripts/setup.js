// Gets a fresh clone ready: dependencies, the build, and the programs named as arguments. It uses no package itself.
// All that it prints goes to stderr, since `npm run demo -- --stdio` speaks the protocol on stdout.
import '../src/cli/require-node.js';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** What must be there, and the Debian and Homebrew packages that bring it. */
const PROGRAMS = {
  mariadb: {
    needs: ['mariadbd', 'mariadb-install-db', 'mariadb'],
    apt: ['mariadb-server-core', 'mariadb-client-core'],
    brew: 'mariadb',
  },
  'mariadb-dump': { needs: ['mariadb-dump'], apt: ['mariadb-client'], brew: 'mariadb' },
  redis: { needs: ['redis-server'], apt: ['redis-server'], brew: 'redis' },
  nginx: { needs: ['nginx', 'openssl', 'curl'], apt: ['nginx-light', 'openssl', 'curl'], brew: 'nginx' },
  chromium: { needs: ['chromium'], apt: ['chromium', 'fonts-dejavu-core'], brew: 'chromium' },
  ssh: { needs: ['sshd', 'ssh', 'ps'], apt: ['openssh-server', 'openssh-client', 'procps'], brew: 'openssh' },
  archives: { needs: ['zip', 'bzip2', 'xz'], apt: ['zip', 'bzip2', 'xz-utils'], brew: 'xz' },
  wrk: { needs: ['wrk'], apt: ['wrk'], brew: 'wrk' },
  php: { needs: ['php'], apt: ['php-cli'], brew: 'php' },
  wordpress: { needs: ['php', '/usr/share/wordpress/wp-load.php'], apt: ['wordpress', 'php-cli', 'php-mysql'] },
};

const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/usr/local/sbin'];
const has = (name) =>
  name.startsWith('/') ? existsSync(name) : folders.some((folder) => existsSync(join(folder, name)));
const run = ([command, ...args]) => spawnSync(command, args, { stdio: ['ignore', 2, 2] }).status === 0;
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function fail(message) {
  console.error(message);
  process.exit(1);
}

function install(programs) {
  const packages = programs.flatMap(({ apt }) => apt);
  const formulas = programs.flatMap(({ brew }) => brew ?? []);
  console.error(
    `Missing: ${programs.flatMap(({ needs }) => needs.filter((name) => !has(name))).join(', ')}. Installing…`,
  );
  if (has('apt-get')) {
    const apt = [
      ...(process.getuid() === 0 ? [] : ['sudo', '-n']),
      'env',
      'DEBIAN_FRONTEND=noninteractive',
      'apt-get',
      '-qq',
    ];
    run([...apt, 'update']);
    if (run([...apt, 'install', '-y', '--no-install-recommends', ...packages])) return;
  } else if (has('brew') && run(['brew', 'install', ...formulas])) {
    return;
  }
  const line =
    process.platform === 'darwin' ? `brew install ${formulas.join(' ')}` : `sudo apt-get install ${packages.join(' ')}`;
  fail(`That could not be done from here. Run this, and try again:\n  ${line}`);
}

const missing = process.argv
  .slice(2)
  .map((name) => PROGRAMS[name])
  .filter(({ needs }) => !needs.every(has));
if (missing.length > 0) install(missing);

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  if (!run(['npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'])) fail('npm ci failed.');
}

const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file));
const sources = ['package-lock.json', ...filesIn('src'), ...filesIn('schemas')];
const builtAt = changedAt('dist/console/page.js');
if (sources.some((file) => changedAt(file) > builtAt) && !run([process.execPath, 'scripts/build.js']))
  fail('The build failed.');
