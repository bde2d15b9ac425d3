import { isObject, tryParseJson } from '../diagnostics/json.js';
import { toolNameOf } from '../manifest/manifest.js';
import { explainForOperator } from '../pipeline/explain.js';
import type { Outcome } from '../pipeline/outcome.js';
import { describeFailure } from '../view/shops.js';
import { callerNamed, withShop } from './open-app.js';
import { note, printJson, UsageError, type Flags } from './output.js';

export async function run(
  slug: string,
  json: string | undefined,
  flags: Flags & { readonly user?: string },
): Promise<number> {
  const input = tryParseJson(json ?? '{}');
  if (!isObject(input))
    throw new UsageError(`The arguments must be one JSON object in single quotes, such as '{"per_page": 5}'.`);
  if (flags.user === undefined && !flags.demo && flags.dump === undefined)
    throw new UsageError('Name the WordPress user to call as, with --user LOGIN.');

  return withShop(flags, async (shop, usual) => {
    const caller = await callerNamed(shop, flags.user ?? usual);
    const outcome = await shop.pipeline.call({ caller, toolName: toolNameOf(slug), input, via: 'cli' });
    await printOutcome(outcome, flags);
    const explanation = explainForOperator(shop.catalog, caller.site, slug, outcome);
    if (explanation) note(explanation);
    return outcome.kind === 'result' ? 0 : 1;
  });
}

async function printOutcome(outcome: Outcome, { format }: Flags): Promise<void> {
  if (outcome.kind === 'unknown-tool') return;
  if (format !== 'table' && format !== 'csv')
    return printJson(outcome.kind === 'result' ? outcome.data : outcome.failure);
  if (outcome.kind === 'failure') return note(describeFailure(outcome.failure));
  (await import('./print-rows.js')).printRows(outcome.data, outcome.drawing.view, format);
}
