slug: site/explore
label: Explore
description: List, count and sum anything on this site, with no SQL. For revenue, use the sales report.
capability: manage_options
# The relations that this tool reaches. To leave one out, write ['*', '!site.users'].
explore: ['*']
