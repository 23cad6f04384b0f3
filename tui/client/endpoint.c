#include "client/endpoint.h"

#include "base/array.h"
#include "client/discovery.h"
#include "client/exchange.h"
#include "client/trust.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TOKEN_VARIABLE "JSPIKE_TOKEN"

enum { HOST_SIZE = 256, MAX_PORT = 65535 };

static bool in_other_network(pid_t pid)
{
    char path[40];
    snprintf(path, sizeof(path), "/proc/%d/ns/net", pid);
    struct stat ours, theirs;
    return stat("/proc/self/ns/net", &ours) == 0 && stat(path, &theirs) == 0 && ours.st_ino != theirs.st_ino;
}

enum agent_state endpoint_of_process(pid_t pid, struct endpoint *endpoint, struct error *error)
{
    struct endpoint_file file;
    bool found;
    if (!endpoint_file_read(pid, &file, &found, error))
        return AGENT_FAILED;
    if (!found) {
        error_set(error, "process %d has no agent; run `jspike attach %d` first", pid, pid);
        return AGENT_ABSENT;
    }
    if (file.error.text[0]) {
        error_set(error, "the agent in process %d cannot be reached: %s", pid, file.error.text);
        return AGENT_FAILED;
    }
    if (!file.port) {
        error_set(error, "the agent in process %d is still starting; try again", pid);
        return AGENT_STARTING;
    }
    *endpoint = (struct endpoint){ .port = file.port, .pid = pid, .other_network = in_other_network(pid) };
    snprintf(endpoint->name, sizeof(endpoint->name), "the agent in process %d", pid);
    snprintf(endpoint->host, sizeof(endpoint->host), "%s", file.address);
    memcpy(endpoint->token, file.token, sizeof(endpoint->token));
    memcpy(endpoint->fingerprint, file.fingerprint, sizeof(endpoint->fingerprint));
    return AGENT_READY;
}

/* The port may be out of range. */
static bool split_address(const char *text, char host[HOST_SIZE], long *port)
{
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return false;
    bool bracketed = text[0] == '[' && colon[-1] == ']';
    int length = (int)(colon - text) - 2 * bracketed;
    if (length < 1 || length >= HOST_SIZE)
        return false;
    snprintf(host, HOST_SIZE, "%.*s", length, text + bracketed);
    *port = strtol(colon + 1, NULL, 10);
    return !strpbrk(host, bracketed ? "/ \t\r\n[]" : ":/ \t\r\n[]");
}

bool endpoint_is_address(const char *text)
{
    char host[HOST_SIZE];
    long port;
    return split_address(text, host, &port);
}

static bool find_token(const struct endpoint_options *options, char token[TOKEN_SIZE], struct error *error)
{
    const char *variable = getenv(TOKEN_VARIABLE);
    if (options->token_file)
        return token_read_file(options->token_file, token, error);
    return !variable || !*variable || token_parse(variable, strlen(variable), TOKEN_VARIABLE, token, error);
}

/* Leaves in the endpoint the first of the host's addresses at which a TLS server answers. */
static bool reach(const char *host, struct endpoint *endpoint, struct buffer *certificate,
                  struct error *error)
{
    struct addrinfo *addresses;
    int status = getaddrinfo(host, NULL, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &addresses);
    if (status != 0)
        return fail(error, "cannot find the host %s: %s; check its name", host, gai_strerror(status));
    bool reached = false;
    error_set(error, "the host %s has no usable address; give a numeric one", host);
    for (struct addrinfo *each = addresses; each && !reached; each = each->ai_next)
        reached = getnameinfo(each->ai_addr, each->ai_addrlen, endpoint->host, sizeof(endpoint->host), NULL,
                              0, NI_NUMERICHOST) == 0 &&
                  exchange_fetch_certificate(endpoint, certificate, error);
    freeaddrinfo(addresses);
    return reached;
}

/*
 * Finds the local agent that has this certificate, and takes its token if we have none. Any process can claim
 * a certificate, so another user's word never decides who gets a token of ours.
 */
static bool adopt_local_agent(struct endpoint *endpoint)
{
    struct jvm_list jvms = { 0 };
    struct error ignored;
    discovery_scan(&jvms, &ignored);
    for (size_t i = 0; i < jvms.count && !endpoint->pid; i++) {
        struct endpoint local;
        if ((endpoint->token[0] && jvms.items[i].uid != geteuid()) ||
            endpoint_of_process(jvms.items[i].pid, &local, &ignored) != AGENT_READY ||
            strcmp(local.fingerprint, endpoint->fingerprint) != 0)
            continue;
        endpoint->pid = local.pid;
        if (!endpoint->token[0])
            memcpy(endpoint->token, local.token, sizeof(endpoint->token));
    }
    array_release(&jvms);
    return endpoint->pid;
}

static bool decide_trust(const char *address, const char *host, const struct buffer *certificate,
                         const struct endpoint_options *options, struct endpoint *endpoint,
                         struct error *error)
{
    if (certificate->failed || !fingerprint_of(certificate->data, certificate->length, endpoint->fingerprint))
        return fail(error, "cannot read the certificate of %s; try again", address);
    char expected[FINGERPRINT_SIZE];
    if (options->fingerprint && !fingerprint_parse(options->fingerprint, expected, error))
        return false;
    if (options->fingerprint && strcmp(expected, endpoint->fingerprint) != 0)
        return fail(
            error,
            "the certificate of %s has another fingerprint, so nothing was sent; each start of a JVM makes "
            "a new one, which `jspike token PID` prints on its host",
            address);
    if (options->cacert && !trust_by_authority(certificate, host, options->cacert, error))
        return false;
    return adopt_local_agent(endpoint) || options->fingerprint || options->cacert ||
           trust_by_asking(address, endpoint->fingerprint, error);
}

bool endpoint_of_address(const char *address, const struct endpoint_options *options,
                         struct endpoint *endpoint, struct error *error)
{
    char host[HOST_SIZE];
    long port;
    if (!split_address(address, host, &port) || port < 1 || port > MAX_PORT)
        return fail(error, "%s is not an address; write HOST:PORT, with a port from 1 to %d", address,
                    MAX_PORT);
    *endpoint = (struct endpoint){ .port = (int)port };
    snprintf(endpoint->name, sizeof(endpoint->name), "the agent at %s", address);

    struct buffer certificate = { 0 };
    bool usable = find_token(options, endpoint->token, error) && reach(host, endpoint, &certificate, error) &&
                  decide_trust(address, host, &certificate, options, endpoint, error);
    buffer_release(&certificate);
    return usable;
}
