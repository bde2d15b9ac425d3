import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** A TCP proxy on loopback that a test can make misbehave. It ends with the test. */
export async function startProxy(target: number) {
  const links = new Set<{ sockets: Socket[]; isForgotten: boolean; lastSent: string; isAnswered: boolean }>();
  const proxy = {
    port: 0,
    /** Where new connections go. */
    target,
    /** Each way. */
    delayMs: 0,
    /** Nothing passes, and new connections are accepted and then ignored. */
    isFrozen: false,
    /** New connections are closed at once. */
    isDown: false,
    /** What clients have sent, a chunk at a time. */
    sent: [] as string[],
    onSent: (_text: string) => {},
    /** While this is a list, the answers to calls' statements wait in it. */
    held: undefined as (() => void)[] | undefined,
    /** How many of the calls' statements the database has not answered yet. */
    waiting: () => [...links].filter(({ lastSent, isAnswered }) => isOfCall(lastSent) && !isAnswered).length,
    /** As a firewall does: neither end is told. */
    forget(test = (_lastSent: string) => true) {
      for (const link of links) link.isForgotten ||= test(link.lastSent);
    },
    cut(test = (_lastSent: string) => true) {
      for (const link of links) if (test(link.lastSent)) for (const socket of link.sockets) socket.destroy();
    },
  };

  const server = createServer({ noDelay: true }, (client) => {
    if (proxy.isDown) return void client.resetAndDestroy();
    const upstream = connect({ port: proxy.target, host: '127.0.0.1', noDelay: true });
    const link = { sockets: [client, upstream], isForgotten: false, lastSent: '', isAnswered: false };
    links.add(link);
    function pass(step: () => void) {
      link.isForgotten ||= proxy.isFrozen;
      if (link.isForgotten) return;
      if (proxy.delayMs === 0) step();
      else setTimeout(step, proxy.delayMs);
    }
    for (const [from, to] of [link.sockets, link.sockets.toReversed()] as [Socket, Socket][]) {
      from.on('data', (chunk) => {
        link.isAnswered = to === client;
        if (proxy.held && to === client && isOfCall(link.lastSent)) proxy.held.push(() => to.write(chunk));
        else pass(() => to.write(chunk));
      });
      from.on('close', () => pass(() => to.end())).on('error', () => {});
    }
    client.on('data', (chunk) => {
      proxy.sent.push((link.lastSent = chunk.toString('latin1')));
      proxy.onSent(link.lastSent);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.port = (server.address() as AddressInfo).port;
  onTestFinished(() => {
    proxy.cut();
    server.close();
  });
  return proxy;
}

/** Tells a call's connection from the one that sign-in uses, by what it last carried. */
export const isOfCall = (lastSent: string) => /^.{5,7}\/\* flavor-mcp /s.test(lastSent);
