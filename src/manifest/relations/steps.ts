// Declarations name each other in any order. Each part of one is a step, which is worked out once, when it is first needed.
import type { Path, Problem } from '../../diagnostics/diagnostic.js';
import { refuse, Refused, type Declaration } from './declaration.js';

/** A step needs something that has an error. That error is reported, and this is none of its own. */
export class Blocked extends Error {
  constructor(readonly by: string) {
    super(by);
  }
}

export interface Step {
  readonly declaration: Declaration;
  /** As a message names it, such as `acme.workshops.price`. */
  readonly name: string;
  readonly path: Path;
}

export interface Steps {
  /** One step at a time: await each before starting another. */
  run<T>(step: Step, work: () => T | Promise<T>): Promise<T>;
  /** The declarations that have an error, each with its own. */
  readonly refused: ReadonlyMap<Declaration, readonly Problem[]>;
  /** Those that need one of them, and what they need. */
  readonly blocked: ReadonlyMap<Declaration, string>;
}

export function createSteps(): Steps {
  const results = new Map<string, Promise<unknown>>();
  const trail: Step[] = [];
  const refused = new Map<Declaration, Problem[]>();
  const blocked = new Map<Declaration, string>();

  async function attempt<T>(step: Step, work: () => T | Promise<T>): Promise<T> {
    const { declaration } = step;
    trail.push(step);
    try {
      return await work();
    } catch (error) {
      if (error instanceof Refused) refused.set(declaration, [...(refused.get(declaration) ?? []), error.problem]);
      else if (error instanceof Blocked) blocked.set(declaration, error.by);
      else throw error;
      throw error instanceof Blocked ? error : new Blocked(declaration.name);
    } finally {
      trail.pop();
    }
  }

  const idOf = ({ name, declaration }: Step): string => `${declaration.isExtension} ${name}`;

  return {
    refused,
    blocked,
    async run<T>(step: Step, work: () => T | Promise<T>): Promise<T> {
      const start = trail.findIndex((one) => idOf(one) === idOf(step));
      if (start >= 0) {
        const names = [...trail.slice(start), step].map(({ name }) => name).join(', ');
        const path = trail.at(-1)?.path ?? [];
        refuse(
          path,
          'relation-circle',
          `These are made from each other in a circle: ${names}.`,
          'Make one of them from something else.',
        );
      }
      const result = results.get(idOf(step)) ?? attempt(step, work);
      results.set(idOf(step), result);
      return result as Promise<T>;
    },
  };
}

/** Waits for a step whose failure has been noted, so that the next can be tried. */
export const settled = <T>(result: Promise<T>): Promise<T | undefined> =>
  result.catch((error: unknown) => {
    if (error instanceof Blocked) return undefined;
    throw error;
  });
