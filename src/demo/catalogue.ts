export const TIMEZONE = 'Europe/Athens';
export const CURRENCY = 'EUR';
export const WOOCOMMERCE_VERSION = '11.0.1';

export const PLUGINS = [
  { file: 'fluent-crm/fluent-crm.php', version: '2.9.0' },
  { file: 'stock-locations-for-woocommerce/stock-locations-for-woocommerce.php', version: '3.0.0' },
  { file: 'woocommerce-pdf-invoices-packing-slips/woocommerce-pdf-invoices-packingslips.php', version: '5.0.0' },
  { file: 'woocommerce-subscriptions/woocommerce-subscriptions.php', version: '8.0.0' },
  { file: 'woocommerce/woocommerce.php', version: WOOCOMMERCE_VERSION },
];

export const CATEGORIES = [
  { id: 10, name: 'Pantry', slug: 'pantry', parent: 0 },
  { id: 11, name: 'Oils & Vinegars', slug: 'oils', parent: 10 },
  { id: 12, name: 'Sweets', slug: 'sweets', parent: 10 },
  { id: 13, name: 'Drinks', slug: 'drinks', parent: 0 },
  { id: 14, name: 'Kitchen', slug: 'kitchen', parent: 0 },
  { id: 15, name: 'Δώρα', slug: 'δώρα', parent: 0 },
] as const;

export const BRANDS = [
  { id: 30, name: 'Elaion Estate', slug: 'elaion', parent: 0 },
  { id: 31, name: 'Elaion Reserve', slug: 'elaion-reserve', parent: 30 },
  { id: 32, name: 'Melissa Hives', slug: 'melissa', parent: 0 },
  { id: 33, name: 'Aegean Workshop', slug: 'aegean-workshop', parent: 0 },
] as const;

export const TAGS = [
  { id: 40, name: 'Organic', slug: 'organic', parent: 0 },
  { id: 41, name: 'Handmade', slug: 'handmade', parent: 0 },
] as const;

/** The values of the global attribute. Any other size is a product's own. */
export const SIZES = ['S', 'M', 'L'];

export const WAREHOUSES = [
  { id: 20, name: 'Piraeus depot', isEnabled: true },
  { id: 21, name: 'Market stall', isEnabled: true },
  { id: 22, name: 'Old barn', isEnabled: false },
] as const;

export const TAX_RATES = {
  standard: { id: 1, code: 'VAT-1', percent: 24 },
  reduced: { id: 2, code: 'VAT-FOOD-1', percent: 13 },
} as const;

/** Those that customers use. */
export const COUPONS = [
  { code: 'welcome10', percent: 10 },
  { code: 'harvest20', percent: 20 },
  { code: 'friends5', percent: 5 },
] as const;

export interface Product {
  readonly id: number;
  readonly title: string;
  readonly sku: string;
  /** In cents, as are all amounts of the generated shop. */
  readonly price: number;
  readonly regularPrice: number;
  /** Null where none is recorded. */
  readonly cost: number | null;
  readonly categories: readonly number[];
  /** Brands and tags. */
  readonly terms: readonly number[];
  readonly lacks?: 'image' | 'description';
  readonly rate: (typeof TAX_RATES)[keyof typeof TAX_RATES];
  /** Null where it is not managed. */
  readonly stock: number | null;
  readonly status: 'publish' | 'draft' | 'deleted';
  readonly sells: boolean;
  readonly variations: readonly { readonly id: number; readonly size: string; readonly stock: number | null }[];
}

type Extra = Partial<Pick<Product, 'regularPrice' | 'status' | 'sells' | 'terms' | 'lacks'>> & {
  sizes?: Record<string, number | null>;
};

const ROWS: readonly [
  title: string,
  sku: string,
  price: number,
  categories: number[],
  stock: number | null,
  extra?: Extra,
][] = [
  ['Olive Oil 500 ml', 'OIL-500', 1250, [11], 140, { terms: [30, 40] }],
  ['Thyme Honey', 'HONEY-THY', 990, [12, 15], 64, { regularPrice: 1190, terms: [32, 40] }],
  ['Olive Oil Tin 3 l', 'OIL-3000', 5400, [11], 2, { terms: [31] }],
  ['Mountain Tea', 'TEA-MTN', 480, [13], 210, { terms: [40] }],
  ['Linen Apron', 'APRON', 2900, [14, 15], null, { sizes: { S: 12, M: 1, L: 0 }, terms: [33, 41] }],
  ['Salt & Pepper Set', 'SALT-SET', 1850, [14], 33],
  ['Fig Vinegar', 'VIN-FIG', 760, [11], 0, { terms: [30] }],
  ['Sesame Halva', 'HALVA', 620, [12], 85, { terms: [32] }],
  ['Stoneware Mug', 'MUG', 1600, [14], 40, { sizes: { Small: null, Large: null }, terms: [33, 41] }],
  ['Μαστίχα Χίου', 'MASTIC', 1420, [10, 15], 18],
  ['Ground Coffee', 'COFFEE', 690, [13], null],
  ['Capers in Brine', 'CAPERS', 440, [10], 72, { lacks: 'image' }],
  ['Copper Briki', 'BRIKI', 3400, [14], 9, { regularPrice: 3900, terms: [33, 41] }],
  ['Quince Preserve', 'QUINCE', 710, [12], -2],
  ['Gift Hamper', 'HAMPER', 8900, [15], 14],
  ['Dried Oregano', 'OREGANO', 320, [10], 300, { lacks: 'description' }],
  ['Sour Cherry Cordial', 'CORDIAL', 830, [13], 26],
  ['Winter Spice Box', 'SPICE-BOX', 2100, [10], 0, { status: 'deleted' }],
  ['Marble Mortar', 'MORTAR', 6500, [14], 11, { sells: false }],
  ['Carob Syrup', '', 870, [], 48, { sells: false }],
  ['Saffron Threads', 'SAFFRON', 1900, [10], 1, { status: 'draft', sells: false }],
];

export const PRODUCTS: readonly Product[] = ROWS.map(
  ([title, sku, price, categories, stock, { sizes = {}, ...extra } = {}], index) => {
    const id = 100 + index * 10;
    const variations = Object.entries(sizes).map(([size, own], place) => ({ id: id + place + 1, size, stock: own }));
    const rate = categories.includes(14) ? TAX_RATES.standard : TAX_RATES.reduced;
    return {
      id,
      title,
      sku,
      price,
      regularPrice: price,
      cost: index % 6 === 5 ? null : Math.round(price * (0.41 + (index % 4) * 0.08)),
      categories,
      terms: [],
      rate,
      stock,
      status: 'publish',
      sells: true,
      variations,
      ...extra,
    };
  },
);

/** The meta key and the stored value of a size. */
export const sizeMeta = (size: string): [key: string, value: string] =>
  SIZES.includes(size) ? ['pa_size', size.toLowerCase()] : ['size', size];
