import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import { inject } from 'vitest';
import { launch, project, write } from '../support/cli.js';
import { listening } from '../support/programs.js';
import { newDatabaseName } from '../support/shop.js';
import { freePort } from '../support/wait.js';

export const OWNER = { login: 'owner', password: 'the password of wp-admin' };
export const SUBSCRIBER = { login: 'subscriber', password: 'another password of wp-admin' };

/** Debian's WordPress, freshly installed and served by PHP, believing that it is at `url` behind HTTPS. It makes no request of its own. */
export async function startWordPress(url: string) {
  const [{ socket }, database, folder, port] = [inject('database'), newDatabaseName(), project(), await freePort()];
  const root = await mysql.createConnection({ socketPath: socket, user: 'root' });
  await root.query('CREATE DATABASE ??', [database]);
  await root.end();

  // Debian links to files of packages that it only recommends, so some links lead nowhere.
  await launch('cp', ['-rL', '/usr/share/wordpress/.', folder], folder).done;
  rmSync(join(folder, 'wp-config.php'));
  write(folder, {
    'wp-config.php': `<?php
      define('DB_NAME', '${database}'); define('DB_USER', 'root'); define('DB_PASSWORD', ''); define('DB_HOST', 'localhost:${socket}');
      define('DB_CHARSET', 'utf8mb4'); define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
      $_SERVER['HTTPS'] = 'on';
      $table_prefix = 'real_';
      $wp_filter['pre_http_request'][10][] = ['function' => fn() => new WP_Error('offline', 'offline'), 'accepted_args' => 0];
      $wp_filter['pre_wp_mail'][10][] = ['function' => fn() => true, 'accepted_args' => 0];
      if (!defined('ABSPATH')) define('ABSPATH', __DIR__ . '/');
      require_once ABSPATH . 'wp-settings.php';`,
    'install.php': `<?php
      define('WP_INSTALLING', true); define('WP_SITEURL', '${url}'); $_SERVER['HTTP_HOST'] = 'localhost';
      require __DIR__ . '/wp-load.php'; require ABSPATH . 'wp-admin/includes/upgrade.php';
      wp_install('A real site', '${OWNER.login}', 'owner@example.com', false, '', '${OWNER.password}');
      wp_insert_user(['user_login' => '${SUBSCRIBER.login}', 'user_pass' => '${SUBSCRIBER.password}', 'role' => 'subscriber']);
      update_option('show_avatars', 0);`,
  });
  execFileSync('php', ['install.php'], { cwd: folder, stdio: 'pipe' });
  const php = launch('php', ['-S', `127.0.0.1:${port}`], folder);
  await listening(port);
  return { ...php, port, wpConfig: join(folder, 'wp-config.php') };
}
