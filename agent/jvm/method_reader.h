/* Reads methods' names and lines, and compiled code's inlining, straight from HotSpot's metadata. It never
 * calls the JVM, so it works during a pause. Memory that was freed meanwhile makes it fail, not fault. */
#pragma once

#include "jvm/walker.h"

enum { MAX_SCOPES = 256, UNKNOWN_BCI = -2 };

struct scope {
    uintptr_t method;
    int32_t bci;
};

struct method_names {
    char owner[NAME_BYTES];
    char name[NAME_BYTES];
};

/* Starts fetching what method_scopes reads first. */
void method_prefetch(struct raw_frame frame);
/* The methods that an interpreted or compiled frame stands for, innermost first. 0 if its code is gone. */
size_t method_scopes(struct raw_frame frame, struct scope scopes[MAX_SCOPES]);
bool method_read_names(uintptr_t method, struct method_names *names);
/* Changes when redefining a class has freed a method and put another in its place. */
uint32_t method_fingerprint(uintptr_t method);
/* Of a Klass. It needs the layout, so it fails unless our own walker is in use. */
bool class_read_name(uintptr_t class, char name[NAME_BYTES]);
/* Whether only a few classes came before its own in its loader. */
bool method_has_small_loader(uintptr_t method);
/* 0 if unknown. */
uint32_t method_line(uintptr_t method, int32_t bci);
