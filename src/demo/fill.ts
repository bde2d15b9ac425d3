import { readFileSync } from 'node:fs';
import mysql from 'mysql2/promise';
import { generateOrders, type ShopPlan } from './orders.js';
import { writeCatalogue } from './write-catalogue.js';
import { writeCoupons, writePosts, writeReview } from './write-content.js';
import { writeOrder } from './write-order.js';
import { writePerson } from './write-people.js';
import { writeOptions, writeStaff, type Staff } from './write-site.js';
import { writeToHpos, writeToPosts } from './write-stores.js';
import { writeJobs, writeUpdateCheck, writeWorkshops } from './write-upkeep.js';
import { createWriter } from './writer.js';

export interface Filling extends ShopPlan {
  readonly database: string;
  readonly storage: 'hpos' | 'posts';
  readonly staff: Staff;
}

/** Creates a database on a private server, as its root, and writes a generated shop into it. */
export async function fillShop(socketPath: string, filling: Filling): Promise<void> {
  const { database, storage, staff, now, days } = filling;
  const connection = await mysql.createConnection({
    socketPath,
    user: 'root',
    multipleStatements: true,
    charset: 'utf8mb4',
  });
  try {
    const schema = readFileSync(new URL('../../assets/demo-schema.sql', import.meta.url), 'utf8');
    await connection.query('CREATE DATABASE ?? CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_520_ci; USE ??', [
      database,
      database,
    ]);
    await connection.query(`SET sql_mode = '', time_zone = '+00:00'; ${schema}`);

    const writer = createWriter(connection);
    const openedAt = now - (days + 1) * 86_400;
    writeOptions(writer, storage);
    await writeStaff(writer, staff, openedAt, now);
    writeCatalogue(writer, openedAt);
    writePosts(writer, openedAt, now);
    writeWorkshops(writer, openedAt, now);
    writeJobs(writer, now);
    writeUpdateCheck(writer, now);
    const couponUses = new Map<string, number>();
    let newestPerson = -1;
    for (const order of generateOrders(filling)) {
      if (order.person.number > newestPerson) writePerson(writer, order.person, order.createdAt);
      newestPerson = Math.max(newestPerson, order.person.number);
      writeOrder(writer, order, storage === 'hpos' ? writeToHpos : writeToPosts, now);
      writeReview(writer, order, now);
      if (order.coupon) couponUses.set(order.coupon, (couponUses.get(order.coupon) ?? 0) + 1);
      await writer.flush();
    }
    writeCoupons(writer, couponUses, openedAt, now);
    await writer.flush(true);
    await connection.query(`ANALYZE TABLE ${schema.match(/(?<=CREATE TABLE )\w+/g)?.join(', ')}`);
  } finally {
    connection.destroy();
  }
}

/** Makes the account `reader`, which may only SELECT, and only in this database. */
export async function grantReader(socketPath: string, database: string, password: string): Promise<void> {
  const connection = await mysql.createConnection({ socketPath, user: 'root', multipleStatements: true });
  await connection.query(
    "CREATE USER IF NOT EXISTS 'reader'@'%' IDENTIFIED BY ?; GRANT SELECT ON ??.* TO 'reader'@'%'",
    [password, database],
  );
  await connection.end();
}
