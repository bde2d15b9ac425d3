// The shop's books, worked out with plain arithmetic from what WooCommerce's REST API gave.
export const sumOf = <T>(items: T[], amountOf: (item: T) => number | string) =>
  items.reduce((sum, item) => sum + Number(amountOf(item)), 0);

export const metaOf = ({ meta_data: meta }: any, key: string) => meta.find((one: any) => one.key === key)?.value;

export const isCounted = ({ status }: any) => !['pending', 'failed', 'cancelled'].includes(status);

/** A row for each line that is sold or given back, on the day that the order or the refund was made. */
export function linesOf(expected: (file: string) => any) {
  const refunds = expected('refunds');
  return expected('orders')
    .filter(isCounted)
    .flatMap((order: any) => {
      const row = (sold: any, at: string, isRefund: boolean, items: number, net: number) => ({
        order,
        sold,
        isRefund,
        day: at.slice(0, 10),
        items,
        net,
        cost: sold.cogs_value === null ? null : (items * sold.cost_of_goods_sold.value) / sold.quantity,
      });
      return order.line_items.flatMap((sold: any) => {
        const rows = [row(sold, order.date_created, false, sold.quantity, Number(sold.total))];
        for (const refund of (refunds[order.id] ?? []).toReversed()) {
          const own = refund.line_items.filter((line: any) => Number(metaOf(line, '_refunded_item_id')) === sold.id);
          const [items, net] =
            metaOf(refund, '_refund_type') === 'full'
              ? [-sumOf(rows, (one) => one.items), -sumOf(rows, (one) => one.net)]
              : [sumOf(own, (line: any) => line.quantity), sumOf(own, (line: any) => line.total)];
          rows.push(row(sold, refund.date_created, true, items, net));
        }
        return rows;
      });
    });
}
