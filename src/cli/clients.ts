// What each client wants in its settings.

/** How a client starts the server itself. */
export interface Launch {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

interface Recipe {
  /** Goes to stderr, so that stdout can be redirected into the client's file. */
  readonly where: string;
  readonly overHttp: (name: string, url: string, authorization: string) => string;
  readonly overStdio: (name: string, launch: Launch) => string;
}

const entry = (name: string, server: object, list = 'mcpServers'): string =>
  JSON.stringify({ [list]: { [name]: server } }, null, 2);

/** A JSON text, or a list of them, is TOML too. */
const tomlTable = (values: object): string =>
  `{ ${Object.entries(values)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}`)
    .join(', ')} }`;

export const RECIPES: Record<string, Recipe> = {
  'claude-code': {
    where: 'Put this in .mcp.json, in your project, and keep that file out of Git.',
    overHttp: (name, url, Authorization) => entry(name, { type: 'http', url, headers: { Authorization } }),
    overStdio: (name, launch) => entry(name, { type: 'stdio', ...launch }),
  },
  'claude-desktop': {
    where: 'Put this in claude_desktop_config.json (Settings, Developer, Edit Config), and restart Claude.',
    overHttp(name, url, AUTH) {
      const args = [
        '-y',
        'mcp-remote',
        url,
        '--header',
        'Authorization:${AUTH}',
        ...(/^http:\/\/(?!127\.0\.0\.1|localhost)/.test(url) ? ['--allow-http'] : []),
      ];
      return entry(name, { command: 'npx', args, env: { AUTH } });
    },
    overStdio: entry,
  },
  cursor: {
    where:
      'Put this in ~/.cursor/mcp.json. With oauth.enabled, Cursor reportedly ignores the header and signs in by OAuth.',
    overHttp: (name, url, Authorization) => entry(name, { url, headers: { Authorization } }),
    overStdio: entry,
  },
  vscode: {
    where: 'Put this in .vscode/mcp.json, and keep that file out of Git.',
    overHttp: (name, url, Authorization) => entry(name, { type: 'http', url, headers: { Authorization } }, 'servers'),
    overStdio: (name, launch) => entry(name, { type: 'stdio', ...launch }, 'servers'),
  },
  codex: {
    where: 'Put this in ~/.codex/config.toml.',
    overHttp: (name, url, Authorization) =>
      `[mcp_servers.${name}]\nurl = ${JSON.stringify(url)}\nhttp_headers = ${tomlTable({ Authorization })}`,
    overStdio: (name, { command, args, env }) =>
      `[mcp_servers.${name}]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\nenv = ${tomlTable(env)}`,
  },
};

export const HOSTED: Record<string, string> = {
  'claude.ai': 'In claude.ai, open Settings, Connectors, and choose "Add custom connector".',
  chatgpt:
    'In ChatGPT, open Settings, Apps and Connectors, switch developer mode on, and create a connector with OAuth.',
};
