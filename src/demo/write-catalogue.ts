import { escapeText } from 'entities';
import { BRANDS, CATEGORIES, PRODUCTS, sizeMeta, SIZES, TAGS, WAREHOUSES, type Product } from './catalogue.js';
import { serialize } from '../wordpress/php-serialized.js';
import { addPost, decimal, type Writer } from './writer.js';

const PRODUCT_TYPES = { simple: 2, variable: 4 };
const FIRST_SIZE_ID = 50;

export function writeCatalogue(writer: Writer, openedAt: number): void {
  const addTerm = (taxonomy: string, id: number, name: string, slug: string, parent = 0): void => {
    writer.add('terms', { term_id: id, name: escapeText(name), slug: encodeURIComponent(slug).toLowerCase() });
    writer.add('term_taxonomy', { term_taxonomy_id: id, term_id: id, taxonomy, parent });
  };
  for (const [name, id] of Object.entries(PRODUCT_TYPES)) addTerm('product_type', id, name, name);
  for (const [taxonomy, terms] of Object.entries({ product_cat: CATEGORIES, product_brand: BRANDS, product_tag: TAGS }))
    for (const { id, name, slug, parent } of terms) addTerm(taxonomy, id, name, slug, parent);
  for (const [index, size] of SIZES.entries()) addTerm('pa_size', FIRST_SIZE_ID + index, size, size);
  for (const { id, name, isEnabled } of WAREHOUSES) {
    addTerm('location', id, name, `warehouse-${id}`);
    writer.meta('termmeta', 'term_id', id, { slw_location_status: isEnabled ? '1' : '' });
  }
  for (const product of PRODUCTS.filter(({ status }) => status !== 'deleted'))
    writeProduct(writer, product, openedAt + product.id * 60);
}

function writeProduct(writer: Writer, product: Product, at: number): void {
  const { id, title, sku, price, regularPrice, variations, stock } = product;
  const isStored = (stock ?? 0) >= 10 || variations.length > 0;
  const prices = {
    _price: decimal(price),
    _regular_price: decimal(regularPrice),
    _sale_price: price < regularPrice ? decimal(price) : undefined,
  };
  const stockMeta = (quantity: number | null): Record<string, string | number | null> => ({
    _manage_stock: quantity === null ? 'no' : 'yes',
    _stock: quantity,
    _stock_status: quantity === null || quantity > 0 ? 'instock' : quantity < 0 ? 'onbackorder' : 'outofstock',
    ...(isStored &&
      quantity !== null && {
        _stock_at_20: quantity - Math.floor(quantity / 4),
        _stock_at_21: Math.floor(quantity / 4),
        _stock_at_22: 7,
      }),
  });

  const text = product.lacks === 'description' ? '' : `${escapeText(title)}, from a small Greek maker.`;
  addPost(writer, { id, type: 'product', status: product.status, title: escapeText(title), text, at });
  writer.meta('postmeta', 'post_id', id, {
    _sku: sku,
    _thumbnail_id: product.lacks === 'image' ? undefined : id + 9,
    _product_attributes: declaredAttributes(product),
    ...(variations.length > 0 ? { _price: prices._price } : prices),
    ...stockMeta(stock),
    _cogs_total_value: product.cost === null ? undefined : decimal(product.cost),
  });
  const terms = [
    PRODUCT_TYPES[variations.length > 0 ? 'variable' : 'simple'],
    ...product.categories,
    ...product.terms,
    ...(isStored ? WAREHOUSES.map((place) => place.id) : []),
  ];
  for (const term of terms) writer.add('term_relationships', { object_id: id, term_taxonomy_id: term });
  for (const variation of variations) {
    const [key, value] = sizeMeta(variation.size);
    addPost(writer, {
      id: variation.id,
      type: 'product_variation',
      status: 'publish',
      title: `${title} - ${variation.size}`,
      at,
      parent: id,
    });
    writer.meta('postmeta', 'post_id', variation.id, {
      _sku: `${sku}-${variation.size.toUpperCase()}`,
      [`attribute_${key}`]: value,
      ...prices,
      ...stockMeta(variation.stock),
    });
  }
}

function declaredAttributes({ variations }: Product): string | undefined {
  const sizes = variations.map(({ size }) => size);
  if (sizes[0] === undefined) return undefined;
  const [key] = sizeMeta(sizes[0]);
  const own = key === 'size' ? { name: 'Size', value: sizes.join(' | ') } : { name: key, value: '' };
  return serialize({
    [key]: { ...own, position: 0, is_visible: 1, is_variation: 1, is_taxonomy: Number(key !== 'size') },
  });
}
