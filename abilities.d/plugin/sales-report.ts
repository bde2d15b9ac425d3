import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/sales-report'> = (input, { shop }) => shop.salesReport({ ...input, fit: true });

export default handler;
