import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/refunds-query'> = (input, { shop }) => shop.refunds({ ...input, fit: true });

export default handler;
