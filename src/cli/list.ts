import { reportAbilities, reportPrompts, type AbilityStatus, type PromptStatus } from '../catalog/report.js';
import { paint, plain, plainLines } from '../diagnostics/terminal.js';
import { messageOf, UnavailableError } from '../errors.js';
import type { OpenShop } from '../hosting/shop.js';
import { whyNotInHub } from '../hub/hub-tool.js';
import { onlyShopOf, withApp } from './open-app.js';
import { print, printJson, type Flags } from './output.js';

const NO_SIGN_IN = 'The shop has no "sign_in".';

/** `not_in_hub` is there only under `shops`. */
type Listed = AbilityStatus & { readonly not_in_hub?: string | null };

interface Listing {
  readonly abilities: readonly Listed[];
  readonly prompts: readonly PromptStatus[];
}

export function run(flags: Flags): Promise<number> {
  return withApp(flags, async (app) => {
    if (app.config().hasShops && flags.shop === undefined) return listAll(app.shops(), flags);
    const { abilities, prompts } = await listingOf(onlyShopOf(app));
    if (flags.format === 'json') printJson({ abilities: abilities.map(forJson), prompts });
    else printListing({ abilities, prompts });
    return 0;
  });
}

async function listAll(shops: readonly OpenShop[], { format }: Flags): Promise<number> {
  const lists = await Promise.all(
    shops.map(async (one): Promise<Partial<Listing> & { shop?: string; error?: string }> => {
      const shop = one.config.name;
      try {
        return { shop, ...(await listingOf(one)) };
      } catch (error) {
        if (!(error instanceof UnavailableError)) throw error;
        return { shop, error: messageOf(error) };
      }
    }),
  );
  if (format === 'json') {
    printJson({ shops: lists.map((list) => ({ ...list, abilities: list.abilities?.map(forJson) })) });
  } else {
    for (const [index, { shop = '', abilities, prompts = [], error = '' }] of lists.entries()) {
      print(`${index > 0 ? '\n' : ''}${paint('bold', shop)}`);
      if (abilities) printListing({ abilities, prompts });
      else print(paint('red', plainLines(error)));
    }
  }
  return lists.every(({ abilities }) => abilities) ? 0 : 1;
}

async function listingOf({ config, catalog, site: currentSite }: OpenShop): Promise<Listing> {
  await catalog.reload();
  const site = await currentSite();
  const withHub = (status: AbilityStatus): Listed => ({
    ...status,
    not_in_hub: config.signIn ? ((status.tool && whyNotInHub(status.tool)) ?? null) : NO_SIGN_IN,
  });
  const abilities = reportAbilities(catalog, site);
  return {
    abilities: config.name === undefined ? abilities : abilities.map(withHub),
    prompts: reportPrompts(config, catalog, site),
  };
}

const forJson = ({ tool, ...status }: Listed): object => ({ ...status, tool: tool?.name, label: tool?.title });

function printListing({ abilities, prompts }: Listing): void {
  const width = Math.max(...[...abilities, ...prompts].map(({ slug, file }) => (slug ?? file).length));
  const printLine = (isOn: boolean, name: string, text: string): void =>
    print(`${isOn ? paint('green', 'on ') : paint('red', 'off')}  ${plain(name.padEnd(width))}  ${plain(text)}`);
  for (const { slug, file, available, reason, problem, tool, not_in_hub: why } of abilities) {
    const aside = why && why !== NO_SIGN_IN ? ` (Not in the hub. ${why})` : '';
    printLine(available, slug ?? file, (reason ?? tool?.title ?? '') + aside);
    if (problem) print(paint('dim', plainLines(problem).replaceAll(/^/gm, '       ')));
  }
  if (abilities.length === 0) print('There are no abilities. Write one with "flavor-mcp new acme/example".');
  else if (abilities[0]?.not_in_hub === NO_SIGN_IN) print(`Not in the hub. ${NO_SIGN_IN}`);
  if (prompts.length > 0) print('\nPrompts:');
  for (const { slug, available, reason, label } of prompts) printLine(available, slug, reason ?? label);
}
