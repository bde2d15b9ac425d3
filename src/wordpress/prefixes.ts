/** The base prefix of each WordPress among these tables. The other sites of a network have no users of their own. */
export function prefixesAmong(tables: readonly string[]): string[] {
  const all = new Set(tables);
  return tables
    .flatMap((name) => /^(\w*)options$/.exec(name)?.[1] ?? [])
    .filter((prefix) => ['users', 'usermeta', 'posts'].every((name) => all.has(prefix + name)));
}
