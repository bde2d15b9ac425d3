import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/order-get'> = async (input, { shop }) => {
  const { has_more: hasMore, notice, ...order } = await shop.order({ ...input, fit: true });
  return { order, has_more: hasMore, notice };
};

export default handler;
