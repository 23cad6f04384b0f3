#include "server/access.h"

#include "server/peer.h"

#include <mbedtls/constant_time.h>
#include <string.h>

#define SCHEME "Bearer "

static bool has_token(const struct access *access, const struct connection *connection)
{
    char header[2 * TOKEN_SIZE];
    if (!connection_header(connection, WSI_TOKEN_HTTP_AUTHORIZATION, header, sizeof(header)) ||
        strncasecmp(header, SCHEME, strlen(SCHEME)) != 0)
        return false;
    const char *rest = header + strlen(SCHEME);
    char offered[TOKEN_SIZE] =
        ""; /* both are padded with zeros, so not even the length shows in the timing */
    struct error ignored;
    return token_parse(rest, strlen(rest), "", offered, &ignored) &&
           mbedtls_ct_memcmp(offered, access->token, TOKEN_SIZE) == 0;
}

/* An empty header has a length of 0, as an absent one has, but only it can be copied. */
static bool has_origin(const struct connection *connection)
{
    char nothing[1];
    return lws_hdr_total_length(connection->wsi, WSI_TOKEN_ORIGIN) > 0 ||
           lws_hdr_copy_fragment(connection->wsi, nothing, sizeof(nothing), WSI_TOKEN_ORIGIN, 0) == 0;
}

static bool is_own_user(struct connection *connection)
{
    if (!connection->own_user)
        connection->own_user = peer_is_own_user(connection->fd);
    return connection->own_user;
}

int access_check(const struct access *access, struct connection *connection, struct error *error)
{
    if (has_origin(connection)) {
        error_set(error, "web pages may not use this API; send the request without an Origin header");
        return HTTP_STATUS_FORBIDDEN;
    }
    if (!has_token(access, connection) && (access->token_for_all || !is_own_user(connection))) {
        error_set(error,
                  "the token is missing or wrong; send 'Authorization: Bearer TOKEN', with the token that "
                  "`jspike token PID` prints for the JVM's user");
        return HTTP_STATUS_UNAUTHORIZED;
    }
    if (!connection_trust(connection)) {
        error_set(error, "all %d connections are in use; close one and try again", MAX_CONNECTIONS);
        return HTTP_STATUS_SERVICE_UNAVAILABLE;
    }
    return HTTP_STATUS_OK;
}
