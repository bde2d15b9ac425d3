// What the protocol says about the type of a result's column.
import mysql, { type FieldPacket } from 'mysql2';

const { Types } = mysql;
const TEXT_TYPES = new Set([
  Types.VARCHAR,
  Types.VAR_STRING,
  Types.STRING,
  Types.JSON,
  Types.TINY_BLOB,
  Types.BLOB,
  Types.MEDIUM_BLOB,
  Types.LONG_BLOB,
]);
const DATE_TYPES = new Set<number | undefined>([Types.DATE, Types.NEWDATE, Types.DATETIME, Types.TIMESTAMP]);
const ENUM_OR_SET_FLAGS = 256 | 2048;

export const isEnumOrSetField = ({ flags }: FieldPacket): boolean => (Number(flags) & ENUM_OR_SET_FLAGS) !== 0;

export const isTextField = (field: FieldPacket): boolean =>
  TEXT_TYPES.has(field.columnType ?? Types.STRING) && !isEnumOrSetField(field);

export const isDateField = ({ columnType }: FieldPacket): boolean => DATE_TYPES.has(columnType);
