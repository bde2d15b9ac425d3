// Parsing the built-ins' YAML would take a fifth of every start, so the build does it.
import { readFileSync, writeFileSync } from 'node:fs';
import { readYamlFile, type YamlDocument, type YamlFile } from '../diagnostics/yaml-file.js';
import { BUILT_IN_FOLDER, findManifests, textOf } from './discover.js';

const PARSED = new URL('../../dist/built-ins.json', import.meta.url);

/** Each file's whole text, with its documents as JSON. */
type Parsed = [text: string, json: string][];

let parsed: ReadonlyMap<string, string> | undefined;

export function writeParsedBuiltIns(): void {
  const entries: Parsed = findManifests([BUILT_IN_FOLDER])
    .map(({ file }) => readYamlFile(file))
    .filter(({ diagnostics }) => diagnostics.length === 0)
    .map(({ text, documents }) => [text, JSON.stringify(documents.map(({ data }) => data))]);
  writeFileSync(PARSED, JSON.stringify(entries));
}

/** A file of the built-ins' folder. In a clone it may have changed since the build, and is then parsed like any other. */
export function readBuiltIn(file: string): YamlFile {
  parsed ??= new Map(JSON.parse(readFileSync(PARSED, 'utf8')) as Parsed);
  const text = textOf(file) ?? '';
  const json = parsed.get(text);
  if (json === undefined) return readYamlFile(file);
  const documents = (JSON.parse(json) as unknown[]).map((data, index): YamlDocument => {
    const inFull = (): YamlDocument | undefined => readYamlFile(file).documents[index];
    return {
      data,
      locate: (path, offset) => inFull()?.locate(path, offset) ?? { file, line: 1, column: 1 },
      findSlip: () => inFull()?.findSlip(),
    };
  });
  return { text, documents, diagnostics: [] };
}
