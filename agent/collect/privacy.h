/* What probes leave out of the texts that they record. Both work in place, and never lengthen the text. */
#pragma once

#include <stdbool.h>

/* Literals become `?`, comments go, and white space becomes single spaces. Where dialects disagree on where a
 * literal ends, the rest of the statement goes too. */
void privacy_scrub_sql(char *sql);
/* Drops the user and password, and unless `keep_query`, the query, the fragment and ;parameters. */
void privacy_scrub_url(char *url, bool keep_query);
