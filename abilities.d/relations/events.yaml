# The Events Calendar. Its table tec_occurrences also keeps trashed events, so the posts are read.
relation: events.events
description: One row for each event of The Events Calendar, drafts too. One that recurs has only its first date.
post_type: tribe_events
requires: { plugins: [the-events-calendar] }
columns:
  title: { personal: false }
  starts_at: { meta: _EventStartDateUTC, type: time, stored: utc, description: When it begins. }
  ends_at: { meta: _EventEndDateUTC, type: time, stored: utc, description: 'When it ends. An all-day event ends at 23:59:59.' }
  is_all_day: { meta: _EventAllDay, type: boolean, description: Whether it takes whole days. }
  venue_id:
    sql: (SELECT meta_value FROM {{postmeta}} WHERE post_id = this.id AND meta_key = '_EventVenueID' AND meta_value <> '0' LIMIT 1)
    type: integer
    description: Its venue, or the first of several.
links:
  venue: { to: events.venues, by: venue_id, back: events }
  author: { to: site.users, by: author_id }
---
relation: events.venues
description: One row for each venue of those events.
post_type: tribe_venue
requires: { plugins: [the-events-calendar] }
columns:
  name: { sql: title, personal: false, description: Its name. }
  city: { meta: _VenueCity, type: name, personal: false, description: Its city. }
  country: { meta: _VenueCountry, type: name, personal: false, description: Its country's name. }
