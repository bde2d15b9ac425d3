// A file of an abilities folder, parsed but not yet checked, and the kind of each of its documents.
import { isObject } from '../diagnostics/json.js';
import { readYamlFile, type YamlDocument, type YamlFile } from '../diagnostics/yaml-file.js';
import { readBuiltIn } from './built-ins.js';
import { BUILT_IN_FOLDER } from './discover.js';
import type { ManifestLocation } from './manifest.js';

export interface SourceFile extends ManifestLocation, YamlFile {}

/** The keys that tell each kind. The first kind that has one is the document's, and one with none is a manifest. */
const KINDS = {
  manifest: ['slug'],
  relation: ['relation', 'extend', 'columns', 'post_type', 'table'],
  prompt: ['prompt', 'text', 'needs'],
};

export type Kind = keyof typeof KINDS;

const kindOf = ({ data }: YamlDocument): Kind =>
  (Object.entries(KINDS).find(([, keys]) => isObject(data) && keys.some((key) => key in data))?.[0] as
    Kind | undefined) ?? 'manifest';

export const documentsOf = ({ documents }: YamlFile, kind: Kind): YamlDocument[] =>
  documents.filter((document) => kindOf(document) === kind);

/** The server `trustsBuiltIns`, which the build has parsed. */
export const readSourceFile = ({ file, folder }: ManifestLocation, trustsBuiltIns = false): SourceFile => ({
  file,
  folder,
  ...(trustsBuiltIns && folder === BUILT_IN_FOLDER ? readBuiltIn : readYamlFile)(file),
});
