// A model and some declarations go in. Out comes a model with those of them that have no error, and the errors of the rest.
import { errorAt, type Diagnostic, type Problem } from '../../diagnostics/diagnostic.js';
import { formatPosition } from '../../diagnostics/format.js';
import { fullNameOf, type Model } from '../../model/model.js';
import { columnOf, type Relation } from '../../model/relation.js';
import { needsBroken } from '../rules/relations.js';
import { namesAddedBy, refuse, type Declaration } from './declaration.js';
import { withLinks } from './links.js';
import { createResolver } from './resolve.js';
import { createSteps, settled } from './steps.js';

export interface Notice {
  readonly relation: string;
  readonly file: string;
  readonly text: string;
}

export interface Declared {
  readonly model: Model;
  /** Those that are in the model. */
  readonly accepted: readonly Declaration[];
  /** Those that have errors of their own. */
  readonly errors: ReadonlyMap<Declaration, readonly Diagnostic[]>;
  /** Those that need one of them, with its name. */
  readonly blocked: ReadonlyMap<Declaration, string>;
  /** Where a name of the user's has taken the place of ours. */
  readonly notices: readonly Notice[];
}

const placeOf = ({ document, isExtension }: Declaration, ...path: string[]): string =>
  formatPosition(document.locate(path.length > 0 ? path : [isExtension ? 'extend' : 'relation']));

const fieldsOf = ({ fields }: Model, relation: string): string[] =>
  Object.entries(fields).flatMap(([name, own]) => (fullNameOf(name) === relation ? Object.keys(own) : []));

/** Whether no column of the user's can take this one's place, since statements or links rely on it. */
function isFixed(base: Model, relation: Relation, name: string): boolean {
  const column = columnOf(relation, name);
  const isReleased = relation.hasFixedStar === true && !column?.isLater;
  return column !== undefined && (isReleased || name === relation.key || fieldsOf(base, relation.name).includes(name));
}

/** Ours must not stand in for a relation or a column of the user's that is broken, since it may mask less. */
function without(base: Model, lost: readonly string[]): Model {
  if (lost.length === 0) return base;
  const kept = [...base.relations.values()]
    .filter(({ name }) => !lost.includes(name))
    .map((relation): [string, Relation] => {
      const stays = ([name]: [string, unknown]): boolean =>
        !lost.includes(`${relation.name} ${name}`) || isFixed(base, relation, name);
      return [
        relation.name,
        { ...relation, columns: Object.fromEntries(Object.entries(relation.columns).filter(stays)) },
      ];
    });
  return { ...base, relations: new Map(kept), broken: new Set([...base.broken, ...lost]) };
}

/** The first to use a name keeps it. */
function clashesOf(declaration: Declaration, all: readonly Declaration[], base: Model): Problem[] {
  const { name, isExtension, keys } = declaration;
  const namesakes = all.filter((other) => other.name === name && other !== declaration);
  const earlier = namesakes.filter((other) => all.indexOf(other) < all.indexOf(declaration));
  const clash = (path: string[], message: string): Problem[] => [
    { rule: 'duplicate-name', path, message, fix: 'Give one of them another name.' },
  ];
  if (!isExtension) {
    const owner = earlier.find((other) => !other.isExtension);
    return owner ? clash(['relation'], `The name ${name} is already taken by ${placeOf(owner)}.`) : [];
  }
  const ours = namesakes.some((other) => !other.isExtension) ? undefined : base.relations.get(name);
  return Object.keys(keys.columns ?? {}).flatMap((column) => {
    const path = ['columns', column];
    const owner = namesakes.find(
      (other) => (earlier.includes(other) || !other.isExtension) && Object.hasOwn(other.keys.columns ?? {}, column),
    );
    if (owner) return clash(path, `${name} already has a column ${column}, from ${placeOf(owner, ...path)}.`);
    return ours && isFixed(base, ours, column) ? clash(path, `${name} already has a column ${column}.`) : [];
  });
}

function noticesOf(declaration: Declaration, all: readonly Declaration[], base: Model): string[] {
  const { name, isExtension, keys } = declaration;
  const ours = base.relations.get(name);
  if (!ours) return [];
  if (!isExtension) return [`The relation ${name} of ${placeOf(declaration)} takes the place of ours.`];
  if (all.some((other) => other.name === name && !other.isExtension)) return [];
  return Object.keys(keys.columns ?? {})
    .filter((column) => columnOf(ours, column))
    .map(
      (column) =>
        `The column ${column} of ${placeOf(declaration, 'columns', column)} takes the place of ours in ${name}.`,
    );
}

