// The options `timezone_string` and `gmt_offset` go in, and the zone that PHP takes them for comes out.

/**
 * PHP takes an abbreviation for a fixed offset, here in hours, and old sites and imports have them. JavaScript refuses most, and
 * reads others as PHP does not: to it, CET has summer time and BST is Bangladesh's.
 */
const ABBREVIATIONS: readonly (readonly [number, string])[] = [
  [-11, 'SST'],
  [-10, 'HST'],
  [-9.5, 'HDT'],
  [-9, 'AKST'],
  [-8, 'AKDT PST'],
  [-7, 'PDT MST'],
  [-6, 'MDT CST'],
  [-5, 'CDT EST'],
  [-4, 'EDT AST'],
  [-3.5, 'NST'],
  [-3, 'ADT'],
  [0, 'WET Z'],
  [1, 'BST CET MET WAT WEST'],
  [2, 'CAT CEST EET IST MEST SAST'],
  [3, 'EAT EEST IDT MSK'],
  [4, 'MSD'],
  [5, 'PKT'],
  [7, 'WIB'],
  [8, 'AWST HKT WITA'],
  [8.5, 'KST'],
  [9, 'AWDT JST WIT'],
  [9.5, 'ACST'],
  [10, 'AEST CHST GST'],
  [10.5, 'ACDT'],
  [11, 'AEDT'],
  [12, 'NZST'],
  [13, 'NZDT'],
];

const OFFSET = /^(?:GMT|UTC)?([-+])(\d\d?):?([0-5]\d)?$/i;

function fixedOffset(hours: number): string {
  const minutes = Math.round(hours * 60);
  const pad = (part: number): string => String(Math.trunc(Math.abs(part))).padStart(2, '0');
  return `${minutes < 0 ? '-' : '+'}${pad(minutes / 60)}:${pad(minutes % 60)}`;
}

function isKnown(zone: string): boolean {
  try {
    return new Temporal.ZonedDateTime(0n, zone).timeZoneId !== '';
  } catch {
    return false;
  }
}

/** An IANA name, or a fixed offset such as `+05:30`. Undefined for a text that names no zone. */
export function zoneNamed(text: string): string | undefined {
  const name = text.trim();
  const [, sign, hours, minutes = '0'] = OFFSET.exec(name) ?? [];
  const offset = sign
    ? Number(`${sign}1`) * (Number(hours) + Number(minutes) / 60)
    : ABBREVIATIONS.find(([, names]) => names.split(' ').includes(name.toUpperCase()))?.[0];
  const zone = offset === undefined ? name : fixedOffset(offset);
  return isKnown(zone) ? zone : undefined;
}

/** The stored offset is junk once a name is set. */
export const timeZoneOf = (name: string, offsetHours: string): string =>
  zoneNamed(name) ?? fixedOffset(Number(offsetHours) || 0);
