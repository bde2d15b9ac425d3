// A client that sends a progress token hears that its call is still running, and may then put off its own time limit.
import { valueAt } from '../diagnostics/json.js';

const EVERY_SECONDS = 1;

export interface Progress {
  readonly method: 'notifications/progress';
  readonly params: { readonly progressToken: string | number; readonly progress: number; readonly message: string };
}

/** `request` is what holds its `_meta`. A database does not tell how far a statement has come, so we count seconds, and give no total. */
export function withProgress<Result>(
  request: unknown,
  notify: (progress: Progress) => unknown,
  call: Promise<Result>,
): Promise<Result> {
  const progressToken = valueAt(request, ['_meta', 'progressToken']);
  if (typeof progressToken !== 'string' && typeof progressToken !== 'number') return call;
  let progress = 0;
  const timer = setInterval(() => {
    progress += EVERY_SECONDS;
    notify({
      method: 'notifications/progress',
      params: { progressToken, progress, message: `Running for ${progress} s` },
    });
  }, EVERY_SECONDS * 1000);
  return call.finally(() => clearInterval(timer));
}
