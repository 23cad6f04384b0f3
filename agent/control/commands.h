/* The one command table. HTTPS, start-up options, triggers and the Java API only parse, and then run a row
 * of it. docs/api.md and docs/openapi.json are made from the rows. */
#pragma once

#include "base/json.h"

#include <jni.h>

/* The vendor's paths differ from ours only in how replies spell a probe's name. Only options may
 * disable a probe. */
enum dialect { DIALECT_OWN, DIALECT_VENDOR, DIALECT_OPTIONS };

enum http_status { HTTP_OK = 200, HTTP_BAD_REQUEST = 400, HTTP_FAILED = 500, HTTP_UNAVAILABLE = 503 };

struct call {
    json_object *parameters; /* an object, checked against the row's list; borrowed */
    json_object *reply;      /* an empty object to fill */
    enum dialect dialect;
    JNIEnv *jni;        /* if the command needs the JVM */
    struct error error; /* the cause, when the status is not HTTP_OK */
};

/* A field of a request or of a reply. Lists of them end with a NULL name. */
struct parameter {
    const char *name; /* "*" stands for any name */
    json_type type;
    const char *help; /* with its unit and its default */
};

struct command {
    const char *name;
    enum http_status (*run)(struct call *call);
    const struct parameter *parameters; /* NULL if it takes none */
    bool slow;      /* may wait for the JVM or a disk: never run it on the server's thread */
    bool needs_jvm; /* runs as a Java thread, which takes a little of the Java heap */
    const char *help;
    const struct parameter *reply; /* NULL for an empty object */
    const char
        *undo; /* of a mode that can be leased: the command that ends it. It needs the JVM; see leases.h */
};

/* Another name for a command, as the vendor's second version has them. */
struct alias {
    const char *name;
    const char *command;
};

/* Both end with a NULL name. */
extern const struct command command_table[];
extern const struct alias command_aliases[];

/* Sets the message and yields the status. */
#define call_fail(call, status, ...) (error_set(&(call)->error, __VA_ARGS__), (status))

/* NULL for an unknown name, with the nearest known one in the error. */
const struct command *command_find(const char *name, struct error *error);
/* Names and types only. `parameters` may be NULL. */
bool command_check(const struct command *command, json_object *parameters, struct error *error);
/* Any thread. `parameters` may be NULL. *reply is the caller's: the answer, or {"error": ...}. */
enum http_status command_run(const struct command *command, enum dialect dialect, json_object *parameters,
                             json_object **reply);
