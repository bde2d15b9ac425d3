// Written by "npm run generate" from schemas/prompt.schema.json. Do not edit.

/** A task that a person picks in their chat, and that tells the agent what to do with the tools. */
export interface PromptFile {
  /** Write namespace/name in lower-case letters, digits and dashes, such as acme/reorder-list. */
  prompt: string;
  /** A short title for people. */
  label: string;
  /** Tells a person what they will get. */
  description: string;
  /**
   * What the person is asked for, by name, such as month: { description: Which month. }.
   *
   * @default {}
   */
  arguments: {
    /** One argument, such as { description: Which month., required: true }. */
    [k: string]: {
      /** What to type. */
      description: string;
      /**
       * Whether it must be given.
       *
       * @default false
       */
      required: boolean;
    };
  };
  /** What the agent is told. {name} stands for that argument, and for nothing if it is not given. */
  text: string;
  /**
   * The slugs of the abilities that it uses. It is offered to those who can call them all.
   *
   * Items: An ability's slug, with its slash, such as flavor/sales-report.
   *
   * @default []
   */
  needs: string[];
}
