import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/subscriptions-query'> = (input, { shop }) => shop.subscriptions(input);

export default handler;
