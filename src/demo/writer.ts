import mysql from 'mysql2';
import type { Connection } from 'mysql2/promise';
import { toSqlTime } from '../wordpress/calendar.js';
import { TIMEZONE } from './catalogue.js';

const BATCH_BYTES = 1_000_000;

type Value = string | number | null | undefined;

export interface Writer {
  /** Rows of one table must all have the same keys, in the same order. */
  add(table: string, row: Record<string, Value>): void;
  /** Meta rows, without those whose value is undefined. */
  meta(table: string, owner: string, id: number, values: Record<string, Value>): void;
  nextId(table: string): number;
  /** A Unix time as the shop's wall clock. */
  local(seconds: number): string;
  /** Sends the batches that are full, or with `all` every one. It waits for those before, and not for these. */
  flush(all?: boolean): Promise<void>;
}

export const utc = (seconds: number | undefined): string | null =>
  seconds === undefined ? null : toSqlTime(seconds * 1000);

export const decimal = (cents: number): string => (cents / 100).toFixed(2);

export function createWriter(connection: Connection): Writer {
  const batches = new Map<string, string>();
  const ids = new Map<string, number>();
  const offsets = new Map<number, number>();
  let sending: Promise<unknown> = Promise.resolve();

  function append(table: string, columns: () => string, tuple: string): void {
    const batch = batches.get(table);
    batches.set(table, batch ? `${batch},(${tuple})` : `INSERT INTO wp_${table} (${columns()}) VALUES (${tuple})`);
  }

  return {
    add: (table, row) => append(table, () => mysql.escapeId(Object.keys(row)), mysql.escape(Object.values(row))),
    meta(table, owner, id, values) {
      const columns = (): string => `${owner}, meta_key, meta_value`;
      for (const [key, value] of Object.entries(values))
        if (value !== undefined) append(table, columns, `${id},'${key}',${mysql.escape(value)}`);
    },
    nextId: (table) => ids.set(table, (ids.get(table) ?? 0) + 1).get(table) as number,
    local(seconds) {
      const hour = Math.floor(seconds / 3600);
      const offset =
        offsets.get(hour) ??
        Temporal.Instant.fromEpochMilliseconds(seconds * 1000).toZonedDateTimeISO(TIMEZONE).offsetNanoseconds / 1e9;
      offsets.set(hour, offset);
      return toSqlTime((seconds + offset) * 1000);
    },
    async flush(all = false) {
      const due = [...batches].filter(([, batch]) => all || batch.length > BATCH_BYTES);
      if (due.length === 0 && !all) return;
      await sending;
      for (const [table] of due) batches.delete(table);
      sending = Promise.all(due.map(([, batch]) => connection.query(batch)));
      if (all) await sending;
    },
  };
}

interface Post {
  readonly id: number;
  readonly type: string;
  readonly status: string;
  readonly title: string;
  readonly at: number;
  readonly updatedAt?: number;
  readonly parent?: number;
  readonly excerpt?: string;
  readonly password?: string;
  readonly slug?: string;
  readonly text?: string;
  readonly author?: number;
}

export function addPost(
  writer: Writer,
  {
    id,
    type,
    status,
    title,
    at,
    updatedAt = at,
    parent = 0,
    excerpt = '',
    password = '',
    slug = '',
    text = '',
    author = 0,
  }: Post,
): void {
  writer.add('posts', {
    ID: id,
    post_type: type,
    post_author: author,
    post_status: status,
    post_title: title,
    post_date: writer.local(at),
    post_date_gmt: utc(at),
    post_modified: writer.local(updatedAt),
    post_modified_gmt: utc(updatedAt),
    post_parent: parent,
    post_excerpt: excerpt,
    post_password: password,
    post_name: slug,
    post_content: text,
  });
}

interface Comment extends Readonly<Record<'type' | 'author' | 'text', string>> {
  readonly postId: number;
  readonly at: number;
  readonly email?: string;
  readonly userId?: number;
  readonly parent?: number;
  readonly isApproved?: boolean;
}

/** It gives the comment's id. */
export function addComment(writer: Writer, comment: Comment): number {
  const { postId, type, author, at, text, email = '', userId = 0, parent = 0, isApproved = true } = comment;
  const id = writer.nextId('comments');
  writer.add('comments', {
    comment_ID: id,
    comment_post_ID: postId,
    comment_type: type,
    comment_author: author,
    comment_author_email: email,
    comment_date: writer.local(at),
    comment_date_gmt: utc(at),
    comment_content: text,
    comment_approved: String(Number(isApproved)),
    comment_parent: parent,
    user_id: userId,
  });
  return id;
}
