// Relations without their declared links go in, and come out with them.
import { didYouMean, nearest } from '../../diagnostics/diagnostic.js';
import { baseOf } from '../../model/column.js';
import { fullNameOf, type Model } from '../../model/model.js';
import { columnOf, type Link, type Relation } from '../../model/relation.js';
import { whyUnmet } from '../requires.js';
import { refuse, type Declaration } from './declaration.js';
import { Blocked, settled, type Steps } from './steps.js';

type Relations = ReadonlyMap<string, Relation>;

export interface Linked {
  readonly relations: Relations;
  /** Each link of ours whose name a declaration has taken, as `relation.link`, with that declaration. */
  readonly replaced: readonly (readonly [string, Declaration])[];
}

function checkPlain(relation: Relation, name: string, path: readonly string[], broken: Model['broken']): void {
  const column = columnOf(relation, name);
  if (!column && broken.has(`${relation.name} ${name}`)) throw new Blocked(relation.name);
  if (!column) {
    const known = Object.keys(relation.columns);
    const fix = `${didYouMean(name, known)} Its columns are: ${known.join(', ')}.`.trim();
    refuse(path, 'unknown-column', `${relation.name} has no column ${name}.`, fix);
  }
  if (column.class)
    refuse(
      path,
      'invalid-link',
      `${name} is not a plain column, so rows cannot be told apart or linked by it.`,
      baseOf(column.type) === 'text'
        ? 'Give it "type: integer" if it is an id, or else "personal: false".'
        : 'Use a plain one.',
    );
}

/** The link, and the one back if it has a name. Each comes with the relation that has it, and where it is written. */
function linksFor(
  declaration: Declaration,
  name: string,
  relations: Relations,
  model: () => Model,
  broken: Model['broken'],
) {
  const { to: named = '', by = '', back } = declaration.keys.links?.[name] ?? {};
  const [path, to] = [['links', name], fullNameOf(named)];
  const [own, target] = [relations.get(declaration.name) as Relation, relations.get(to)];
  if (!target && broken.has(to)) throw new Blocked(to);
  if (!target)
    refuse(
      [...path, 'to'],
      'unknown-relation',
      `There is no relation ${to}.`,
      `Did you mean ${nearest(named, [...relations.keys()])}?`,
    );
  checkPlain(own, by, [...path, 'by'], broken);
  if (target.key === undefined)
    refuse(
      [...path, 'to'],
      'invalid-link',
      `${to} has no key, so it cannot be linked to.`,
      'Give it a plain column "id", or a "key".',
    );
  const isMany = columnOf(own, by)?.type === 'list';
  if (isMany && back !== undefined)
    refuse([...path, 'back'], 'invalid-link', 'A link by a list has no way back.', 'Remove "back".');
  const whyOff: Link['whyOff'] = (site) => whyUnmet(declaration.keys.requires, site, model());
  return [
    { owner: own.name, name, path, link: { to, by, isMany, whyOff } },
    ...(back === undefined
      ? []
      : [
          {
            owner: to,
            name: back,
            path: [...path, 'back'],
            link: { to: own.name, by: target.key, on: [by], isMany: true, whyOff },
          },
        ]),
  ];
}

export async function withLinks(
  relations: Relations,
  declarations: readonly Declaration[],
  { steps, model, broken }: { steps: Steps; model: () => Model; broken: Model['broken'] },
): Promise<Linked> {
  const added = new Map<string, Record<string, Link>>();
  const replaced: [string, Declaration][] = [];
  for (const [index, declaration] of declarations.entries()) {
    const { key, links = {} } = declaration.keys;
    const step = (path: string[], work: () => void): Promise<unknown> =>
      settled(steps.run({ declaration, name: `${path.join('.')} in ${index}`, path }, work));
    if (key !== undefined)
      await step(['key'], () => checkPlain(relations.get(declaration.name) as Relation, key, ['key'], broken));
    for (const linkName of Object.keys(links))
      await step(['links', linkName], () => {
        for (const { owner, name, path, link } of linksFor(declaration, linkName, relations, model, broken)) {
          if (Object.hasOwn(added.get(owner) ?? {}, name))
            refuse(path, 'duplicate-name', `${owner} has a link ${name} already.`, 'Give one of them another name.');
          if (Object.hasOwn(relations.get(owner)?.links ?? {}, name)) replaced.push([`${owner}.${name}`, declaration]);
          added.set(owner, { ...added.get(owner), [name]: link });
        }
      });
  }

  const parents = new Map(declarations.flatMap(({ name, keys: { from } }) => (from ? [[name, fullNameOf(from)]] : [])));
  const linksOf = (name: string | undefined): Relation['links'] =>
    name === undefined ? {} : { ...linksOf(parents.get(name)), ...relations.get(name)?.links, ...added.get(name) };
  return {
    relations: new Map([...relations].map(([name, one]) => [name, { ...one, links: linksOf(name) }])),
    replaced,
  };
}
