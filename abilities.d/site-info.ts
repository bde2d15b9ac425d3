import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/site-info'> = async (_input, { site: { name, url, timezone, today, asOf }, shop }) => ({
  name,
  url,
  timezone,
  today,
  as_of: asOf,
  ...(await shop.info()),
});

export default handler;
