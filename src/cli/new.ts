import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { displayPath } from '../diagnostics/format.js';
import { plain } from '../diagnostics/terminal.js';
import { SetupError } from '../errors.js';
import { BUILT_IN_FOLDER } from '../manifest/discover.js';
import { toolNameOf } from '../manifest/manifest.js';
import { OWN_NAMESPACES } from '../manifest/relations/declaration.js';
import { MAX_TOOL_NAME } from '../manifest/rules/schemas.js';
import { isInstalled, schemaLink } from '../manifest/types.js';
import { checkFolders, type CheckedFolders } from '../manifest/validate.js';
import { writeFileAtomically } from '../state/atomic-write.js';
import { abilityFolders, optionalSettings } from './folders.js';
import { print, UsageError, type Flags } from './output.js';
import { refreshTypes } from './refresh-types.js';

interface NewFlags extends Flags {
  readonly sql?: boolean;
  readonly relation?: boolean;
}

/** What to write: each file's template by its extension, and the words for their blanks. */
interface Scaffold {
  readonly name: string;
  readonly templates: Readonly<Record<string, string>>;
  readonly blanks: Readonly<Record<string, string>>;
  readonly next: string;
  /** What has its name already. */
  holderIn(found: CheckedFolders): { name?: string; file: string } | undefined;
}

function abilityScaffold(slug: string, isSql: boolean): Scaffold {
  const [, name] = /^[a-z0-9-]+\/([a-z0-9-]+)$/.exec(slug) ?? [];
  if (name === undefined || slug.length > MAX_TOOL_NAME) {
    throw new UsageError(
      `A slug is namespace/name, in at most ${MAX_TOOL_NAME} lower-case letters, digits and dashes, such as acme/top-coupons.`,
    );
  }
  const words = name.replaceAll('-', ' ');
  const label = /^[a-z]+ /.test(words) ? words.charAt(0).toUpperCase() + words.slice(1) : JSON.stringify(words);
  return {
    name,
    templates: isSql ? { yaml: 'sql.yaml' } : { yaml: 'handler.yaml', ts: 'handler.ts.txt' },
    blanks: { SLUG: slug, NAME: name, LABEL: label, SCHEMA: `./${schemaLink('ability')}` },
    next: `try it with "flavor-mcp call ${slug} --demo"`,
    holderIn({ documents }) {
      const holder = documents.find((document) => toolNameOf(document.slug ?? '') === toolNameOf(slug));
      return holder && { name: holder.slug, file: holder.file };
    },
  };
}

function relationScaffold(relation: string): Scaffold {
  const [, namespace = '', name] = /^([a-z][a-z\d_-]{0,39})\.([a-z][a-z\d_]{0,59})$/.exec(relation) ?? [];
  if (name === undefined || OWN_NAMESPACES.includes(namespace))
    throw new UsageError(
      "A relation's name is namespace.name, in lower-case letters, digits and _, such as acme.workshops. The namespaces shop and site are ours.",
    );
  return {
    name,
    templates: { yaml: 'relation.yaml' },
    blanks: { NAME: relation, SCHEMA: `./${schemaLink('relation')}` },
    next: `try it with: flavor-mcp call site/explore '{"from":"${relation}"}' --demo`,
    holderIn: ({ declarations }) => declarations.find((one) => one.name === relation && !one.isExtension),
  };
}

export async function run(named: string, flags: NewFlags): Promise<number> {
  const scaffold = flags.relation ? relationScaffold(named) : abilityScaffold(named, flags.sql === true);
  const { name, templates, blanks } = scaffold;
  const folders = abilityFolders([], flags);
  const folder = folders.find((one) => !isInstalled(one)) ?? resolve('abilities.d');
  const holder = scaffold.holderIn(await checkFolders([...folders, BUILT_IN_FOLDER]));
  if (holder)
    throw new SetupError(`${holder.name} already exists, in ${displayPath(holder.file)}. Nothing was written.`);
  if (Object.keys(templates).some((extension) => existsSync(join(folder, `${name}.${extension}`))))
    throw new SetupError(`A file named ${name} already exists in ${displayPath(folder)}. Nothing was written.`);

  // Half of an ability would make the next run refuse its name.
  using rollback = new DisposableStack();
  const files = Object.entries(templates).map(([extension, template]) => {
    const file = join(folder, `${name}.${extension}`);
    const text = readFileSync(new URL(`../../assets/templates/${template}`, import.meta.url), 'utf8');
    writeFileAtomically(
      file,
      text.replaceAll(/__([A-Z]+)__/g, (_, blank: string) => blanks[blank] ?? ''),
    );
    return rollback.adopt(file, rmSync);
  });
  rollback.move();
  for (const file of files) print(`Wrote ${plain(displayPath(file))}`);
  const { documents, declared } = await checkFolders([folder], optionalSettings(flags, 'fields')?.fields, folders);
  await refreshTypes([folder], documents, declared);
  print(`\nNext: edit it, run "flavor-mcp validate", and ${scaffold.next}${flags.relation ? '' : '.'}`);
  return 0;
}
