import { basename, dirname, resolve } from 'node:path';
import { SetupError } from '../errors.js';
import { loadDotenv, loadEnvFile } from './dotenv.js';
import type { Machine } from './machine.js';
import { child, children, lastNameOf, nameOf, parse, type Node } from './php-syntax.js';
import {
  BUILT_IN_CONSTANTS,
  callFunction,
  environment,
  isArray,
  isTruthy,
  MAX_TEXT_LENGTH,
  toText,
  Unknown,
  withEntry,
  type PhpValue,
  type Runtime,
} from './php-values.js';

export { Unknown };

const MAX_FILES = 10;

export interface PhpScope {
  readonly constants: Map<string, PhpValue>;
  readonly variables: Map<string, PhpValue>;
}

interface Frame extends PhpScope {
  readonly runtime: Runtime;
  readonly file: string;
  readonly files: Set<string>;
  /** Set inside a branch that may or may not run: what is assigned there is unknown too. */
  readonly doubt?: Unknown;
}

/** Works out the constants and variables of a PHP file as far as literals, conditions and the environment decide them. */
export function evaluatePhpFile(machine: Machine, file: string): PhpScope {
  const scope: PhpScope = { constants: new Map(), variables: new Map() };
  const runtime: Runtime = { machine, dotenv: new Map(), pending: new Map() };
  runFile({ ...scope, runtime, file: resolve(file), files: new Set() });
  return scope;
}

function runFile(frame: Frame): void {
  frame.files.add(frame.file);
  const source = new TextDecoder().decode(frame.runtime.machine.read(frame.file));
  if (!source.includes('<?'))
    throw new SetupError(`${frame.file} holds no "<?php": it must be a PHP file saved as UTF-8.`);
  run(parse(source, frame.file), frame);
}

function run(node: Node | null, frame: Frame): void {
  if (!node) return;
  if (['program', 'block', 'namespace'].includes(node.kind)) {
    for (const statement of children(node, 'children')) run(statement, frame);
  } else if (node.kind === 'expressionstatement') {
    evaluate(child(node, 'expression'), frame);
  } else if (node.kind === 'constantstatement') {
    for (const constant of children(node, 'constants')) {
      define(nameOf(child(constant, 'name')), evaluate(child(constant, 'value'), frame), frame);
    }
  } else if (node.kind === 'if') {
    const test = settled(evaluate(child(node, 'test'), frame), frame);
    const branch = test instanceof Unknown ? { ...frame, doubt: test } : frame;
    if (test instanceof Unknown || isTruthy(test)) run(child(node, 'body'), branch);
    if (test instanceof Unknown || !isTruthy(test)) run(child(node, 'alternate'), branch);
  } else if (['switch', 'case', 'try', 'foreach', 'for', 'while'].includes(node.kind)) {
    run(child(node, 'body'), { ...frame, doubt: unknownAt(node, frame, `a ${node.kind} statement`) });
  }
}

/** A config in Bedrock's style has all its variables in view, so there one that is not set is not the web server's either. */
function settled(test: PhpValue, { runtime }: Frame): PhpValue {
  return test instanceof Unknown && test.isUnset && runtime.dotenv.size + runtime.pending.size > 0 ? false : test;
}

function unknownAt(node: Node, frame: Frame, what: string): Unknown {
  return new Unknown(`it depends on ${what} (${basename(frame.file)}:${node.loc.start.line})`);
}

/** The first definition wins, as in PHP. */
function define(name: string, value: PhpValue, frame: Frame): boolean {
  if (frame.constants.has(name)) return false;
  frame.constants.set(name, frame.doubt ?? value);
  return true;
}

