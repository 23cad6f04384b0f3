#pragma once

#include "control/commands.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* The reply is a string, in Prometheus's text format. */
enum http_status get_metrics(struct call *call);
