import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/invoices-query'> = (input, { shop }) => shop.invoices(input);

export default handler;
