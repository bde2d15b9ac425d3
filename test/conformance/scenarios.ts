const SHARED = [
  'tools-list',
  'tools-call-simple-text',
  'tools-call-error',
  'json-schema-2020-12',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
];

/** The server scenarios that apply to a server with tools alone, whose results are JSON. */
export const SCENARIOS = [
  ...[...SHARED, 'server-initialize', 'ping', 'server-session-lifecycle'].map((name) => ['2025-11-25', name] as const),
  ...[...SHARED, 'server-stateless', 'http-header-validation', 'caching'].map((name) => ['2026-07-28', name] as const),
];

const ASKS_THE_CLIENT = 'It needs a tool that asks the client for sampling or input, which an ability cannot.';

/** Each check that must fail, and why. One that starts to pass fails the test too. */
export const EXPECTED_FAILURES: Record<string, Record<string, string>> = {
  '2026-07-28 json-schema-2020-12': {
    'sep-2106-composition-keywords-preserved':
      'The fixture needs allOf at the root of its input schema. Real clients reject that, so no manifest may have it.',
  },
  '2026-07-28 server-stateless': {
    'sep-2575-server-rejects-undeclared-capability': ASKS_THE_CLIENT,
    'sep-2575-missing-capability-http-400': ASKS_THE_CLIENT,
    'sep-2575-http-server-no-independent-requests-on-stream': ASKS_THE_CLIENT,
    'sep-2575-server-no-log-without-loglevel': 'It needs a tool that sends log messages, which an ability cannot.',
  },
};

export const SCHEMA_FIXTURE = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: {
    address: {
      $anchor: 'addressDef',
      type: 'object',
      properties: { street: { type: 'string' }, city: { type: 'string' } },
    },
  },
  properties: {
    name: { type: 'string' },
    address: { $ref: '#/$defs/address' },
    contactMethod: { enum: ['phone', 'email'] },
    phone: { type: 'string' },
    email: { type: 'string' },
  },
  ...JSON.parse(
    '{ "if": { "properties": { "contactMethod": { "const": "phone" } }, "required": ["contactMethod"] }, "then": { "required": ["phone"] }, "else": { "required": ["email"] } }',
  ),
  additionalProperties: false,
};