/** One try. The model is of use only if no step has failed. */
async function attempt(base: Model, declarations: readonly Declaration[]) {
  const steps = createSteps();
  let final = base;
  const model = (): Model => final;
  const resolver = createResolver(base, declarations, steps, model);
  const hasFailed = (): boolean => steps.refused.size + steps.blocked.size > 0;
  for (const [index, declaration] of declarations.entries()) {
    for (const part of resolver.partsOf(declaration)) await settled(part());
    const path = ['requires', 'relations'];
    await settled(
      steps.run({ declaration, name: `requires in ${index}`, path }, async () => {
        const needed = declaration.keys.requires?.relations?.map(fullNameOf) ?? [];
        for (const name of needed) await resolver.need(name, path, () => false);
        if (needed.some((name) => declarations.some((other) => other.name === name && !other.isExtension)))
          refuse(
            path,
            'invalid-value',
            'A relation can require only those of ours.',
            'Read the other one with "from" or in "sql".',
          );
      }),
    );
  }

  const relations = new Map(base.relations);
  for (const name of hasFailed() ? [] : new Set(declarations.map((one) => one.name))) {
    const relation = await settled(resolver.relation(name));
    if (relation) relations.set(name, relation);
  }
  if (hasFailed()) return { steps, model: final, replaced: [] };
  const linked = await withLinks(relations, declarations, { steps, model, broken: base.broken });
  final = {
    ...base,
    relations: linked.relations,
    tables: (table) => [...base.tables(table), ...resolver.tables(table)],
  };
  return { steps, model: final, replaced: linked.replaced };
}

/** `unreadable` are the names that files which are not valid YAML seem to declare. */
export async function declare(
  base: Model,
  all: readonly Declaration[],
  unreadable: readonly string[] = [],
): Promise<Declared> {
  const sound = all.filter(({ problems }) => problems.length === 0);
  const problems = new Map<Declaration, readonly Problem[]>(
    all
      .map((one) => [one, one.problems.length > 0 ? one.problems : clashesOf(one, sound, base)] as const)
      .filter(([, own]) => own.length > 0),
  );
  const blocked = new Map<Declaration, string>();

  // What stands on a part of a declaration must go with it, so each failure starts the work again without those.
  for (;;) {
    const accepted = all.filter((one) => !problems.has(one) && !blocked.has(one));
    const held = new Set(accepted.flatMap(namesAddedBy));
    const lost = [...unreadable, ...all.flatMap(namesAddedBy)].filter((name) => name !== '' && !held.has(name));
    const { steps, model, replaced } = await attempt(without(base, lost), accepted);
    for (const [declaration, own] of steps.refused) problems.set(declaration, own);
    for (const [declaration, by] of steps.blocked) if (!problems.has(declaration)) blocked.set(declaration, by);
    if (steps.refused.size + steps.blocked.size > 0) continue;

    const errorsOf = ({ document }: Declaration, own: readonly Problem[]): Diagnostic[] =>
      [
        document.findSlip() ?? [],
        own.map(({ path, offset, rule, message, fix }) => errorAt(document.locate(path, offset), rule, message, fix)),
      ].flat();
    return {
      model,
      accepted,
      blocked,
      errors: new Map([...problems].map(([declaration, own]) => [declaration, errorsOf(declaration, own)])),
      notices: [
        ...accepted.flatMap((one) => noticesOf(one, accepted, base).map((text) => [text, one] as const)),
        ...replaced.map(([link, by]) => [`The link ${link} of ${placeOf(by)} takes the place of ours.`, by] as const),
      ].map(([text, { name, file }]) => ({ relation: name, file, text })),
    };
  }
}

export function blockedError({ document }: Declaration, by: string): Diagnostic {
  const { rule, message, fix } = needsBroken(by);
  return errorAt(document.locate([]), rule, message, fix);
}

export const blockedErrors = ({ blocked }: Declared): Diagnostic[] =>
  [...blocked].map((entry) => blockedError(...entry));
