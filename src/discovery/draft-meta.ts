// A post type, or the fields that one of our relations lacks, goes in. Out come its draft, and one for each of its repeaters.
import type { LinkKeys } from '../manifest/relations/relation.gen.js';
import { shortNameOf } from '../model/model.js';
import { detectPiiKinds } from '../model/privacy/content.js';
import { POST_COLUMNS } from '../model/sources/post-type.js';
import { literally } from '../model/values.js';
import { classifyKey } from '../model/privacy/classifier.js';
import { sql } from '../wordpress/sql.js';
import { namesFor, type Draft, type DraftColumn } from './draft.js';
import type { Keys, Target } from './field.js';
import { isSecretField, judge } from './judge.js';
import { newestOf, postsOf, readMeta, withSamples, type Meta, type Owner } from './owners.js';
import { repeaterOf, valueInRow } from './repeater.js';
import { MAX_CHARACTERS, SAMPLE_ROWS, sampleOf } from './sample.js';
import type { Extension } from './subjects.js';
import type { Survey } from './survey.js';

export interface Drafting extends Survey {
  /** A new relation's full name. */
  relationFor(this: void, text: string): string;
  /** A name that no link of that relation has. */
  linkFor(this: void, relation: string, text: string): string;
  /** The relation of each post type, those that are being written too. */
  readonly postTypes: ReadonlyMap<string, string>;
}

/** The rows that some fields belong to. */
interface Holder {
  readonly relation: string;
  /** The repeaters that they are in, from the outermost. */
  readonly trail: readonly string[];
  readonly takenColumns: readonly string[];
}

const MAX_COLUMNS = 300;
const MAX_NESTING = 4;

function relationOf({ postTypes }: Drafting, target: Target): string | undefined {
  if ('relation' in target) return target.relation;
  const relations = [...new Set(target.postTypes.map((type) => postTypes.get(type)))];
  return relations.length === 1 ? relations[0] : undefined;
}

/** `start` has the holder's own columns and links. Its repeaters follow it. */
async function withFields(drafting: Drafting, meta: Meta, start: Draft, holder: Holder): Promise<Draft[]> {
  const { scope, linkFor } = drafting;
  const { owner, keys: inUse } = meta;
  const { relation, trail } = holder;
  const fields = meta.fields.filter((field) => !isSecretField(field)).slice(0, MAX_COLUMNS);
  const names = namesFor(
    fields.map(({ key }) => key),
    [...holder.takenColumns, ...start.columns.map(({ name }) => name)],
  );
  for (const name of Object.keys(start.links)) linkFor(relation, name);
  const columns: DraftColumn[] = [];
  const links: Record<string, LinkKeys> = {};
  const repeaters: Draft[] = [];

  const stored = fields.map((field) => {
    const pattern = new RegExp(`^${[...trail, field.key].map(literally).join(String.raw`_\d+_`)}$`, 'i');
    return { field, keys: inUse.filter(({ name }) => pattern.test(name)) };
  });
  for await (const [{ field, keys }, sample] of withSamples(scope, owner, stored)) {
    const { key, target, inner = [] } = field;
    const name = names.get(key) as string;
    const isKnownPersonal =
      classifyKey(owner.isOfPeople ? 'usermeta' : '', [...trail, key].join('_0_'), scope.fields).dataClass === 'pii';
    const verdict = judge(field, sample, { isKnownPersonal, isOfPeople: owner.isOfPeople });
    const source: Keys = trail.length === 0 ? { meta: key } : { sql: valueInRow(owner, key) };
    const description = [
      verdict.keys.description,
      field.inner && field.type === 'integer' && 'The number of its rows.',
      keys.some(({ owners, values }) => values > owners) && 'A row can have several, and this is the first.',
    ].filter(Boolean);
    columns.push({
      ...verdict,
      name,
      keys: { ...source, ...verdict.keys, description: description.join(' ') || undefined },
    });

    const to = verdict.canLink && target && relationOf(drafting, target);
    if (to) {
      const back = field.type === 'list' ? undefined : linkFor(to, `${shortNameOf(relation)}_by_${name}`);
      links[linkFor(relation, name)] = { to, by: name, back };
    }
    // The rows are made from this value, so it must be one that every caller's statement can read.
    if (inner.length === 0 || isKnownPersonal || verdict.keys.cost || trail.length >= MAX_NESTING) continue;
    const rows = { relation: drafting.relationFor(`${shortNameOf(relation)}_${name}`), trail: [...trail, key] };
    const own = repeaterOf(owner, field, {
      relation: rows.relation,
      parent: relation,
      back: linkFor(relation, name),
      isNested: trail.length > 0,
      hasLayouts: verdict.keys.type === 'list' && verdict.keys.personal === false,
    });
    repeaters.push(...(await withFields(drafting, { ...meta, fields: inner }, own, { ...rows, takenColumns: [] })));
  }
  const notes =
    meta.fields.length > MAX_COLUMNS ? [`It has more than ${MAX_COLUMNS} fields, and the rest are left out.`] : [];
  return [
    { ...start, columns: [...start.columns, ...columns], links: { ...start.links, ...links }, notes },
    ...repeaters,
  ];
}

/** The title can be a person's name or a licence key, and the text a plugin's settings. */
async function writtenColumns({ scope, definitions }: Drafting, owner: Owner): Promise<DraftColumn[]> {
  const rows = await scope.rows<{ title: string; text: string }>(sql`
    SELECT LEFT(post_title, ${MAX_CHARACTERS}) AS title, LEFT(post_content, ${MAX_CHARACTERS}) AS text
    FROM ${newestOf(owner)} JOIN ${scope.table('posts')} p ON p.ID = newest.id ORDER BY p.ID DESC LIMIT ${SAMPLE_ROWS}`);
  return (['title', 'text'] as const).flatMap((name) => {
    const sample = sampleOf(rows.map((row) => row[name]));
    const { question } = judge({ key: name, type: 'text' }, sample, { isKnownPersonal: false });
    const looksSafe =
      owner.postTypes.every((type) => definitions.isPublic(type)) && detectPiiKinds(sample.values).length === 0;
    return name === 'text' && sample.rows === 0 ? [] : { name, keys: { personal: true }, question, looksSafe };
  });
}

export async function draftPostType(drafting: Drafting, postType: string, relation: string): Promise<Draft[]> {
  const owner = postsOf(drafting.scope, postType);
  const start = {
    head: { relation, description: `One row for each post of the type ${postType}, drafts too.`, post_type: postType },
    columns: await writtenColumns(drafting, owner),
    links: { author: { to: 'site.users', by: 'author_id' } },
  };
  const holder = { relation, trail: [], takenColumns: Object.keys(POST_COLUMNS) };
  return withFields(drafting, await readMeta(drafting, owner), start, holder);
}

export function draftExtension(drafting: Drafting, extension: Extension): Promise<Draft[]> {
  const { relation } = extension;
  const { columns = {} } = drafting.scope.model.relations.get(relation) ?? {};
  const holder = { relation, trail: [], takenColumns: Object.keys(columns) };
  return withFields(drafting, extension, { head: { extend: relation }, columns: [], links: {} }, holder);
}
