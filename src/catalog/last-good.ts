import { isDeepStrictEqual } from 'node:util';
import { parseDocument } from 'yaml';
import { valueAt, type JsonObject } from '../diagnostics/json.js';
import type { Manifest } from '../manifest/manifest.js';
import type { Model } from '../model/model.js';
import { columnOf } from '../model/relation.js';
import { relationsIn } from '../query/analysis.js';

const MAX_SNIPPET = 2000;

/** The keys that guard an ability, read one by one from text that is not valid YAML as a whole. */
export function salvageGuards(text: string): JsonObject[] {
  return text.split(/^---.*$/m).map((document) => {
    const snippets =
      document.match(/^(slug|capability|(?:non_)?pii_fields|explore) *:.*(\n(\s*- .*|\s*#.*|\s*$))*/gm) ?? [];
    const entries = snippets.flatMap((snippet) => {
      const key = snippet.slice(0, snippet.search(/[ :]/));
      const parsed = parseDocument(snippet.slice(0, MAX_SNIPPET), { logLevel: 'silent' });
      // What cannot be read even alone was being edited, and counts as changed.
      const isReadable = parsed.errors.length === 0 && !/(?<!["'.\w!])\*/.test(snippet);
      return isReadable || key !== 'slug' ? [[key, isReadable ? valueAt(parsed.toJS(), [key]) : null]] : [];
    });
    return Object.fromEntries(entries) as JsonObject;
  });
}

/**
 * Whether a broken edit touches who may call or what is masked. Its author may have been tightening either, so the
 * old version must not go on serving. In a document that parsed, a key that is gone was changed too.
 */
export function changesGuards(old: Manifest, edit: JsonObject, isParsed: boolean): boolean {
  const sorted = (value: unknown): unknown => (Array.isArray(value) ? value.map(String).toSorted() : value);
  const edited: JsonObject = 'uses' in edit || old.explore ? { pii_fields: [], ...edit } : edit;
  return (['capability', 'pii_fields', 'non_pii_fields', 'explore'] as const).some(
    (key) => (isParsed || key in edit) && !isDeepStrictEqual(sorted(edited[key]), sorted(old[key])),
  );
}

/** What a statement took its relations' columns to be: it holds only while their types and classes stay. */
export function columnsReadBy({ query }: Manifest, model: Model): string {
  if (!query) return '';
  const { result, tables } = query.analysis;
  const starred = result.columns.flatMap(({ value }) => value.origins);
  const read = [...tables.values()].flatMap((table) => [...table.read].map((column) => ({ table, column })));
  const facts = [...starred, ...read].flatMap(({ table: { relation }, column }) => {
    const current = relation && model.relations.get(relation.name);
    const { type, class: kind, isLater } = (current && columnOf(current, column)) ?? {};
    return relation ? [[relation.name, column, type, kind, isLater]] : [];
  });
  return JSON.stringify([
    facts,
    relationsIn(query.analysis).map(({ relation }) => model.relations.has(relation?.name ?? '')),
  ]);
}
