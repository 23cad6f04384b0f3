/* The JVMs on this machine, found through /proc alone: neither perf data nor a JDK tool is needed. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The texts come from other processes: make them harmless before showing them. */
struct jvm {
    pid_t pid;
    pid_t inner_pid; /* what the JVM calls itself, which differs in a container */
    uid_t uid;       /* effective, as is gid */
    gid_t gid;
    uint64_t start_ticks; /* tells this process from a later one with the same pid */
    char user[40];
    char name[256]; /* main class, jar, module or tool */
    char jdk[32];   /* such as "17.0.15" or "1.8.0_452"; empty if unknown */
    int64_t uptime;
    int64_t cpu_time;
    double
        cpu_percent; /* of one core, since the previous scan into the same list; at first since its start */
    int64_t resident_bytes;
    bool has_agent;
    int port;        /* the agent's; 0 unless it listens */
    bool stopped;    /* by a signal or a debugger */
    bool restricted; /* another user's: taken for a JVM by its threads, with `jdk` and `has_agent` unknown */
};

struct jvm_list {
    struct jvm *items; /* by rising pid */
    size_t count;
    size_t capacity;
};

/* Replaces the content of `list`, which starts zeroed. Takes a few milliseconds. Free with array_release. */
bool discovery_scan(struct jvm_list *list, struct error *error);

/* Describes one process, or says why it is not a JVM. */
bool discovery_inspect(pid_t pid, struct jvm *jvm, struct error *error);
