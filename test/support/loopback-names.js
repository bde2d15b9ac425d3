// Preloaded into a server under test. Its resolver knows a few names, all on loopback, and no other.
// 127.0.0.1 stands for the internet, and 127.0.0.2 stays the private address that it is.
import dns from 'node:dns';
import ipaddr from 'ipaddr.js';

const [PUBLIC, PRIVATE] = ['127.0.0.1', '127.0.0.2'];
let askedBefore = false;
const NAMES = {
  'public.agent.test': () => [PUBLIC],
  'other-name.test': () => [PUBLIC],
  'private.agent.test': () => [PRIVATE],
  'both.agent.test': () => [PUBLIC, PRIVATE],
  'changing.agent.test': () => (askedBefore ? [PRIVATE] : ((askedBefore = true), [PUBLIC])),
  [PUBLIC]: () => [PUBLIC],
};

dns.lookup = (name, options, done = options) => {
  const found = NAMES[name]?.().map((address) => ({ address, family: 4 }));
  if (!found) process.nextTick(done, Object.assign(new Error('Unknown name.'), { code: 'ENOTFOUND' }));
  else if (options.all) process.nextTick(done, null, found);
  else process.nextTick(done, null, found[0].address, 4);
};

const rangeOf = Object.getOwnPropertyDescriptor(ipaddr.IPv4.prototype, 'range').value;
ipaddr.IPv4.prototype.range = function range() {
  return this.toString() === PUBLIC ? 'unicast' : rangeOf.call(this);
};
