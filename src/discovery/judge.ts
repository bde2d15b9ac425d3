// A field and a sample of its values go in. Out comes what its column says: a type, and a class that errs towards personal.
import { isText } from '../manifest/relations/lineage.js';
import {
  classifyKey,
  isLikelyPiiName,
  isOpaqueName,
  isPossibleSecretName,
  isSecretEntryName,
  isSecretName,
  matchCostName,
  toSnakeCase,
} from '../model/privacy/classifier.js';
import { containsToken, isHarmlessName, detectPiiKinds } from '../model/privacy/content.js';
import type { Field, Keys } from './field.js';
import { isStructured, itemsIn, MAX_CHARACTERS, typeOf, type Sample } from './sample.js';

export interface Verdict {
  readonly keys: Keys;
  /** What a person must settle. Until then, the column is commented out. */
  readonly question?: string;
  readonly looksSafe?: boolean;
  /** Whether it holds plain ids, by which it can link. */
  readonly canLink?: boolean;
}

export interface Standing {
  /** Whether the model lets no declaration call it plain. */
  readonly isKnownPersonal: boolean;
  readonly isOfPeople?: boolean;
}

const MAX_CHOICES = 30;
const MAX_LABEL = 120;
const FEW_VALUES = 12;
const YOUNGEST_AGE = 10;

const ZONE_QUESTION = 'Which clock is it on? Add "stored: utc", or "stored: local" for the site\'s own time zone.';

/** A field that was free text before, or that an import filled, can hold more than its definition allows. */
const allItems = ({ type }: Field, { values }: Sample, test: (item: string) => boolean): boolean =>
  values.every((value) => (type === 'list' ? (itemsIn(value) ?? [value]) : [value]).every(test));

function hasFixedChoices(field: Field, sample: Sample): boolean {
  const { choices } = field;
  return (
    choices !== undefined &&
    choices.size > 0 &&
    [...choices].flat().every(isHarmlessName) &&
    allItems(field, sample, (item) => item === '' || choices.has(item))
  );
}

/** Whatever its name and its language, a long number can be a phone's, and a day long ago a birthday. */
function hasPersonalShape(type: Field['type'], { values }: Sample): boolean {
  const isLongAgo = (value: string): boolean =>
    /^(19|20)/.test(value) &&
    !value.startsWith('1970-01-01') &&
    Number(value.slice(0, 4)) < new Date().getFullYear() - YOUNGEST_AGE;
  if (type === 'day' || type === 'time') return type === 'day' && values.some(isLongAgo);
  return type === 'integer' || type === 'number'
    ? values.some((value) => /^\d{8}/.test(value))
    : detectPiiKinds(values).length > 0;
}

/** A few short values that keep coming back are a status or a kind, as a rule. */
const isLikeChoice = ({ key }: Field, { values, rows }: Sample): boolean =>
  !/name|(^|_)(by|author|owner|user|contact)(_|$)/.test(toSnakeCase(key)) &&
  values.length <= Math.min(FEW_VALUES, rows / 3) &&
  values.every((value) => value.length <= 30);

function descriptionOf(
  { label = '', choices = new Map<string, string>() }: Field,
  isFixed: boolean,
): string | undefined {
  const listed = [...choices].map(([value, text]) =>
    toSnakeCase(text) === toSnakeCase(value) || !text ? value : `${value} (${text})`,
  );
  const sentences = [
    isHarmlessName(label) && label.slice(0, MAX_LABEL).replace(/[.:\s]+$/, ''),
    isFixed && `Choices: ${listed.slice(0, MAX_CHOICES).join(', ')}${listed.length > MAX_CHOICES ? ', and more' : ''}`,
  ].filter(Boolean);
  return sentences.length > 0 ? `${sentences.join('. ')}.` : undefined;
}

/** Nobody has looked at these fields yet, so this suspects more than `validate` does. */
export const isSecretField = ({ key, label = '', isSecret }: Field): boolean =>
  isSecret === true ||
  isSecretName(label) ||
  (matchCostName(key) !== 'known' &&
    (classifyKey('', key, {}).dataClass === 'secret' ||
      [isSecretName, isSecretEntryName, isPossibleSecretName].some((test) => test(key))));

/** Why a text might hold a secret, which no mask guards against. */
function describeSecretRisk({ key, label }: Field, { values }: Sample): string | undefined {
  if (values.some(containsToken)) return 'Some of its values look like keys or tokens.';
  if (values.some((value) => isStructured(value) && !itemsIn(value))) return 'It holds structured data.';
  if (values.some((value) => value.length >= MAX_CHARACTERS)) return 'Some of its values are too long to check.';
  return label === undefined && isOpaqueName(key) ? 'By its name, it can hold anything.' : undefined;
}

export function judge(field: Field, sample: Sample, { isKnownPersonal, isOfPeople }: Standing): Verdict {
  const { key, label = '', target } = field;
  const { type = 'text', stored } = field.type ? field : typeOf(key, sample);
  const isNamedPersonal = isKnownPersonal || isLikelyPiiName(key) || isLikelyPiiName(label);
  const canLink = target !== undefined && !isKnownPersonal && allItems(field, sample, (item) => /^\d*$/.test(item));
  const isFixed = !isNamedPersonal && hasFixedChoices(field, sample);
  const isSuspect = isNamedPersonal || hasPersonalShape(type, sample);
  const isUnproved = isText(type) || field.type === undefined || (isOfPeople === true && type !== 'boolean');
  const personal = !canLink && !isFixed && (isSuspect || isUnproved);
  const looksLikeCost = [key, label].some(matchCostName);
  const isCost = matchCostName(key) === 'known' || (!canLink && looksLikeCost);
  const doubt = personal && isText(type) ? describeSecretRisk(field, sample) : undefined;
  return {
    keys: {
      type: type === 'text' ? undefined : type,
      stored,
      personal: personal || (isText(type) || isNamedPersonal ? false : undefined),
      cost: looksLikeCost ? isCost : undefined,
      description: descriptionOf(field, isFixed),
    },
    question: doubt ? `Can it hold a secret? ${doubt}` : type === 'time' && !stored ? ZONE_QUESTION : undefined,
    looksSafe: personal && !isSuspect && sample.rows > 0 && (!isText(type) || isLikeChoice(field, sample)),
    canLink: canLink && !isCost,
  };
}
