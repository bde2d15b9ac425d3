// The MCP Apps extension. Every client is told of the viewer: some draw it without declaring that, and the rest ignore it.
import { readFile } from 'node:fs/promises';
import { valueAt } from '../diagnostics/json.js';
import type { Tool } from '../manifest/tool.js';
import { VIEWER_TYPE, VIEWER_URI } from '../view/protocol.js';
import { INVALID_PARAMS, ProtocolError } from './tools.js';

const PAGE = new URL('../view/viewer.html', import.meta.url);

const RESOURCE = {
  uri: VIEWER_URI,
  mimeType: VIEWER_TYPE,
  _meta: { ui: { csp: { connectDomains: [], resourceDomains: [] }, prefersBorder: true } },
};

export const withViewer = (tool: Tool): Tool & { _meta: object } => ({
  ...tool,
  _meta: { ui: { resourceUri: VIEWER_URI } },
});

/** By method. The caller is signed in before any of these runs. */
export const VIEWER_METHODS: ReadonlyMap<string, (params: unknown) => Promise<Record<string, unknown>>> = new Map(
  Object.entries({
    'resources/list': async () => ({
      resources: [{ ...RESOURCE, name: 'viewer', description: "Draws a tool's result. It holds no data." }],
    }),
    'resources/templates/list': async () => ({ resourceTemplates: [] }),
    async 'resources/read'(params: unknown) {
      if (valueAt(params, ['uri']) !== VIEWER_URI)
        throw new ProtocolError(INVALID_PARAMS, `Resource not found. The only one is ${VIEWER_URI}.`);
      return { contents: [{ ...RESOURCE, text: await readFile(PAGE, 'utf8') }] };
    },
  }),
);
