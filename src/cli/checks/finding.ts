export interface Finding {
  /** Under `shops`, the one that it is about. */
  readonly shop?: string;
  readonly check: string;
  readonly status: 'ok' | 'warning' | 'error';
  readonly message: string;
  /** The line that mends it. */
  readonly fix?: string;
}

export const ok = (check: string, message: string, fix?: string): Finding => ({ check, status: 'ok', message, fix });

export const warning = (check: string, message: string, fix: string): Finding => ({
  check,
  status: 'warning',
  message,
  fix,
});

export const error = (check: string, message: string, fix?: string): Finding => ({
  check,
  status: 'error',
  message,
  fix,
});
