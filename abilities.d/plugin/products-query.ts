import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/products-query'> = (input, { shop }) => shop.products(input);

export default handler;
