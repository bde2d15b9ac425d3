/** The mask: what a caller gets in place of a value that they may not have. */
export const REDACTED = '[redacted]';
