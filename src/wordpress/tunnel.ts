/** A way to a database that we cannot dial ourselves. */
export interface Tunnel {
  /** Brings it up, unless it is up. */
  open(): Promise<Mouth>;
  /** Takes it down until the next `open`. */
  rest(): void;
  close(): Promise<void>;
}

export interface Mouth {
  /** A local socket that leads to the database. */
  readonly socket: string;
  /** For a connection on which the database said nothing: the error to give in place of the driver's. */
  explain(error: unknown): Promise<unknown>;
}
