import type { Personal } from '../../model/column.js';
import type { Scope } from '../../model/scope.js';
import { readRows } from '../../model/view.js';
import { isNoteOf, noteView } from '../../woocommerce/relations/order-notes.js';
import { sql } from '../../wordpress/sql.js';

export interface Note {
  created_at: string | null;
  kind: 'customer' | 'private';
  text: Personal;
}

/** A gateway that retries for ever can leave tens of thousands on one order. */
const AT_A_TIME = 500;

/** Newest first. */
export async function readNotes(scope: Scope, orderId: number, skipped = 0): Promise<Note[]> {
  const note = noteView(scope);
  const found = await readRows(
    note,
    ['created_at', 'is_for_customer', 'text'],
    sql`${scope.table('comments')} note WHERE ${isNoteOf(orderId)}
      ORDER BY ${note.created_at} DESC, ${note.id} DESC LIMIT ${AT_A_TIME} OFFSET ${skipped}`,
  );
  return found.map(({ created_at: at, is_for_customer: isForCustomer, text }) => ({
    created_at: at,
    kind: isForCustomer ? 'customer' : 'private',
    text: text ?? '',
  }));
}

/** Goes on from what `readNotes` gave, as far as it is asked to. */
export async function* everyNote(scope: Scope, orderId: number, first: readonly Note[]): AsyncGenerator<Note> {
  for (let [notes, read] = [first, 0]; ; notes = await readNotes(scope, orderId, (read += AT_A_TIME))) {
    yield* notes;
    if (notes.length < AT_A_TIME) return;
  }
}
