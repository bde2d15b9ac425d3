// The subjects that were chosen go in. Out comes a file for each, or the reason why there is none.
import { codeOf } from '../errors.js';
import { shortNameOf } from '../model/model.js';
import { draftExtension, draftPostType, type Drafting } from './draft-meta.js';
import { draftTable } from './draft-table.js';
import { createNamer, fileOf, type Draft } from './draft.js';
import type { Subjects } from './subjects.js';
import type { Survey } from './survey.js';

export type Outcome = { readonly subject: string } & (
  { readonly file: string; readonly text: string; readonly drafts: readonly Draft[] } | { readonly reason: string }
);

export interface Destination {
  readonly namespace: string;
  /** Whether the folder has a file of this name, which is given without its extension. */
  has(file: string): boolean;
}

/** What a declaration can name. */
const POST_TYPE = /^[\w-]{1,20}$/;
const TABLE = /^[\w$-]{1,64}$/;

export async function* draftFiles(survey: Survey, chosen: Subjects, destination: Destination): AsyncGenerator<Outcome> {
  const { relations } = survey.scope.model;
  const { namespace } = destination;
  const ofNamespace = [...relations.keys()].filter((name) => name.startsWith(`${namespace}.`)).map(shortNameOf);
  const nameFor = createNamer('data', ofNamespace);
  const linkNamers = new Map<string, (text: string) => string>();
  const postTypes = new Map(survey.covered.postTypes);
  const drafting: Drafting = {
    ...survey,
    postTypes,
    relationFor: (text) => `${namespace}.${nameFor(text)}`,
    linkFor(relation, text) {
      const namer = linkNamers.get(relation) ?? createNamer('link', Object.keys(relations.get(relation)?.links ?? {}));
      linkNamers.set(relation, namer);
      return namer(text);
    },
  };

  // Every post type is named before any is drafted, since they link to each other.
  const plans = [
    ...chosen.postTypes.map(({ name }) => {
      const file = nameFor(name);
      if (POST_TYPE.test(name) && !destination.has(file)) postTypes.set(name, `${namespace}.${file}`);
      return {
        name,
        file,
        isValid: POST_TYPE.test(name),
        draft: () => draftPostType(drafting, name, `${namespace}.${file}`),
      };
    }),
    ...chosen.extensions.map((extension) => {
      const name = shortNameOf(extension.relation);
      const stem = destination.has(`${name}_meta`) ? `${name}_meta_${extension.fields[0]?.key}` : `${name}_meta`;
      return { name, file: nameFor(stem), isValid: true, draft: () => draftExtension(drafting, extension) };
    }),
    ...chosen.tables.map(({ name }) => {
      const file = nameFor(name);
      return { name, file, isValid: TABLE.test(name), draft: () => draftTable(survey, name, `${namespace}.${file}`) };
    }),
  ];

  async function outcomeOf({ name: subject, file, isValid, draft }: (typeof plans)[number]): Promise<Outcome> {
    if (!isValid)
      return { subject, reason: 'A declaration cannot name it: only letters, digits, _ and - can be in the name.' };
    if (destination.has(file)) return { subject, reason: `A file named ${file} exists already, and is kept.` };
    const drafts = [(await draft()) ?? []].flat();
    if (drafts.length === 0) return { subject, reason: 'Each of its columns may hold a secret, or cannot be read.' };
    return { subject, file: `${file}.yaml`, text: fileOf(drafts), drafts };
  }

  for (const plan of plans)
    yield await outcomeOf(plan).catch((error: unknown) => {
      // A crashed table, or one that the account may not read. The server's message can quote data.
      if (!codeOf(error)?.startsWith('ER_') || postTypes.has(plan.name)) throw error;
      return { subject: plan.name, reason: `The database refuses to read it (${codeOf(error)}).` };
    });
}
