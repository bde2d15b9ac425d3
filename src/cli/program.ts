import { Argument, Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { codeOf, messageOf, SetupError, UnavailableError } from '../errors.js';
import { SERVER_INFO } from '../mcp/server-info.js';
import { note, UsageError, type Flags } from './output.js';

const CLIENTS = ['claude-code', 'claude-desktop', 'cursor', 'vscode', 'codex', 'claude.ai', 'chatgpt'];

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('It must be a number from 0 to 65535.');
  return Number(text);
}

const program = new Command('flavor-mcp')
  .description('Let AI agents read a WordPress shop: read-only, masked and audited.')
  .version(SERVER_INFO.version)
  .option('-c, --config <file>', 'the config file (default: config.yaml)')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();

/** A command's module is loaded only when it runs. It gets the arguments, then the flags, and gives the exit code. */
function command(
  usage: string,
  description: string,
  load: () => Promise<{ run(...parameters: never[]): Promise<number> }>,
): Command {
  const defined = program.command(usage).description(description);
  return defined.action(async () => {
    process.exitCode = await (
      await load()
    ).run(...([...(defined.processedArgs as unknown[]), defined.optsWithGlobals()] as never[]));
  });
}

const format = (...more: string[]): Option =>
  new Option('--format <format>', 'how to print').choices(['pretty', 'json', ...more]).default('pretty');
const demo = (): Option => new Option('--demo', 'use the demo shop and ./abilities.d, in place of the config');
const shop = (): Option => new Option('--shop <name>', 'one of the config\'s "shops"').conflicts('demo');
const stdio = (): Option => new Option('--stdio', 'speak MCP on stdin and stdout');
const port = (): Option => new Option('--port <n>', 'the port to listen on').argParser(parsePort).conflicts('stdio');

command('serve', 'serve the site', () => import('./serve.js'))
  .addOption(shop())
  .addOption(stdio())
  .addOption(port());
command('demo', 'serve a generated shop, or a backup, from a private database server', () => import('./demo.js'))
  .addOption(stdio())
  .addOption(port());
command('init', 'write a config from a wp-config.php or a database URL', () => import('./init.js'))
  .option('--wp-config <file>', "the site's wp-config.php")
  .option('--url <url>', 'mysql://user:password@host:3306/database; the password may be a ${VARIABLE}')
  .option('--ssh <destination>', "[user@]host[:port]; the file and the database are then that machine's")
  .option('--wp-cli', 'with --ssh, ask the far WP-CLI for the credentials that wp-config.php does not hold')
  .option('--key-file <file>', 'with --ssh, the private key (default: what ssh would take)')
  .option('--known-hosts <file>', "with --ssh, the file that has the host's key (default: what ssh would take)")
  .option('--table-prefix <prefix>', 'which site, where the database holds several');
command('doctor', 'check the site, and say how to mend what is wrong', () => import('./doctor.js'))
  .addOption(shop())
  .addOption(format());
command('connect', "print a client's settings", () => import('./connect.js'))
  .addArgument(new Argument('<client>').choices(CLIENTS).argParser(parseClient))
  .option('--user <login>', 'the WordPress login; its Application Password is read from FLAVOR_MCP_PASSWORD')
  .option('--url <url>', 'the endpoint (default: from the config)')
  .addOption(shop())
  .option('--name <name>', "the entry's name in the client (default: the shop's name, else flavor)")
  .addOption(new Option('--stdio', 'have the client start the server itself').conflicts('url'));
command('new <name>', 'write a working ability or relation to start from', () => import('./new.js'))
  .option('--sql', 'an ability of one SELECT, with no code')
  .addOption(new Option('--relation', 'a relation, such as acme.workshops').conflicts('sql'));
command(
  'discover [names...]',
  'list what no relation covers yet, or write relations for it',
  () => import('./discover.js'),
)
  .option('--all', 'write a file for everything that it lists')
  .option('--namespace <name>', 'of the relations that it writes', 'local')
  .addOption(shop())
  .addOption(demo())
  .addOption(format());
command('validate [dirs...]', 'check abilities; it needs no config or database', () => import('./validate.js'))
  .addOption(shop())
  .option('--db', 'also try each statement and relation on the database')
  .option('--demo', 'the same, on the demo shop')
  .option('--fix', 'write a missing output_schema and pii_fields into each sql manifest')
  .option('--watch', 'check again on each save')
  .option('--strict', 'make warnings errors')
  .addOption(format('github'));
command('types [dirs...]', 'write abilities.gen.d.ts', () => import('./types.js'))
  .addOption(shop())
  .option('--check', 'write nothing, and fail if it is stale');
command('relations [name]', 'print the relations, with their columns and links', () => import('./relations.js'))
  .addOption(shop())
  .addOption(format());
command('list', 'show the abilities, and why one is off', () => import('./list.js'))
  .addOption(shop())
  .addOption(demo())
  .addOption(format());
command('call <slug> [json]', 'make one call through the pipeline', () => import('./call.js'))
  .addOption(shop())
  .option('--user <login>', 'the WordPress user to call as; needed unless --demo or --dump')
  .addOption(demo())
  .addOption(format('table', 'csv'));
command('test', "run your manifests' tests", () => import('./test.js'))
  .addOption(shop())
  .addOption(demo())
  .addOption(format());
command('audit', 'read the log', () => import('./audit.js'))
  .addOption(shop())
  .option('--follow', 'keep printing new entries')
  .option('--channel <channel>', 'such as core.mcp.execute, or execute')
  .option('--user <user>', 'a user id or login')
  .option('--since <time>', 'an age such as 15m, 2h or 7d, or an ISO 8601 date or time')
  .addOption(format());

for (const defined of program.commands.filter((one) =>
  ['demo', 'discover', 'list', 'call', 'test'].includes(one.name()),
)) {
  defined
    .addOption(
      new Option('--dump <file>', 'use a copy of this backup: a dump, an archive or a folder').conflicts([
        'demo',
        'shop',
      ]),
    )
    .option(
      '--as-of <day>',
      'with --dump, the day that counts as today (default: that of the newest order, or else post)',
    )
    .option('--table-prefix <prefix>', 'with --dump, which site, where it holds several')
    .option('--database <name>', 'with --dump, which database or file, where it holds several')
    .hook('preAction', () => {
      const { dump, asOf, tablePrefix, database } = defined.opts<Flags>();
      if (dump === undefined && (asOf ?? tablePrefix ?? database) !== undefined)
        throw new UsageError('--as-of, --table-prefix and --database go with --dump.');
    });
}

function parseClient(text: string): string {
  const letters = (name: string): string => name.toLowerCase().replaceAll(/[^a-z]/g, '');
  const client = CLIENTS.find((name) => letters(name) === letters(text));
  if (!client) throw new InvalidArgumentError(`Choose one of: ${CLIENTS.join(', ')}.`);
  return client;
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const isExpected =
    [UsageError, SetupError, UnavailableError].some((kind) => error instanceof kind) || codeOf(error) !== undefined;
  note(isExpected || !(error instanceof Error) ? messageOf(error) : (error.stack ?? error.message));
  return error instanceof UsageError ? 2 : 1;
}

// A reader such as `head` may close the pipe before we have finished.
process.stdout.on('error', () => process.emit('SIGTERM') || process.exit());
await program.parseAsync().catch((error: unknown) => (process.exitCode = report(error)));
// A handler may have left a timer running, so the process is ended once its output has drained.
process.stderr.write('', () => process.stdout.write('', () => process.exit()));
