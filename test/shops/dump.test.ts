import { describe, expect, test } from 'vitest';
import { answersOf, serveDump, WITH_EXPLORE } from '../support/backup.js';
import { dumpOf, shopsWith, useShop } from './fixtures.js';

describe.each(shopsWith('dump.sql.zst'))('%s', (name) => {
  const the = useShop(name, WITH_EXPLORE);

  test('its dump gives the same answers as a server', async () => {
    const copy = await serveDump(dumpOf(name));
    expect(await answersOf(copy.masked)).toEqual(await answersOf(the.masked));
    expect(await answersOf(copy.unmasked)).toEqual(await answersOf(the.unmasked));
    const info = await the.masked.call('site-info');
    const day = info.last_order_at.slice(0, 10);
    expect(await copy.masked.call('site-info')).toEqual({ ...info, today: day, as_of: day });
  });
});
