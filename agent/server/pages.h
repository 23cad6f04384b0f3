/* What collectors GET. A page is a command whose parameters are the query string, and whose reply is a
 * string. */
#pragma once

#include "server/connection.h"

struct page {
    struct command command; /* its name is the path */
    const char *content_type;
};

/* NULL if the path is not a page's. */
const struct page *page_find(const char *path);
/* While the request's headers are at hand. NULL for a query string that is too long or not plain text. */
json_object *page_parameters(const struct connection *connection, struct error *error);
