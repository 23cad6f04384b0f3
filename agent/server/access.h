/* Who may use the server. docs/access.md gives the rules and their reasons. */
#pragma once

#include "base/credentials.h"
#include "server/connection.h"

#include <stdatomic.h>

struct access {
    char token[TOKEN_SIZE];
    atomic_bool token_for_all;
};

/* For every request, while its headers are at hand. Returns 200, or the refusal's status with the cause. */
int access_check(const struct access *access, struct connection *connection, struct error *error);
