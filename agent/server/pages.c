#include "server/pages.h"

#include "control/metrics.h"
#include "control/queries.h"

#include <string.h>

static const struct page pages[] = {
    { { "/metrics", get_metrics }, METRICS_CONTENT_TYPE },
    { { "/debug/pprof/profile", get_pprof, pprof_parameters, .slow = true }, "application/octet-stream" },
};

const struct page *page_find(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        if (strcmp(path, pages[i].command.name) == 0)
            return &pages[i];
    return NULL;
}

json_object *page_parameters(const struct connection *connection, struct error *error)
{
    json_object *parameters = json_object_new_object();
    char text[256];
    for (int i = 0; lws_hdr_fragment_length(connection->wsi, WSI_TOKEN_HTTP_URI_ARGS, i) > 0; i++) {
        if (lws_hdr_copy_fragment(connection->wsi, text, sizeof text, WSI_TOKEN_HTTP_URI_ARGS, i) < 0 ||
            !is_printable_ascii(text)) {
            error_set(error, "each part of the query must be NAME=VALUE, in under %zu plain characters",
                      sizeof text);
            json_object_put(parameters);
            return NULL;
        }
        char *value = text, *name = strsep(&value, "=");
        json_put_text(parameters, name, value ? value : "");
    }
    if (!parameters)
        error_set(error, "out of memory");
    return parameters;
}
