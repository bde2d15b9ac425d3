import type { Context } from '../manifest/handler.js';
import type { Manifest } from '../manifest/manifest.js';
import type { Declaration } from '../manifest/relations/declaration.js';
import type { Prompt } from '../manifest/prompt.js';
import type { Tool } from '../manifest/tool.js';
import type { Model } from '../model/model.js';
import type { SensitiveValues } from '../model/privacy/sensitive-values.js';

export type HandlerFunction = (input: unknown, context: Context) => unknown;

export interface LoadedHandler {
  /** A handler with module-level variables has a separate module instance for callers who may see costs. */
  readonly getFunction: (seesCost: boolean) => HandlerFunction;
  /** Turns positions in the bundle, in a line of a stack, into positions in the user's files. */
  readonly mapFrame: (frame: string) => string;
  /** The words of its code, folded. A result can contain them without having read them. */
  readonly getSourceWords: () => ReadonlySet<string>;
  /** What its earlier calls read, if it has a module-level variable in which it can keep that. */
  readonly history?: SensitiveValues;
  /** Keeps its timers going for a call, until the returned function is called. */
  hold(): () => void;
  /** Stops its timers, once no call holds it. */
  retire(): void;
}

/** One version of one ability. A call keeps the version that it began with. */
export interface Ability {
  readonly manifest: Manifest;
  readonly tool: Tool;
  /** The snapshot's, with the manifest's own fields. */
  readonly model: Model;
  /** The manifest's, or what the config puts in its place. */
  readonly capability: string;
  readonly handler?: LoadedHandler;
  /** Changes when the manifest or the code does. */
  readonly version: string;
}

/** A manifest, a relation or a prompt that did not load. */
export interface Unloaded {
  readonly slug?: string;
  readonly relation?: string;
  readonly prompt?: string;
  readonly file: string;
  readonly reason: string;
  /** `kept`: its last good version still serves. `withdrawn`: that version was taken away. `replaced`: a built-in whose name a user's ability has. */
  readonly effect: 'skipped' | 'kept' | 'withdrawn' | 'replaced';
}

export interface Snapshot {
  /** By tool name, in order of slug. */
  readonly abilities: ReadonlyMap<string, Ability>;
  /** By name, in that order. */
  readonly prompts: ReadonlyMap<string, Prompt>;
  readonly failures: readonly Unloaded[];
  readonly model: Model;
  /** The user's part of the model. */
  readonly declarations: readonly Declaration[];
  /** The same, as each stood before `uses` was followed. */
  readonly unlinked?: Snapshot;
}
