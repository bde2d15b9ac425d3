export type Client = <Answer>(path: string, body?: unknown, signal?: AbortSignal) => Promise<Answer>;

/** The status of a request that got no answer of ours. */
export const NO_ANSWER = 0;

const NO_ANSWER_MESSAGE = 'The server does not answer. Check that flavor-mcp is running.';
/** A call has the server's own time limit, which may be long. */
const PATIENCE_MS = 15_000;

export class RequestFailed extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The password lives in this closure alone, and goes with the page. */
export function createClient(login: string, password: string): Client {
  const authorization = `Basic ${btoa(String.fromCodePoint(...new TextEncoder().encode(`${login}:${password}`)))}`;
  return async <Answer>(path: string, body?: unknown, signal = AbortSignal.timeout(PATIENCE_MS)) => {
    const response = await fetch(new URL(`api/${path}`, import.meta.url), {
      credentials: 'omit',
      signal,
      headers: { Authorization: authorization, 'Content-Type': 'application/json' },
      ...(body !== undefined && { method: 'POST', body: JSON.stringify(body) }),
    }).catch(() => undefined);
    // A proxy answers for a stopped server with a page of its own.
    const answer: unknown = await response?.json().catch(() => undefined);
    if (!response || answer === undefined) throw new RequestFailed(NO_ANSWER, NO_ANSWER_MESSAGE);
    if (!response.ok)
      throw new RequestFailed(response.status, (answer as { message?: string }).message ?? response.statusText);
    return answer as Answer;
  };
}
