#include "instrument/hooks.h"

#include "instrument/ledger.h"
#include "instrument/transform.h"

#include <pthread.h>
#include <stdio.h>

/* Each batch is one pause of the JVM. */
enum { BATCH_CLASSES = 1000 };

struct installed {
    const struct hook_set *set; /* NULL for a free place */
    bool active;
    struct map classes; /* by key, each that it was offered: 1 more than the methods that got its hooks */
    size_t methods;
};

/* An environment of its own, so that the agent's main one never holds the capability. */
static jvmtiEnv *ti;
static const jvmtiCapabilities capability = { .can_retransform_classes = 1 };
static struct installed installed[MAX_HOOK_SETS];

/* `changing` lets one install or removal run at a time. Threads that transform a class read-lock `in_use`,
 * again if that loads another class, which glibc's default of preferring readers allows. `counting` guards
 * the rest. */
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t in_use = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t counting = PTHREAD_MUTEX_INITIALIZER;

static uint32_t look_up(const struct installed *entry, uint64_t key)
{
    pthread_mutex_lock(&counting);
    uint32_t value = map_get(&entry->classes, key);
    pthread_mutex_unlock(&counting);
    return value;
}

static void record(struct installed *entry, uint64_t key, uint32_t methods)
{
    pthread_mutex_lock(&counting);
    uint32_t before = map_get(&entry->classes, key);
    if (map_put(&entry->classes, key, methods + 1))
        entry->methods += (size_t)methods + 1 - MAX(before, 1);
    pthread_mutex_unlock(&counting);
}

static void JNICALL on_class_file(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint length, const unsigned char *bytes,
                                  jint *new_length, unsigned char **new_bytes)
{
    (void)domain;
    struct offered_class class = { jni, redefined, loader };
    struct class_file file = { 0 };
    /* A loader need not say what it defines. */
    if (!name && class_file_parse(&file, bytes, (size_t)length, &(struct error){ 0 }))
        name = class_name_at(&file, file.this_class);
    bool allowed = name && transform_identify(&class, name);
    class_file_release(&file);
    if (!allowed)
        return;

    struct transformation result = { 0 };
    struct installed *entries[MAX_HOOK_SETS];
    pthread_rwlock_rdlock(&in_use);
    for (size_t i = 0; i < MAX_HOOK_SETS; i++) {
        if (installed[i].active) {
            entries[result.set_count] = &installed[i];
            result.sets[result.set_count++] = installed[i].set;
        }
    }
    size_t count = result.set_count;
    transform(&class, bytes, (size_t)length, &result);
    for (size_t i = 0; i < count; i++)
        if (result.concerned[i])
            record(entries[i], class.key, result.methods[i]);
    pthread_rwlock_unlock(&in_use);

    if (result.bytes.length &&
        (*env)->Allocate(env, (jlong)result.bytes.length, new_bytes) == JVMTI_ERROR_NONE) {
        memcpy(*new_bytes, result.bytes.data, result.bytes.length);
        *new_length = (jint)result.bytes.length;
    }
    buffer_release(&result.bytes);
}

static bool take_capability(struct error *error)
{
    if (!ti && (*jvm.vm)->GetEnv(jvm.vm, (void **)&ti, JVMTI_VERSION_1_2) != JNI_OK)
        return fail(error, "this JVM gives no further JVMTI environment, so classes cannot be rewritten");
    if ((*ti)->AddCapabilities(ti, &capability) != JVMTI_ERROR_NONE)
        return fail(error, "this JVM does not let classes be retransformed");
    jvmtiEventCallbacks callbacks = { .ClassFileLoadHook = on_class_file };
    (*ti)->SetEventCallbacks(ti, &callbacks, sizeof callbacks);
    (*ti)->SetEventNotificationMode(ti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL);
    return true;
}

static bool any_installed(void)
{
    for (size_t i = 0; i < MAX_HOOK_SETS; i++)
        if (installed[i].set)
            return true;
    return false;
}

static void give_up_capability(void)
{
    (*ti)->SetEventNotificationMode(ti, JVMTI_DISABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL);
    (*ti)->RelinquishCapabilities(ti, &capability);
}

static bool identify_loaded(JNIEnv *jni, jclass loaded, struct offered_class *class)
{
    enum { UNFIT = JVMTI_CLASS_STATUS_ERROR | JVMTI_CLASS_STATUS_ARRAY | JVMTI_CLASS_STATUS_PRIMITIVE };
    *class = (struct offered_class){ jni, loaded };
    jboolean modifiable = JNI_FALSE;
    jint status = 0;
    JVMTI(IsModifiableClass, loaded, &modifiable);
    JVMTI(GetClassStatus, loaded, &status);
    if (!modifiable || status & UNFIT)
        return false;
    JVMTI(GetClassLoader, loaded, &class->loader);
    /* JDK 8 calls its lambdas' classes modifiable, and breaks them if taken at its word. */
    bool allowed = transform_identify(class, NULL) && !strstr(class->name, "$$Lambda");
    JNI(DeleteLocalRef, class->loader);
    class->loader = NULL;
    return allowed;
}

static void report_refusal(JNIEnv *jni, struct installed *entry, jclass loaded, jvmtiError refusal)
{
    struct offered_class class;
    char *code = NULL;
    char reason[128];
    if (!identify_loaded(jni, loaded, &class))
        return;
    JVMTI(GetErrorName, refusal, &code);
    snprintf(reason, sizeof reason, "the JVM would not retransform it (%s)", code ? code : "no reason given");
    jvm_deallocate(code);
    ledger_skipped(class.name, NULL, reason);
    if (entry)
        record(entry, class.key, 0);
}