function evaluate(node: Node, frame: Frame): PhpValue {
  const of = (key: string): PhpValue => evaluate(child(node, key), frame);
  const known = (value: PhpValue, compute: (value: PhpValue) => PhpValue): PhpValue =>
    value instanceof Unknown && !value.isUnset ? value : compute(value);
  const lookUp = (found: PhpValue | undefined, what: string): PhpValue =>
    found === undefined ? unknownAt(node, frame, what) : found;

  switch (node.kind) {
    case 'string':
    case 'nowdoc':
    case 'boolean':
      return node.value as string | boolean;
    case 'number':
      return Number(node.value);
    case 'nullkeyword':
      return null;
    case 'magic':
      return node.value === '__DIR__' ? dirname(frame.file) : frame.file;
    case 'name':
      return lookUp(frame.constants.get(nameOf(node)) ?? BUILT_IN_CONSTANTS.get(nameOf(node)), nameOf(node));
    case 'variable':
      return lookUp(frame.variables.get(nameOf(node)), `$${nameOf(node)}`);
    case 'offsetlookup':
    case 'propertylookup':
      return lookUp(readSuperglobal(node, frame) ?? readEntry(node, frame), 'an array or the web request');
    case 'array':
      return children(node, 'items').reduce<PhpValue>((array, item) => addItem(array, item, frame), new Map());
    case 'encapsed':
      return join(children(node, 'value').map((part) => evaluate(child(part, 'expression'), frame)));
    case 'silent':
      return of('expr');
    case 'cast':
      if (node.type === 'object') return of('expr');
      return node.type === 'string' ? join([of('expr')]) : unknownAt(node, frame, 'a cast');
    case 'unary':
      return node.type === '!' ? known(of('what'), (value) => !isTruthy(value)) : unknownAt(node, frame, 'arithmetic');
    case 'empty':
      return known(of('expression'), (value) => !isTruthy(value));
    case 'isset':
      return known(evaluate(children(node, 'variables')[0] as Node, frame), (value) => !isNull(value));
    case 'retif':
      return known(of('test'), (test) => (!isTruthy(test) ? of('falseExpr') : node.trueExpr ? of('trueExpr') : test));
    case 'bin':
      return known(of('left'), (left) => operate(node, left, frame));
    case 'assign':
      return assign(node, frame);
    case 'call':
      return call(node, frame);
    case 'new':
      if (lastNameOf(child(node, 'what')) === 'dotenv') loadDotenv(frame.runtime, 'new', argumentsOf(node, frame));
      return unknownAt(node, frame, 'an object');
    case 'include':
      return include(of('target'), frame);
    default:
      return unknownAt(node, frame, 'code that only PHP can run');
  }
}

const isNull = (value: PhpValue): boolean => value === null || value instanceof Unknown;

function join(parts: readonly PhpValue[]): PhpValue {
  const text = parts.find((part) => part instanceof Unknown) ?? parts.map(toText).join('');
  return typeof text === 'string' && text.length > MAX_TEXT_LENGTH ? new Unknown('it is too long') : text;
}

function operate(node: Node, left: PhpValue, frame: Frame): PhpValue {
  const right = (): PhpValue => evaluate(child(node, 'right'), frame);
  if (node.type === '??') return isNull(left) ? right() : left;
  if (node.type === '||' || node.type === 'or') return isTruthy(left) || right();
  if (node.type === '&&' || node.type === 'and') return isTruthy(left) && right();
  const other = right();
  if (node.type === '.') return join([left, other]);
  if (other instanceof Unknown && !other.isUnset) return other;
  // getenv() gives false for a variable that is not set.
  const [a = null, b = null] = [left, other].map((value) => (value instanceof Unknown ? false : value));
  if (node.type === '|') return Number(a) | Number(b);
  if (node.type === '===' || node.type === '!==') return (a === b) === (node.type === '===');
  if (node.type === '==' || node.type === '!=') return (toText(a) === toText(b)) === (node.type === '==');
  return unknownAt(node, frame, `the operator ${node.type}`);
}

function addItem(array: PhpValue, item: Node, frame: Frame): PhpValue {
  if (item.kind !== 'entry' || item.unpack) return unknownAt(item, frame, 'code that only PHP can run');
  return withEntry(array, item.key ? evaluate(child(item, 'key'), frame) : null, evaluate(child(item, 'value'), frame));
}

/** `$GLOBALS['name']` is `$name`, since the file runs in the global scope. */
function variableOf(node: Node, frame: Frame): string | undefined {
  if (node.kind === 'variable') return nameOf(node);
  const isGlobal = node.kind === 'offsetlookup' && nameOf(child(node, 'what')) === 'GLOBALS' && node.offset;
  return isGlobal ? toText(evaluate(child(node, 'offset'), frame)) : undefined;
}

