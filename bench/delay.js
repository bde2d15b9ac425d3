import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { DATABASE_PORT } from './shops.js';

/** A proxy on loopback that puts the database a round trip of `ms` away. Connecting takes one too, as over TCP. */
export async function startDelay(ms) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: DATABASE_PORT, host: '127.0.0.1', noDelay: true }).pause();
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.on('data', (chunk) => setTimeout(() => to.write(chunk), ms / 2));
      from.on('close', () => setTimeout(() => to.end(), ms / 2)).on('error', () => {});
    }
    setTimeout(() => upstream.resume(), ms);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: server.address().port,
    stop() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
