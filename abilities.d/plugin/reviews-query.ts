import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/reviews-query'> = (input, { shop }) => shop.reviews(input);

export default handler;
