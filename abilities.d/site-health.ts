import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/site-health'> = (input, { shop }) => shop.health(input);

export default handler;
