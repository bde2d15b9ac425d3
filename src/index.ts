export { AbilityError } from './errors.js';
export type { Context, Handler } from './manifest/handler.js';
