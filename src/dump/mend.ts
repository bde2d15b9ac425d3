// A definition from another server goes in, and one that our MariaDB takes comes out. Only storage and order change.

const STRING = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/s.source;
const QUOTED_NAME = /`[^`]*`/.source;
const WORD = `(?:${STRING}|${QUOTED_NAME}|\\w+)`;
const ACCOUNT = `(?:${STRING}|${QUOTED_NAME}|[\\w.%-]+)`;

const STORAGE_OPTIONS = [
  'ENCRYPTION ENCRYPTED ENCRYPTION_KEY_ID COMPRESSION PAGE_COMPRESSED PAGE_COMPRESSION_LEVEL ROW_FORMAT KEY_BLOCK_SIZE',
  'AUTOEXTEND_SIZE SECONDARY_ENGINE ENGINE_ATTRIBUTE SECONDARY_ENGINE_ATTRIBUTE TRANSACTIONAL PAGE_CHECKSUM',
]
  .join(' ')
  .replaceAll(' ', '|');

type Mend = (definition: string) => string;

/** Leaves what strings and quoted names hold alone. A space in `source` stands for any white space. */
function replacing(source: string, replacement: string): Mend {
  const pattern = new RegExp(`(${source.replaceAll(' ', '\\s+')})|${STRING}|${QUOTED_NAME}`, 'gis');
  return (definition) => definition.replaceAll(pattern, (whole, found?: string) => (found ? replacement : whole));
}

/** Those of MySQL 8 and of later MariaDBs. */
const NEW_COLLATION = /\b(utf8(?:mb[34])?)_\w*?(?:0900|uca1400)_(\w+)/g;
const withKnownCollations: Mend = (definition) =>
  definition.replaceAll(NEW_COLLATION, (_, charset: string, rest: string) =>
    rest.endsWith('_ci') ? `${charset}_unicode_520_ci` : `${charset}_bin`,
  );

const TABLE_MENDS: readonly Mend[] = [
  withKnownCollations,
  // Other engines hold their rows in memory or on another server, or wait for ever on a full disk.
  replacing('(?<=\\)\\s*)(?:ENGINE|TYPE)\\s*=\\s*\\w+|\\bENGINE\\s*=\\s*\\w+', 'ENGINE=InnoDB'),
  replacing(`(?<![\\w(])\`?(?:${STORAGE_OPTIONS})\`?\\s*=\\s*${WORD}`, ''),
  replacing(`\\bTABLESPACE(?:\\s*=\\s*|\\s*(?=\`))${WORD}(?: STORAGE (?:DISK|MEMORY))?`, ''),
  replacing(`\\bWITH PARSER ${WORD}`, ''),
  replacing(`\\bCOLUMN_FORMAT \\w+(?: WITH COMPRESSION_DICTIONARY ${WORD})?`, ''),
  replacing('\\bSRID \\d+|(?<=\\)\\s*)(?:IN)?VISIBLE\\b(?=\\s*[,)])', ''),
  // An index on an expression, which the tools write on a line of its own.
  replacing(`, (?:UNIQUE )?KEY ${QUOTED_NAME} \\((?:[^\\n]*?,)?\\([^\\n]*\\)(?=[^\\n)]*\\n)`, ''),
];

export const mendTable: Mend = (definition) => TABLE_MENDS.reduce((text, mend) => mend(text), definition);

const withoutDefiner = replacing(`\\bDEFINER\\s*=\\s*${ACCOUNT}(?:@${ACCOUNT}|\\(\\))?`, '');
export const mendView: Mend = (definition) => withKnownCollations(withoutDefiner(definition));
