/* Patterns by which users choose methods: globs separated by commas, each of a package, a class or a method,
 * as com.acme.*, Cart or com.acme.Cart.total. They match as those of --focus do. */
#pragma once

#include "base/error.h"

enum { METHOD_PATTERNS_BYTES = 4096 };

/* The error names the pattern. */
bool method_patterns_check(const char *patterns, struct error *error);
bool method_patterns_match(const char *patterns, const char *class, const char *method);
/* False only if they match none of the class's methods. */
bool method_patterns_may_match(const char *patterns, const char *class);
