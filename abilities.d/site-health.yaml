slug: flavor/site-health
label: Site health
description: >-
  Updates, failed and overdue jobs, database size, risky settings and shop setup. For many sites, ask for summary alone.
  A null section or list is unknown, not fine.
capability: manage_options
pii_fields: []
input_schema:
  type: object
  properties:
    sections:
      type: string
      maxLength: 200
      description: 'Comma-separated: summary, software, jobs, database, settings, shop. Default: all but summary.'
output_schema:
  type: object
  properties:
    summary:
      type: object
      properties:
        updates: { type: [array, 'null'], items: { type: string } }
        failed_jobs: { type: [integer, 'null'] }
        overdue_jobs: { type: [integer, 'null'] }
        overdue_cron: { type: [integer, 'null'] }
    software:
      type: [object, 'null']
      properties:
        wordpress:
          type: [object, 'null']
          properties:
            version: { type: [string, 'null'] }
            update: { type: [string, 'null'] }
        plugins: &installed
          type: [array, 'null']
          items:
            type: object
            properties:
              slug: { type: string }
              active: { type: boolean }
              version: { type: [string, 'null'] }
              update: { type: [string, 'null'] }
        themes: *installed
        checked_at: { type: [string, 'null'] }
    jobs:
      type: object
      properties:
        overdue_cron: &hooks
          type: [array, 'null']
          items:
            type: object
            properties:
              hook: { type: string }
              count: { type: integer }
        failed: *hooks
        overdue: *hooks
    database:
      type: object
      properties:
        tables:
          type: array
          items:
            type: object
            properties:
              name: { type: string }
              megabytes: { type: number }
        autoload_bytes: { type: integer }
        largest_options:
          type: array
          items:
            type: object
            properties:
              name: { type: string }
              bytes: { type: integer }
        expired_transients: { type: integer }
        revisions: { type: integer }
        spam_comments: { type: integer }
    settings:
      type: object
      properties:
        hidden_from_search: { type: boolean }
        open_registration: { type: boolean }
        default_role: { type: [string, 'null'] }
        administrators: { type: integer }
    shop:
      type: [object, 'null']
      properties:
        order_storage: { type: string, enum: [hpos, posts] }
        order_sync: { type: boolean }
        stores_in_step: { type: [boolean, 'null'] }
        gateways:
          type: array
          items:
            type: object
            properties:
              id: { type: string }
              enabled: { type: boolean }
              test_mode: { type: [boolean, 'null'] }
        shipping_zones:
          type: [array, 'null']
          items:
            type: object
            properties:
              name: { type: string }
              methods:
                type: array
                items:
                  type: object
                  properties:
                    id: { type: string }
                    enabled: { type: boolean }
        webhooks:
          type: [array, 'null']
          items:
            type: object
            properties:
              topic: { type: string }
              status: { type: string }
              failures: { type: integer }
        api_keys:
          type: [object, 'null']
          properties:
            read: { type: integer }
            write: { type: integer }
            read_write: { type: integer }
        coming_soon: { type: boolean }
    notice: { type: string }
  additionalProperties: { type: 'null' } # a section that was asked for, and that there is not
handler: ./site-health.ts
