import type { Scope } from '../../model/scope.js';
import type { Site } from '../../wordpress/site.js';

export interface Warehouse {
  id: number;
  name: string;
  quantity: number;
}

/** A plugin that keeps stock by place. Add one to `WAREHOUSE_SOURCES`. */
export interface WarehouseSource {
  isActive(site: Site): boolean;
  /** For each of `holderIds`, which are the product or its variations: the warehouses that count. */
  read(scope: Scope, productId: number, holderIds: readonly number[]): Promise<Map<number, Warehouse[]>>;
}
