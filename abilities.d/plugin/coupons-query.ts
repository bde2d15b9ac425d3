import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/coupons-query'> = (input, { shop }) => shop.coupons(input);

export default handler;
