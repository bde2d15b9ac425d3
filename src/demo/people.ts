import { seededRandom } from './random.js';

const FIRST_NAMES =
  'Ariadni Bastian Calliope Dorotea Evander Fenella Gaspard Hestia Isidor Jorunn Kasimir Leocadia Μυρτώ Νικήτας Ottoline Perpetua'.split(
    ' ',
  );
const NAME_STARTS = 'Quill Brack Thorn Vell Wyck Zell Drum Fenn Garr Holl Jess Krell'.split(' ');
const NAME_ENDS = 'amore enby opoulos istrand underby ovitz aquist erhaven'.split(' ');
const COUNTRIES = ['GR', 'DE', 'CY', 'FR', 'NL', 'US'];

const STATES: Readonly<Record<string, readonly string[]>> = {
  GR: ['I', 'B', 'M'],
  DE: ['DE-BY', 'DE-BE'],
  US: ['IL', 'NY', 'CA'],
};

/** Customers' user ids start past those of the staff. */
const FIRST_CUSTOMER_ID = 10;

/** Invented, with a reserved e-mail domain and phone range. */
export interface Person {
  readonly number: number;
  /** 0 for a guest. */
  readonly userId: number;
  readonly firstName: string;
  readonly lastName: string;
  readonly email: string;
  readonly phone: string;
  readonly company: string;
  readonly street: string;
  readonly city: string;
  readonly postcode: string;
  readonly country: string;
  readonly state: string;
}

/** A person follows from their number, so a large shop keeps no list of them. */
export function personNumbered(seed: number, number: number): Person {
  const random = seededRandom(seed * 1_000_003 + number);
  const lastName = random.pick(NAME_STARTS) + random.pick(NAME_ENDS);
  const person = {
    number,
    userId: random.chance(0.45) ? FIRST_CUSTOMER_ID + number : 0,
    firstName: random.pick(FIRST_NAMES),
    lastName,
    email: `${lastName.toLowerCase()}.${number}@example.com`,
    phone: `+999 555 ${String(number).padStart(7, '0')}`,
    company: random.chance(0.15) ? `${random.pick(NAME_STARTS)}works Trading` : '',
    street: `${random.between(1, 180)} ${random.pick(NAME_STARTS)}gate Lane`,
    city: `${random.pick(NAME_STARTS)}haven`,
    postcode: `PC-${random.between(10_000, 99_999)}`,
    country: random.favour(COUNTRIES),
  };
  return { ...person, state: random.pick(STATES[person.country] ?? ['']) };
}
