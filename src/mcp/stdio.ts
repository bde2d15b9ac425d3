import { randomUUID } from 'node:crypto';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { RefusalLog } from '../auth/refusal-log.js';
import { Refusal } from '../auth/refusal.js';
import { AbilityError, UnavailableError } from '../errors.js';
import { failureOf, type Failure } from '../pipeline/outcome.js';
import type { Caller } from '../pipeline/pipeline.js';
import type { AdapterParts } from './http-2025.js';
import { createServer2026 } from './server-2026.js';
import { ProtocolError, toErrorResult } from './tools.js';

const SERVER_ERROR = -32_000;

/** The newer SDK serves both generations on stdio. The credentials are checked again for each request, as over HTTP. */
export async function serveOnStdio<Who extends Partial<Caller>>(
  { tools, watchList, log }: Omit<AdapterParts<Who>, 'streams'>,
  refusals: RefusalLog,
  signIn: () => Promise<Who>,
): Promise<{ close(): Promise<void> }> {
  // If the database is away, the credentials are judged when it is back.
  const first = await signIn().catch((error: unknown) => {
    if (!(error instanceof UnavailableError)) throw error;
    return undefined;
  });
  const signInOrFail = (): Promise<Who | Failure> =>
    signIn().catch((error: unknown) => {
      if (error instanceof Refusal) refusals.record(error.code);
      return failureOf(error instanceof Refusal ? new AbilityError('forbidden', error.message) : error, randomUUID());
    });

  let current: ReturnType<typeof createServer2026> | undefined;
  const connection = serveStdio(() => {
    log.note({
      level: 'info',
      channel: 'core.mcp.transport',
      event: 'initialize',
      via: 'stdio',
      user_id: first?.user?.id,
    });
    current = createServer2026({
      async list() {
        const caller = await signInOrFail();
        if ('code' in caller) throw new ProtocolError(SERVER_ERROR, caller.message);
        return tools.list(caller);
      },
      async call(toolName, input, signal) {
        const caller = await signInOrFail();
        return 'code' in caller ? toErrorResult(caller) : tools.call({ caller, toolName, input, via: 'stdio', signal });
      },
    });
    return current;
  });
  const stop = watchList({
    caller: first,
    signIn,
    onChange: (list) =>
      void (list === 'tools' ? current?.sendToolListChanged() : current?.sendPromptListChanged())?.catch(() => {}),
    onRefused: () => {},
  });

  return {
    async close() {
      stop();
      await connection.close();
    },
  };
}
