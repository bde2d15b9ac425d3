import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/customers-query'> = (input, { shop }) => shop.customers(input);

export default handler;
