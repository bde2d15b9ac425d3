import { distance } from 'fastest-levenshtein';

export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface Diagnostic extends Position {
  readonly severity: 'error' | 'warning';
  readonly rule: string;
  readonly message: string;
  readonly fix: string;
}

export type Path = readonly (string | number)[];

/** A problem in parsed data, before it is placed in its file. */
export interface Problem {
  readonly rule: string;
  readonly path: Path;
  readonly message: string;
  readonly fix: string;
  /** Where in the text at `path` the problem starts. */
  readonly offset?: number;
}

export const isError = (diagnostic: Diagnostic): boolean => diagnostic.severity === 'error';

export function errorAt(position: Position, rule: string, message: string, fix: string): Diagnostic {
  return { ...position, severity: 'error', rule, message, fix };
}

export function nearest(name: string, known: readonly string[]): string | undefined {
  const typed = name.slice(0, 100).toLowerCase();
  const cost = (candidate: string): number => distance(typed, candidate.toLowerCase());
  return known.toSorted((a, b) => cost(a) - cost(b))[0];
}

/** The nearest, but only if it is near: a far one would send the reader the wrong way. */
export function near(name: string, known: readonly string[]): string | undefined {
  const [guess, typed] = [nearest(name, known), name.slice(0, 100).toLowerCase()];
  const letters = (text: string): string => text.split('').toSorted().join('');
  // Two letters that have changed places count as two edits, which a short name could not afford.
  const isNear = (other: string): boolean =>
    distance(typed, other) < Math.max(typed.length, other.length) / 2 ||
    (distance(typed, other) === 2 && letters(typed) === letters(other));
  if (guess !== undefined && isNear(guess.toLowerCase())) return guess;
  return typed.length > 2 ? known.find((other) => other.toLowerCase().includes(typed)) : undefined;
}

/** A sentence with a space before it, or nothing. */
export function didYouMean(name: string, known: readonly string[], prefix = ''): string {
  const guess = near(name, known);
  return guess === undefined ? '' : ` Did you mean "${prefix}${guess}"?`;
}
