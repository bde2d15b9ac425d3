import type { Handler } from 'flavor-mcp';

const handler: Handler<'flavor/erp-dashboard-stats'> = async (input, { shop }) => {
  const [totals, lowStock] = await Promise.all([shop.salesTotals(input), shop.lowStock()]);
  return { ...totals, ...lowStock };
};

export default handler;
