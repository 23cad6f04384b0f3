/* libwebsockets, whose `enum http_status` would clash with the command table's. */
#pragma once

#define http_status lws_http_status
#include <libwebsockets.h>
#undef http_status
