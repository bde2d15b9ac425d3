/** `*` matches any run of characters, `/` included. */
export function matchesSlug(pattern: string, slug: string): boolean {
  const literals = pattern.split(/\*+/).map((part) => part.replaceAll(/[^\w]/g, '\\$&'));
  return new RegExp(`^${literals.join('.*')}$`).test(slug);
}

/** The longest pattern that matches is the most specific. */
export function capabilityFor(overrides: Readonly<Record<string, string>>, slug: string): string | undefined {
  const matching = Object.entries(overrides).filter(([pattern]) => matchesSlug(pattern, slug));
  const weight = (pattern: string): number => (pattern === slug ? Infinity : pattern.length);
  return matching.toSorted(([a], [b]) => weight(b) - weight(a))[0]?.[1];
}

/** Why `abilities.allow` leaves a slug out. A pattern that starts with `!` wins, wherever it stands. */
export function whyNotAllowed(patterns: readonly string[], slug: string): string | undefined {
  const exclusion = patterns.find((pattern) => pattern.startsWith('!') && matchesSlug(pattern.slice(1), slug));
  if (exclusion) return `The pattern "${exclusion}" in abilities.allow excludes it.`;
  if (patterns.some((pattern) => matchesSlug(pattern, slug))) return undefined;
  const onlyExcludes = patterns.length > 0 && patterns.every((pattern) => pattern.startsWith('!'));
  return `Its slug matches no pattern in abilities.allow${onlyExcludes ? ', which only excludes: add "*"' : ''}.`;
}
