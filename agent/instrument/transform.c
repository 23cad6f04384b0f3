#include "instrument/transform.h"

#include "analysis/patterns.h"
#include "instrument/ancestry.h"
#include "instrument/ledger.h"
#include "instrument/rewrite/rewriter.h"
#include "jvm/java_text.h"

/* Our own runtime, and what it or the JVM's own machinery cannot bear to have hooks in. */
#define NEVER_REWRITTEN                                                                            \
    "java.lang.Jspike*,java.lang.Object,jdk.internal.misc.Unsafe,sun.misc.Unsafe,jdk.internal.vm." \
    "Continuation*"
#define JDK_LOADERS "jdk.internal.loader.ClassLoaders$PlatformClassLoader,sun.misc.Launcher$ExtClassLoader"
/* The JDK defines these in the application's loaders. */
#define JDK_GENERATED "jdk.internal.reflect.*,sun.reflect.*,jdk.proxy*,com.sun.proxy.*"

struct matching_rule {
    const struct hook_rule *rule;
    size_t set;
};

struct work {
    struct hooked_class class;
    struct transformation *transformation;
    struct ancestry ancestry;
    ARRAY(struct matching_rule) rules; /* those whose patterns match the class's name */
    size_t chosen_sets[MAX_HOOK_SETS]; /* for the method at hand */
    size_t chosen_count;
    size_t methods;
    const char *visible_runtime; /* the last that the class's loader was seen to find */
};

static bool is_jdk_loader(JNIEnv *jni, jobject loader)
{
    char name[NAME_BYTES];
    jclass class = JNI(GetObjectClass, loader);
    jvm_class_name(class, name, sizeof name);
    JNI(DeleteLocalRef, class);
    return patterns_match_name(JDK_LOADERS, name);
}

bool transform_identify(struct offered_class *class, const char *internal_name)
{
    if (internal_name) {
        java_text(class->name, sizeof class->name, internal_name);
        java_class_name(class->name);
    } else {
        jvm_class_name(class->loaded, class->name, sizeof class->name);
    }
    jint loader_hash = 0;
    if (class->loader)
        JVMTI(GetObjectHashCode, class->loader, &loader_hash);
    class->key = hash_bytes(class->name, strlen(class->name)) + (uint32_t)loader_hash;
    class->in_jdk = !class->loader || is_jdk_loader(class->jni, class->loader) ||
                    patterns_match_name(JDK_GENERATED, class->name);
    return !patterns_match_name(NEVER_REWRITTEN, class->name);
}

static bool matches(const char *patterns, const char *name)
{
    return !patterns || patterns_match_name(patterns, name);
}

static void find_rules(struct work *work, const struct hook_set *set, size_t index)
{
    if (set->wants_class && !set->wants_class(set, &work->class))
        return;
    for (size_t i = 0; i < set->rule_count; i++)
        if (matches(set->rules[i].classes, work->class.name))
            (void)array_push(&work->rules, (struct matching_rule){ &set->rules[i], index });
}

static bool has_supertype(struct work *work, const struct hook_rule *rule)
{
    return !rule->supertypes || ancestry_matches(&work->ancestry, rule->supertypes);
}

static struct work work_on(const struct offered_class *class)
{
    return (
        struct work){ .class = { class->name, class->in_jdk },
                      .ancestry = { .jni = class->jni, .loaded = class->loaded, .loader = class->loader } };
}

static void work_release(struct work *work)
{
    ancestry_release(&work->ancestry);
    array_release(&work->rules);
}

bool transform_concerns(const struct offered_class *class, const struct hook_set *set)
{
    struct work work = work_on(class);
    find_rules(&work, set, 0);
    bool concerned = false;
    for (size_t i = 0; i < work.rules.count && !concerned; i++)
        concerned = has_supertype(&work, work.rules.items[i].rule);
    work_release(&work);
    return concerned;
}