function store(target: Node, value: PhpValue, frame: Frame): void {
  const name = variableOf(target, frame);
  if (name !== undefined) frame.variables.set(name, frame.doubt ?? value);
  if (name !== undefined || target.kind !== 'offsetlookup') return;
  const owner = child(target, 'what');
  const ownerName = variableOf(owner, frame);
  const array = ownerName === undefined ? unknownAt(target, frame, 'a nested array') : frame.variables.get(ownerName);
  const key = target.offset ? evaluate(child(target, 'offset'), frame) : null;
  store(owner, withEntry(array ?? new Map(), key, value), frame);
}

function assign(node: Node, frame: Frame): PhpValue {
  const target = child(node, 'left');
  const right = evaluate(child(node, 'right'), frame);
  const compound =
    node.operator === '.=' ? join([evaluate(target, frame), right]) : unknownAt(node, frame, node.operator);
  const value = node.operator === '=' ? right : compound;
  store(target, value, frame);
  return frame.doubt ?? value;
}

/** `$_SERVER` also describes the web request, which is not there to read. */
function readSuperglobal(node: Node, frame: Frame): PhpValue | undefined {
  if (!['_ENV', '_SERVER'].includes(nameOf(child(node, 'what'))) || !node.offset) return undefined;
  const key = evaluate(child(node, 'offset'), frame);
  return typeof key === 'string' && !/^(HTTPS?|SERVER|REQUEST|REMOTE)(_|$)/.test(key)
    ? environment(frame.runtime, key)
    : undefined;
}

/** An entry of an array, or a property of an object that was cast from one. */
function readEntry(node: Node, frame: Frame): PhpValue | undefined {
  const [owner, offset] = [evaluate(child(node, 'what'), frame), child(node, 'offset')];
  if (!isArray(owner) || !offset) return undefined;
  const key = offset.kind === 'identifier' ? nameOf(offset) : evaluate(offset, frame);
  return key instanceof Unknown ? key : (owner.get(toText(key)) ?? null);
}

const argumentsOf = (node: Node, frame: Frame): PhpValue[] =>
  children(node, 'arguments').map((argument) => evaluate(argument, frame));

/** The methods that Bedrock's config and its like call. A class is known by its last name. */
function callMethod(callee: Node, values: readonly PhpValue[], frame: Frame): PhpValue | undefined {
  const { runtime } = frame;
  const [owner, method] = [child(callee, 'what'), lastNameOf(child(callee, 'offset'))];
  const [first, second = null] = values;
  if (callee.kind === 'propertylookup') {
    evaluate(owner, frame);
    // Symfony's Dotenv is given the file itself.
    if (/^(load|loadenv|bootenv)$/.test(method) && typeof first === 'string') loadEnvFile(runtime, first);
    return undefined;
  }
  const name = `${lastNameOf(owner)}::${method}`;
  if (name.startsWith('dotenv::create')) loadDotenv(runtime, method, values);
  if (name === 'config::apply') for (const [key, value] of runtime.pending) define(key, value, frame);
  if (typeof first !== 'string') return undefined;
  if (name === 'config::define') runtime.pending.set(first, frame.doubt ?? second);
  if (name === 'config::remove') runtime.pending.delete(first);
  if (name === 'config::get') return runtime.pending.get(first);
  return name === 'env::get' ? callFunction(runtime, 'env', values) : undefined;
}

function call(node: Node, frame: Frame): PhpValue {
  const [callee, values] = [child(node, 'what'), argumentsOf(node, frame)];
  const isMethod = ['staticlookup', 'propertylookup'].includes(callee.kind);
  const name = lastNameOf(callee);
  const [first, second = null] = values;
  if (typeof first === 'string' && name === 'define') return define(first, second, frame);
  if (typeof first === 'string' && name === 'defined') return frame.constants.has(first);
  const result = isMethod ? callMethod(callee, values, frame) : callFunction(frame.runtime, name, values);
  return result === undefined ? unknownAt(node, frame, name ? `a call of ${name}()` : 'a method call') : result;
}

/** Hosts often keep the credentials in a second file. wp-settings.php starts WordPress itself. */
function include(target: PhpValue, frame: Frame): PhpValue {
  if (typeof target !== 'string' || /(wp-settings|autoload)\.php$/.test(target)) return null;
  const file = resolve(dirname(frame.file), target);
  if (!frame.files.has(file) && frame.files.size < MAX_FILES && frame.runtime.machine.exists(file))
    runFile({ ...frame, file });
  return null;
}
