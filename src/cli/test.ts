import { whyRequirementFails } from '../catalog/availability.js';
import { explain } from '../catalog/changes.js';
import { paint, plain, plainLines } from '../diagnostics/terminal.js';
import { SetupError } from '../errors.js';
import type { OpenShop } from '../hosting/shop.js';
import type { Manifest } from '../manifest/manifest.js';
import { explainForOperator } from '../pipeline/explain.js';
import { missingFolders } from './folders.js';
import { callerNamed, withShop } from './open-app.js';
import { note, print, printJson, type Flags } from './output.js';
import { differences, type Difference } from './subset.js';

const MAX_SHOWN = 300;

interface Result {
  readonly slug: string;
  readonly name: string;
  readonly passed: boolean;
  readonly error?: string;
  readonly warning?: string;
  readonly differences: readonly Difference[];
}

export function run(flags: Flags): Promise<number> {
  return withShop(flags, async (shop, usual) => {
    for (const message of missingFolders(shop.config)) note(message);
    const site = await shop.site();
    const skipped: { slug: string; name: string; reason: string }[] = [];
    const { abilities, failures } = shop.catalog.snapshot();
    const results = failures
      .filter(({ effect, relation }) => effect !== 'replaced' || relation === undefined)
      .map((failure): Result => ({
        slug: failure.slug ?? failure.relation ?? failure.file,
        name: 'loads',
        passed: false,
        error: explain(failure),
        differences: [],
      }));
    for (const { manifest, model } of abilities.values()) {
      const reason = whyRequirementFails(shop.config, site, manifest, model);
      for (const test of manifest.tests ?? []) {
        if (reason) skipped.push({ slug: manifest.slug, name: test.name, reason });
        else results.push(await runTest(shop, manifest, { user: usual, ...test }));
      }
    }
    const failed = results.filter(({ passed }) => !passed).length;
    const passed = results.length - failed;
    const lines = [
      ...results.map(describe),
      ...skipped.map(({ slug, name, reason }) => `${paint('yellow', 'skip')}  ${plain(`${slug}: ${name}. ${reason}`)}`),
      `\n${passed} passed, ${failed} failed${skipped.length > 0 ? `, ${skipped.length} skipped` : ''}`,
    ];
    if (flags.format === 'json')
      printJson({ passed, failed, skipped: skipped.length, tests: results, skipped_tests: skipped });
    else print(lines.join('\n'));
    if (results.length + skipped.length === 0) note('No test was found: no manifest has "tests".');
    else if (results.length === 0) note('No test was run: this site has none of what they require.');
    return failed > 0 ? 1 : 0;
  });
}

/** A test that expects a `code` is about a refusal, and is compared with that. */
async function runTest(
  shop: OpenShop,
  { slug, toolName }: Manifest,
  { name, user, input, expect = {} }: NonNullable<Manifest['tests']>[number],
): Promise<Result> {
  try {
    const caller = await callerNamed(shop, user);
    const outcome = await shop.pipeline.call({ caller, toolName, input, via: 'cli' });
    const actual =
      outcome.kind === 'result'
        ? outcome.data
        : outcome.kind === 'failure' && 'code' in expect
          ? outcome.failure
          : undefined;
    const found = actual ? differences(expect, actual) : [];
    const refusal =
      outcome.kind === 'failure' && !actual ? `${outcome.failure.code}: ${outcome.failure.message}` : undefined;
    const passed = Boolean(actual) && found.length === 0;
    return {
      slug,
      name,
      passed,
      warning: outcome.kind === 'result' ? outcome.warning : undefined,
      error:
        outcome.kind === 'result' || passed
          ? undefined
          : (explainForOperator(shop.catalog, caller.site, slug, outcome) ?? refusal),
      differences: found,
    };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return { slug, name, passed: false, error: error.message, differences: [] };
  }
}

function describe({ slug, name, passed, error, warning, differences: found }: Result): string {
  const show = (value: unknown): string => plain(JSON.stringify(value)?.slice(0, MAX_SHOWN) ?? '(absent)');
  return [
    `${passed ? paint('green', 'pass') : paint('red', 'FAIL')}  ${plain(slug)}: ${plain(name)}`,
    ...(error ? [plainLines(error).replaceAll(/^/gm, '      ')] : []),
    ...(warning ? [paint('yellow', `      Warning: ${warning}`)] : []),
    ...found.flatMap(({ path, expected, actual }) => [
      `      ${plain(path)}`,
      paint('green', `      - expected ${show(expected)}`),
      paint('red', `      + actual   ${show(actual)}`),
    ]),
  ].join('\n');
}
