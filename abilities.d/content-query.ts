import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/content-query'> = (input, { shop }) => shop.posts(input);

export default handler;
