import type { JsonObject } from '../diagnostics/json.js';
import type { Prompt } from '../manifest/prompt.js';
import type { Tool } from '../manifest/tool.js';
import type { Failure, Outcome } from '../pipeline/outcome.js';
import type { Call, Caller } from '../pipeline/pipeline.js';
import { DRAWING_KEY } from '../view/protocol.js';

export const INVALID_PARAMS = -32_602;

export type ToolResult = {
  content: [{ type: 'text'; text: string }];
  structuredContent?: JsonObject;
  isError?: true;
  _meta?: JsonObject;
};

type CallBy<Who> = Omit<Call, 'caller'> & { readonly caller: Who };

/** What one caller is offered. The keys are the protocol's names for the two lists. */
export interface Offer {
  readonly tools: readonly Tool[];
  readonly prompts: readonly Prompt[];
}

/** What both protocol generations serve. It knows no SDK. */
export interface Tools<Who = Caller> {
  list(caller: Who): Offer | Promise<Offer>;
  call(call: CallBy<Who>): Promise<ToolResult>;
}

/** Both SDKs send a thrown error's `code` and `message` as a JSON-RPC error. */
export class ProtocolError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export const toErrorResult = (failure: Failure): ToolResult => ({
  isError: true,
  content: [{ type: 'text', text: JSON.stringify(failure) }],
});

export function createTools<Who>(
  list: Tools<Who>['list'],
  answer: (call: CallBy<Who>) => Promise<Outcome>,
): Tools<Who> {
  return {
    list,
    async call(call) {
      const outcome = await answer(call);
      if (outcome.kind === 'unknown-tool') throw new ProtocolError(INVALID_PARAMS, outcome.message);
      if (outcome.kind === 'failure') return toErrorResult(outcome.failure);
      return {
        content: [{ type: 'text', text: outcome.text }],
        structuredContent: outcome.data,
        _meta: { [DRAWING_KEY]: outcome.drawing },
      };
    },
  };
}