/* One class that the JVM refuses, as it does one that cannot be linked, fails its whole batch. */
static void retransform(JNIEnv *jni, struct installed *entry, const jclass *classes, size_t count)
{
    if (count <= BATCH_CLASSES) {
        int64_t start = clock_monotonic();
        jvmtiError refusal = (*ti)->RetransformClasses(ti, (jint)count, classes);
        jvm_threw(jni);
        ledger_retransformed(refusal ? 0 : count, clock_monotonic() - start);
        if (refusal && count == 1)
            report_refusal(jni, entry, classes[0], refusal);
        if (!refusal || count == 1 || refusal == JVMTI_ERROR_WRONG_PHASE)
            return;
    }
    retransform(jni, entry, classes, count / 2);
    retransform(jni, entry, classes + count / 2, count - count / 2);
}

static bool is_out_of_date(JNIEnv *jni, const struct installed *entry, jclass loaded, uint64_t *key)
{
    struct offered_class class;
    if (!identify_loaded(jni, loaded, &class))
        return false;
    *key = class.key;
    uint32_t state = look_up(entry, class.key);
    return entry->active ? !state && transform_concerns(&class, entry->set) : state > 1;
}

/* Retransforms the loaded classes that lack an active set's hooks, or still have an inactive one's. */
static void catch_up(JNIEnv *jni, struct installed *entry)
{
    jint count = 0;
    jclass *classes = NULL;
    if (JNI(PushLocalFrame, 16) != JNI_OK) {
        jvm_threw(jni);
        return;
    }
    JVMTI(GetLoadedClasses, &count, &classes);
    JNI(EnsureLocalCapacity, count + 16);
    jvm_threw(jni);
    size_t chosen = 0;
    for (jint i = 0; i < count; i++) {
        uint64_t key = 0;
        if (!is_out_of_date(jni, entry, classes[i], &key))
            continue;
        classes[chosen++] = classes[i];
        if (!entry->active)
            record(entry, key, 0);
    }
    if (chosen)
        retransform(jni, entry, classes, chosen);
    jvm_deallocate(classes);
    JNI(PopLocalFrame, NULL);
}

static void set_active(JNIEnv *jni, struct installed *entry, bool active)
{
    pthread_rwlock_wrlock(&in_use);
    entry->active = active;
    pthread_rwlock_unlock(&in_use);
    /* A class that was past the hook but not yet listed as loaded is found by a second look. */
    catch_up(jni, entry);
    catch_up(jni, entry);
}

static struct installed *find(const struct hook_set *set)
{
    for (size_t i = 0; i < MAX_HOOK_SETS; i++)
        if (installed[i].set == set)
            return &installed[i];
    return NULL;
}

static void assign(struct installed *entry, const struct hook_set *set)
{
    pthread_mutex_lock(&counting);
    map_release(&entry->classes);
    entry->set = set;
    entry->methods = 0;
    pthread_mutex_unlock(&counting);
}

static bool install(JNIEnv *jni, const struct hook_set *set, struct error *error)
{
    struct installed *entry = find(NULL);
    if (!entry)
        return fail(error, "%s needs hooks, and %d sets of them are the most; stop a probe or a region first",
                    set->name, MAX_HOOK_SETS);
    if (!take_capability(error))
        return false;
    assign(entry, set);
    set_active(jni, entry, true);
    return true;
}

bool hooks_install(JNIEnv *jni, const struct hook_set *set, struct error *error)
{
    pthread_mutex_lock(&changing);
    bool done = find(set) || install(jni, set, error);
    pthread_mutex_unlock(&changing);
    return done;
}

static void uninstall(JNIEnv *jni, struct installed *entry)
{
    if (!entry || !entry->set)
        return;
    set_active(jni, entry, false);
    assign(entry, NULL);
    if (!any_installed())
        give_up_capability();
}

void hooks_remove(JNIEnv *jni, const struct hook_set *set)
{
    pthread_mutex_lock(&changing);
    uninstall(jni, find(set));
    pthread_mutex_unlock(&changing);
}

void hooks_refresh(JNIEnv *jni, const jclass *classes, size_t count)
{
    pthread_mutex_lock(&changing);
    if (count && any_installed())
        retransform(jni, NULL, classes, count);
    pthread_mutex_unlock(&changing);
}

void hooks_remove_all(JNIEnv *jni)
{
    pthread_mutex_lock(&changing);
    for (size_t i = 0; i < MAX_HOOK_SETS; i++)
        uninstall(jni, &installed[i]);
    pthread_mutex_unlock(&changing);
}

size_t hooks_method_count(const struct hook_set *set)
{
    pthread_mutex_lock(&counting);
    const struct installed *entry = find(set);
    size_t methods = entry ? entry->methods : 0;
    pthread_mutex_unlock(&counting);
    return methods;
}

void hooks_describe(json_object *status)
{
    size_t methods = 0;
    pthread_mutex_lock(&counting);
    for (size_t i = 0; i < MAX_HOOK_SETS; i++)
        methods += installed[i].methods;
    pthread_mutex_unlock(&counting);
    ledger_describe(status, methods);
}
