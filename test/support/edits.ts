// Changes to a generated shop, as an import or a plugin would make them, in whichever store it has.
import { serialize } from '../../src/wordpress/php-serialized.js';
import type { Shop } from './shop.js';

const isHpos = (shop: Shop) => shop.plan.storage === 'hpos';
const orderMeta = (shop: Shop) => (isHpos(shop) ? ['wp_wc_orders_meta', 'order_id'] : ['wp_postmeta', 'post_id']);

async function setMeta(shop: Shop, [table, owner]: string[], id: number, values: object) {
  for (const [key, value] of Object.entries(values)) {
    await shop.sql('DELETE FROM ?? WHERE ?? = ? AND meta_key = ?', [table, owner, id, key]);
    if (value !== null)
      await shop.sql('INSERT INTO ?? (??, meta_key, meta_value) VALUES (?, ?, ?)', [table, owner, id, key, value]);
  }
}

/** A null removes the key. */
export const setOrderMeta = (shop: Shop, id: number, values: object) => setMeta(shop, orderMeta(shop), id, values);
export const setPostMeta = (shop: Shop, id: number, values: object) =>
  setMeta(shop, ['wp_postmeta', 'post_id'], id, values);

export const activate = (shop: Shop, ...folders: string[]) =>
  shop.setOption('active_plugins', serialize(['woocommerce', ...folders].map((folder) => `${folder}/plugin.php`)));

/** Copies rows with some columns changed. It gives the id of the last. */
async function copyRows(shop: Shop, table: string, where: object, changes: object) {
  const [[column, value]] = Object.entries(where) as [[string, unknown]];
  let id = 0;
  for (const row of await shop.sql('SELECT * FROM ?? WHERE ?? = ?', [table, column, value]))
    id = (await shop.sql('INSERT INTO ?? SET ?', [table, { ...row, ...changes }])).insertId;
  return id;
}

export async function copyPost(shop: Shop, from: number, id: number, changes: object = {}) {
  await copyRows(shop, 'wp_posts', { ID: from }, { ID: id, ...changes });
  await copyRows(shop, 'wp_postmeta', { post_id: from }, { post_id: id, meta_id: null });
}

/** An order or a refund, with its lines, as a child of `parent`. */
export async function copyOrder(shop: Shop, from: number, id: number, parent: number) {
  await copyPost(shop, from, id, { post_parent: parent });
  await copyRows(shop, 'wp_wc_orders', { id: from }, { id, parent_order_id: parent });
  for (const table of ['wp_wc_order_operational_data', 'wp_wc_order_addresses', 'wp_wc_orders_meta'])
    await copyRows(shop, table, { order_id: from }, { order_id: id, id: null });
  for (const { order_item_id: line } of await shop.sql('SELECT * FROM wp_woocommerce_order_items WHERE order_id = ?', [
    from,
  ])) {
    const copy = await copyRows(
      shop,
      'wp_woocommerce_order_items',
      { order_item_id: line },
      { order_item_id: null, order_id: id },
    );
    await copyRows(
      shop,
      'wp_woocommerce_order_itemmeta',
      { order_item_id: line },
      { order_item_id: copy, meta_id: null },
    );
  }
}

export const removeOrder = (shop: Shop, id: number) =>
  shop.sql('DELETE FROM wp_posts WHERE ID = ?; DELETE FROM wp_wc_orders WHERE id = ?', [id, id]);
