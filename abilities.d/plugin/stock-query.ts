import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/stock-query'> = (input, { shop }) => shop.stock({ ...input, fit: true });

export default handler;
