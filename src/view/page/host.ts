// JSON-RPC with the chat that frames the page. The extension's own client would be 225 kB, so only its types are used.
import type {
  McpUiDownloadFileRequest,
  McpUiHostContext,
  McpUiInitializeRequest,
  McpUiInitializeResult,
} from '@modelcontextprotocol/ext-apps';
import { isObject, type JsonObject } from '../../diagnostics/json.js';
import type { Save } from './tables.js';

declare const VERSION: string;

const METHOD_NOT_FOUND = -32_601;
const ANSWERED = ['ping', 'ui/resource-teardown'];

export interface Listener {
  /** Only what changed. */
  onContext(this: void, context: McpUiHostContext): void;
  onResult(this: void, result: JsonObject, save: Save): void;
  onCancelled(this: void): void;
}

const send = (message: object): void => parent.postMessage({ jsonrpc: '2.0', ...message }, '*');

export async function connectToHost({ onContext, onResult, onCancelled }: Listener): Promise<void> {
  const waiting = new Map<unknown, (result: unknown) => void>();
  let lastId = 0;
  let canSave = false;

  /** Undefined if the host answers with an error. */
  const ask = (request: McpUiInitializeRequest | McpUiDownloadFileRequest): Promise<unknown> =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      send({ id: lastId, ...request });
    });

  const save: Save = async (fileName, text) => {
    const resource = { uri: `file:///${encodeURIComponent(fileName)}`, mimeType: 'text/csv', text };
    const answer =
      canSave && (await ask({ method: 'ui/download-file', params: { contents: [{ type: 'resource', resource }] } }));
    return isObject(answer) && answer.isError !== true;
  };

  addEventListener('message', ({ source, data }: MessageEvent<unknown>) => {
    if (source !== parent || !isObject(data) || data.jsonrpc !== '2.0') return;
    const { id, method } = data;
    const params = isObject(data.params) ? data.params : {};
    if (typeof method !== 'string') {
      waiting.get(id)?.(data.result);
      waiting.delete(id);
    } else if (id !== undefined) {
      send(
        ANSWERED.includes(method)
          ? { id, result: {} }
          : { id, error: { code: METHOD_NOT_FOUND, message: 'Method not found' } },
      );
    } else if (method === 'ui/notifications/tool-result') onResult(params, save);
    else if (method === 'ui/notifications/tool-cancelled') onCancelled();
    else if (method === 'ui/notifications/host-context-changed') onContext(params);
  });

  const host = (await ask({
    method: 'ui/initialize',
    params: {
      protocolVersion: '2026-01-26',
      appInfo: { name: 'flavor-mcp', version: VERSION },
      appCapabilities: { availableDisplayModes: ['inline', 'fullscreen'] },
    },
  })) as Partial<McpUiInitializeResult> | undefined;
  canSave = host?.hostCapabilities?.downloadFile !== undefined;
  onContext(host?.hostContext ?? {});
  send({ method: 'ui/notifications/initialized', params: {} });

  new ResizeObserver(() => {
    const height = Math.ceil(document.body.getBoundingClientRect().height);
    send({ method: 'ui/notifications/size-changed', params: { width: innerWidth, height } });
  }).observe(document.body);
}
