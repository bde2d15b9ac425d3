# A job's arguments can hold tokens, so they are no column.
relation: site.jobs
description: One row for each background job of Action Scheduler.
table: actionscheduler_actions
columns:
  id: { sql: action_id, type: integer, description: The job's id. }
  hook: { personal: false, description: The name of the work that it does. }
  group:
    sql: (SELECT slug FROM {{actionscheduler_groups}} WHERE group_id = this.group_id)
    personal: false
    description: Its group, which often names the plugin.
  status: { personal: false, description: 'pending, in-progress, complete, failed or canceled.' }
  scheduled_at: { sql: scheduled_date_gmt, type: time, stored: utc, description: When it was or is due. }
  last_attempt_at: { sql: last_attempt_gmt, type: time, stored: utc, description: When it was last tried. }
  attempts: { type: integer, description: How often it was tried. }
  is_overdue:
    sql: status = 'pending' AND scheduled_at < UTC_TIMESTAMP()
    type: boolean
    description: Whether it is pending, and past its time.
  last_message:
    sql: (SELECT message FROM {{actionscheduler_logs}} WHERE action_id = this.id ORDER BY log_id DESC LIMIT 1)
    description: The last line of its log, which for a failed job is the reason.
