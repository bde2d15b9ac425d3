/** A site laid out as Bedrock's, with the calls that its config makes. */
export const bedrock = (env: string, more: Record<string, string> = {}) => ({
  '.env': env,
  'web/wp-config.php': `<?php
    require_once dirname(__DIR__) . '/vendor/autoload.php';
    require_once dirname(__DIR__) . '/config/application.php';
    require_once ABSPATH . 'wp-settings.php';`,
  'config/application.php': `<?php
    use Roots\\WPConfig\\Config;
    use function Env\\env;
    Env\\Env::$options = Env\\Env::CONVERT_BOOL | Env\\Env::STRIP_QUOTES;
    $top = dirname(__DIR__);
    if (file_exists("$top/.env")) {
      $names = file_exists("$top/.env.local") ? ['.env', '.env.local'] : ['.env'];
      $store = Dotenv\\Repository\\RepositoryBuilder::createWithNoAdapters()->immutable()->make();
      $loader = Dotenv\\Dotenv::create($store, $top, $names, false);
      $loader->load();
    }
    define('WP_ENV', env('WP_ENV') ?: 'production');
    Config::define('WP_HOME', env('WP_HOME'));
    if (env('DB_SSL')) Config::define('MYSQL_CLIENT_FLAGS', MYSQLI_CLIENT_SSL);
    Config::define('DB_NAME', env('DB_NAME'));
    Config::define('DB_USER', env('DB_USER'));
    Config::define('DB_PASSWORD', env('DB_PASSWORD'));
    Config::define('DB_HOST', env('DB_HOST') ?: 'localhost');
    $table_prefix = env('DB_PREFIX') ?: 'wp_';
    if (env('DATABASE_URL')) {
      $url = (object) parse_url(env('DATABASE_URL'));
      Config::define('DB_NAME', substr($url->path, 1));
      Config::define('DB_USER', $url->user);
      Config::define('DB_PASSWORD', $url->pass ?? null);
      Config::define('DB_HOST', isset($url->port) ? "{$url->host}:{$url->port}" : $url->host);
    }
    $own = __DIR__ . '/environments/' . WP_ENV . '.php';
    if (file_exists($own)) require_once $own;
    Config::apply();`,
  ...more,
});
