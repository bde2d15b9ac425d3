prompt: flavor/site-check-up
label: Site check-up
description: What on the site needs attention, the most urgent first.
needs: [flavor/site-info, flavor/site-health, flavor/content-query]
text: |
  Give my site a check-up.

  1. flavor-site-info, for what the site is and today's date.
  2. flavor-site-health, for updates, stuck jobs, the database's size and risky settings.
  3. flavor-content-query, for when something was last published. Then send status pending, and status future: a future
     post whose date is past has missed its schedule.
  4. If you have flavor-products-query, send missing price,image for unfinished products, and then low_stock true.
  5. If you have flavor-orders-query, send status failed,on-hold with period last_30_days.

  List what needs attention, the most urgent first, each with its evidence and with where in wp-admin to mend it. Then say in one
  line what is fine, and name what you could not check. These tools read only the database, so they cannot see files, backups,
  speed or malware.