/* The supertypes come last, as they may have to be loaded. */
static bool applies(struct work *work, const struct hook_rule *rule, const struct class_method *method)
{
    return (!rule->descriptor ||
            strncmp(method->descriptor, rule->descriptor, strlen(rule->descriptor)) == 0) &&
           matches(rule->methods, method->name) && has_supertype(work, rule);
}

static bool considers(void *context, const struct class_method *method)
{
    struct work *work = context;
    for (size_t i = 0; i < work->rules.count && !(method->access & ACCESS_BRIDGE); i++)
        if (applies(work, work->rules.items[i].rule, method))
            return true;
    return false;
}

/* Loaders must pass java.* on to their parents, but a sandbox's may allow only the names on its list. */
static bool sees_runtime(struct work *work, const struct hook *hook)
{
    if (work->class.in_jdk || hook->runtime_class == work->visible_runtime)
        return true;
    JNIEnv *jni = work->ancestry.jni;
    jclass runtime = ancestry_load(jni, work->ancestry.loader, hook->runtime_class);
    JNI(DeleteLocalRef, runtime);
    if (runtime)
        work->visible_runtime = hook->runtime_class;
    else
        ledger_skipped(work->class.name, NULL, "its class loader hides the hooks' classes");
    return runtime != NULL;
}

static size_t choose(void *context, const struct class_method *method, const struct code *code,
                     struct hook_choice *choices)
{
    struct work *work = context;
    struct hooked_method facts = { &work->class, method->name, method->descriptor,
                                   code->handlers.count != 0 };
    FOR_EACH_INSTRUCTION (at, code) {
        uint16_t line = code->places[at].line;
        facts.first_line = facts.first_line && facts.first_line < line ? facts.first_line : line;
        facts.last_line = MAX(facts.last_line, line);
    }
    work->chosen_count = 0;
    size_t decided = SIZE_MAX;
    for (size_t i = 0; i < work->rules.count; i++) {
        struct matching_rule match = work->rules.items[i];
        if (match.set == decided || !applies(work, match.rule, method))
            continue;
        decided = match.set;
        const struct hook_set *set = work->transformation->sets[match.set];
        struct hook_choice *choice = &choices[work->chosen_count];
        *choice = (struct hook_choice){ match.rule->hook, match.rule->site };
        if ((!set->wants_method || set->wants_method(set, &facts, choice)) &&
            sees_runtime(work, choice->hook))
            work->chosen_sets[work->chosen_count++] = match.set;
    }
    return work->chosen_count;
}

static void report(void *context, const struct class_method *method, const char *reason)
{
    struct work *work = context;
    if (reason) {
        ledger_skipped(work->class.name, method->name, reason);
        return;
    }
    work->methods++;
    for (size_t i = 0; i < work->chosen_count; i++)
        work->transformation->methods[work->chosen_sets[i]]++;
}

static void rewrite(struct work *work, const uint8_t *bytes, size_t length)
{
    struct transformation *transformation = work->transformation;
    int64_t start = clock_monotonic();
    struct class_file file;
    struct error reason;
    work->ancestry.file = &file;
    if (!class_file_parse(&file, bytes, length, &reason) ||
        !rewrite_class(&file, &(struct rewrite_plan){ considers, choose, report, work },
                       &transformation->bytes, &reason)) {
        ledger_skipped(work->class.name, NULL, reason.text);
        buffer_release(&transformation->bytes);
        memset(transformation->methods, 0, sizeof transformation->methods);
        work->methods = 0;
    }
    work->ancestry.file = NULL;
    class_file_release(&file);
    ledger_rewrote(work->methods, clock_monotonic() - start);
}

void transform(const struct offered_class *class, const uint8_t *bytes, size_t length,
               struct transformation *transformation)
{
    struct work work = work_on(class);
    work.transformation = transformation;
    for (size_t i = 0; i < transformation->set_count; i++) {
        size_t before = work.rules.count;
        find_rules(&work, transformation->sets[i], i);
        transformation->concerned[i] = work.rules.count > before;
    }
    if (work.rules.count)
        rewrite(&work, bytes, length);
    work_release(&work);
}
