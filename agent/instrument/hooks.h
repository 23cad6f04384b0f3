/* How a feature gets its hooks into classes, loaded ones and those to come, and out again. Until the first
 * hooks_install the agent has no capability to rewrite classes. */
#pragma once

#include "base/json.h"
#include "instrument/hook.h"
#include "jvm/jvm.h"

/* Patterns are globs, separated by commas. A NULL field matches all. */
struct hook_rule {
    const char *classes;    /* patterns of pkg.Class$Inner */
    const char *supertypes; /* patterns, of which the class or one of its ancestors or interfaces must match
                               one. By name, so in any class loader */
    const char *methods;    /* patterns of the bare name; <init> for constructors */
    const char *descriptor; /* how it starts, as "(Ljava/lang/String;" */
    const struct hook *hook;
    int32_t site; /* for HOOK_SITE */
};

struct hooked_class {
    const char *name; /* pkg.Class$Inner */
    bool in_jdk;
};

/* A method that has code, and is no bridge. The texts last for the call only. */
struct hooked_method {
    const struct hooked_class *class;
    const char *name;
    const char *descriptor;
    bool has_handlers;
    uint16_t first_line; /* the lowest and the highest; 0 if the class has no line numbers */
    uint16_t last_line;
};

/* Of a set, a method gets the hook of the first rule that matches. Hooks of several sets nest. The callbacks
 * are optional. They run on any thread that loads a class, several at once, and must not call the JVM. */
struct hook_set {
    const char *name;
    const struct hook_rule *rules;
    size_t rule_count;
    /* Narrows the rules' classes. */
    bool (*wants_class)(const struct hook_set *set, const struct hooked_class *class);
    /* Has the last word on a method that a rule matched, and may change the choice. */
    bool (*wants_method)(const struct hook_set *set, const struct hooked_method *method,
                         struct hook_choice *choice);
    void *context;
};

/* On a Java thread. Define the hooks' runtime classes first. Both retransform the loaded classes concerned,
 * which pauses the JVM and costs Metaspace: to switch often, leave the set in and keep a flag in Java.
 * Installing a set that is in, or removing one that is not, does nothing. The set and all that it points to
 * must stay unchanged until hooks_remove has returned; after that nothing uses it. A call that is under way
 * keeps the code that it began with. */
bool hooks_install(JNIEnv *jni, const struct hook_set *set, struct error *error);
void hooks_remove(JNIEnv *jni, const struct hook_set *set);
/* Retransforms these classes with the hooks that they have, which makes the JIT drop its code for them. Does
 * nothing while no set is installed. */
void hooks_refresh(JNIEnv *jni, const jclass *classes, size_t count);
/* Removes every set, and gives the capability back. */
void hooks_remove_all(JNIEnv *jni);

/* Any thread. How many methods were given the set's hooks since it was installed. */
size_t hooks_method_count(const struct hook_set *set);
/* Adds "rewriting" to the status, once there was any: counts, time, and the methods left alone with reasons.
 */
void hooks_describe(json_object *status);
