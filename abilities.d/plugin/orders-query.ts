import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/orders-query'> = (input, { shop }) => shop.orders(input);

export default handler;
