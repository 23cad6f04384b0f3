/* The options that say where the agent listens, and who may call. */
#include "control/options/parsing.h"

#include "control/whole_number.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>

static bool parse_ports(const char *text, struct options *options, struct error *error)
{
    char first_text[32];
    snprintf(first_text, sizeof first_text, "%.*s", (int)strcspn(text, "-"), text);
    const char *dash = strchr(text, '-');
    int64_t first = 0;
    int64_t last = 0;
    if (!parse_whole_number(first_text, 0, UINT16_MAX, &first, error) ||
        (dash && !parse_whole_number(dash + 1, first, UINT16_MAX, &last, error)))
        return false;
    options->first_port = (int)first;
    options->last_port = (int)last;
    return true;
}

static bool parse_port(struct parsing *parsing)
{
    return parse_ports(parsing->value, &parsing->options, &parsing->error);
}

static bool parse_listen(struct parsing *parsing)
{
    char *address = parsing->options.listen;
    if (!parse_text(parsing, address, sizeof parsing->options.listen))
        return false;
    for (char *at = address; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    char *port = strrchr(address, ':');
    bool bracketed = address[0] == '[' && strchr(address, ']');
    if (port && (bracketed ? port[-1] == ']' : port == strchr(address, ':'))) {
        *port = 0;
        if (!parse_ports(port + 1, &parsing->options, &parsing->error))
            return false;
    }
    if (bracketed) {
        *strchr(address, ']') = 0;
        memmove(address, address + 1, strlen(address));
    }
    struct in6_addr binary;
    return is(address, "all") || is(address, "localhost") || inet_pton(AF_INET, address, &binary) == 1 ||
           inet_pton(AF_INET6, address, &binary) == 1 ||
           fail(&parsing->error, "it is localhost, all or a numeric address, with :PORT if you like");
}

static bool parse_only_local(struct parsing *parsing)
{
    bool wanted = false;
    bool parsed = parse_flag(parsing, &wanted);
    if (wanted)
        parsing->options.listen[0] = 0;
    return parsed;
}

static bool parse_auth(struct parsing *parsing)
{
    /* Whoever writes auth= wants more protection than the default, so a typing error must not leave less. */
    parsing->options.token_for_all = true;
    if (!is(parsing->value, "token"))
        options_report("auth", "its one value is token, which is now in effect");
    return true;
}

static bool parse_token_file(struct parsing *parsing)
{
    return parse_path(parsing, parsing->options.token_file);
}

#define NO_BROKER "the agent calls no broker; reach its port directly or through a tunnel"
#define NO_CERTIFICATE "the agent makes its own certificate; check it by its fingerprint"

const struct option access_options[] = { { "port", parse_port },
                                         { "listen", parse_listen },
                                         { "onlylocal", parse_only_local },
                                         { "auth", parse_auth },
                                         { "token_file", parse_token_file },
                                         { "broker_url", parse_needless, NO_BROKER },
                                         { "broker_token", parse_needless, NO_BROKER },
                                         { "ssl_certificate", parse_needless, NO_CERTIFICATE },
                                         { "ssl_certificate_key", parse_needless, NO_CERTIFICATE },
                                         { 0 } };
