import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/profit-report'> = (input, { shop }) => shop.profitReport({ ...input, fit: true });

export default handler;
