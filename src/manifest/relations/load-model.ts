// Parsed files and the config's `fields` go in, and the model comes out: ours first, then the fields, then the user's declarations.
import { sep } from 'node:path';
import { withFields } from '../../model/fields.js';
import { EMPTY_MODEL, fullNameOf, type Model } from '../../model/model.js';
import { columnOf } from '../../model/relation.js';
import type { Fields } from '../../model/scope.js';
import { SITE_RELATIONS } from '../../model/sources/site.js';
import { SHOP_RELATIONS } from '../../woocommerce/relations.js';
import { BUILT_IN_FOLDER, findManifests } from '../discover.js';
import { documentsOf, readSourceFile, type SourceFile } from '../source-file.js';
import { declarationOf, type Declaration } from './declaration.js';
import { declare, type Declared, type Notice } from './declare.js';

const SHIPPED_FOLDER = `${BUILT_IN_FOLDER}${sep}relations`;

const IN_TYPESCRIPT: Model = {
  ...EMPTY_MODEL,
  relations: new Map([...SHOP_RELATIONS, ...SITE_RELATIONS].map((relation) => [relation.name, relation])),
};

export const isShipped = ({ file }: Pick<SourceFile, 'file'>): boolean => file.startsWith(SHIPPED_FOLDER + sep);

const declarationsOf = (files: readonly SourceFile[]): Declaration[] =>
  files.flatMap((file) =>
    documentsOf(file, 'relation').map((document) => declarationOf(file, document, isShipped(file))),
  );

export const declarationsIn = (files: readonly SourceFile[]): Declaration[] =>
  declarationsOf(files.filter((file) => !isShipped(file)));

let shipped: Promise<Declared> | undefined;

/** The relations that come with the installation. They are read once. */
export const shippedModel = (): Promise<Declared> =>
  (shipped ??= declare(
    IN_TYPESCRIPT,
    declarationsOf(
      findManifests([SHIPPED_FOLDER]).map(({ file }) => readSourceFile({ file, folder: BUILT_IN_FOLDER }, true)),
    ),
  ));

/** The relations that files which are not valid YAML seem to declare. */
export const unreadableIn = (files: readonly SourceFile[]): string[] =>
  files
    .filter(({ diagnostics }) => diagnostics.length > 0)
    .flatMap(({ text }) =>
      Array.from(text.matchAll(/^relation *: *["']?(?!shop\.|site\.)([\w-]+\.\w+)/gm), ([, name = '']) => name),
    );

/** For each field that has the name of one of our columns. */
export const fieldNotices = ({ relations }: Model, fields: Fields = {}, file = 'the config'): Notice[] =>
  Object.entries(fields).flatMap(([name, own]) => {
    const relation = relations.get(fullNameOf(name));
    return Object.keys(own)
      .filter((field) => relation && columnOf(relation, field)?.isLater)
      .map((field) => ({
        relation: fullNameOf(name),
        file,
        text: `The field ${field} takes the place of the column of that name in ${fullNameOf(name)}.`,
      }));
  });

export async function loadModel(
  declarations: readonly Declaration[],
  fields: Fields = {},
  unreadable: readonly string[] = [],
): Promise<Declared> {
  const { model } = await shippedModel();
  const declared = await declare(withFields(model, fields), declarations, unreadable);
  return { ...declared, notices: [...fieldNotices(model, fields), ...declared.notices] };
}
