# yaml-language-server: $schema=__SCHEMA__
slug: __SLUG__
label: __LABEL__
description: The accounts that were registered most recently. Rewrite this to tell an agent when to use the tool.
capability: manage_options
pii_fields: [email] # output keys that are masked for callers who may not see personal data
input_schema:
  type: object
  properties:
    limit: { type: integer, minimum: 1, maximum: 100, default: 20, description: How many. }
output_schema: # keys that are not listed here are dropped
  type: object
  required: [accounts]
  properties:
    accounts:
      type: array
      items:
        type: object
        required: [id, email] # so that the type check finds a misspelt key
        properties:
          id: { type: integer }
          email: { type: string }
handler: ./__NAME__.ts
tests:
  - name: finds an account
    input: { limit: 1 }
    expect: { accounts: [{}] } # a subset of the result
