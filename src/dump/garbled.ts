// Looks at the names in a loaded copy for text that went through the wrong character set, and gives notices.
import { isUtf8 } from 'node:buffer';
import type { Connection, RowDataPacket } from 'mysql2/promise';
import type { DumpedSite } from './choose.js';

const SAMPLE_ROWS = 20_000;
const PEOPLE_KEYS = ['first_name', 'last_name', 'city', 'address_1'].flatMap((key) => [
  key,
  `billing_${key}`,
  `_billing_${key}`,
]);

/** Where names are. In those of people and places, any question mark is a lost letter. */
const SAMPLES: readonly { table: string; text: string; where?: string; isPeople?: true; isShared?: true }[] = [
  { table: 'options', text: 'option_value', where: "option_name IN ('blogname', 'blogdescription')" },
  { table: 'posts', text: 'post_title' },
  { table: 'terms', text: 'name' },
  { table: 'woocommerce_order_items', text: 'order_item_name' },
  { table: 'comments', text: 'comment_author', isPeople: true },
  { table: 'users', text: 'display_name', isPeople: true, isShared: true },
  { table: 'usermeta', text: 'meta_value', where: 'meta_key IN (?)', isPeople: true, isShared: true },
  { table: 'postmeta', text: 'meta_value', where: 'meta_key IN (?)', isPeople: true },
  { table: 'wc_order_addresses', text: "CONCAT_WS(' ', first_name, last_name, city, address_1)", isPeople: true },
];

const LOST_IN_A_WORD = /\p{L}\?+\p{Ll}(?![^\s=]*=)|(?:^|\s)\?{3}|\ufffd/u;

/** It gives no example from the copy, since that would be someone's name. */
export async function garbledText(root: Connection, site: DumpedSite, tables: readonly string[]): Promise<string[]> {
  const [doubled, lost] = [new Set<string>(), new Set<string>()];
  for (const { table, text, where = 'TRUE', isPeople, isShared } of SAMPLES) {
    const name = (isShared ? site.basePrefix : site.prefix) + table;
    if (!tables.includes(name)) continue;
    const [rows] = await root.query<RowDataPacket[]>(
      `SELECT text, CAST(CONVERT(text USING latin1) AS BINARY) AS bytes
       FROM (SELECT LEFT(${text}, 200) AS text FROM ?? WHERE ${where} LIMIT ${SAMPLE_ROWS}) AS sample
       WHERE text REGEXP '[^ ->@-~]'`,
      [name, PEOPLE_KEYS],
    );
    for (const row of rows as { text: string; bytes: Buffer }[]) {
      // Real accented text is hardly ever valid UTF-8 once it is written as latin1. Text that was encoded twice always is.
      if (isUtf8(row.bytes) && row.bytes.some((byte) => byte > 127)) doubled.add(name);
      if (LOST_IN_A_WORD.test(row.text) || (isPeople && row.text.includes('?'))) lost.add(name);
    }
  }
  const notice = (names: Set<string>, what: string): string[] =>
    names.size === 0 ? [] : [`Some text in ${[...names].join(', ')} is garbled${what}`];
  return [
    ...notice(
      doubled,
      ', as in "MÃ¼ller": UTF-8 was read as latin1, so a search for such a name finds nothing. If the site shows it well, dump it again with --default-character-set=latin1 --skip-set-charset.',
    ),
    ...notice(
      lost,
      ', as in "M?ller": letters were lost to the wrong character set, so a search for such a name finds nothing. Dump it again with --default-character-set=utf8mb4.',
    ),
  ];
}
