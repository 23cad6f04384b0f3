#include "instrument/fast_throws.h"

#include "base/array.h"
#include "instrument/hooks.h"
#include "jvm/guarded.h"
#include "jvm/hotspot_tables.h"

#define FLAG "OmitStackTraceInFastThrow"

enum { TRAP_REASONS = 32 };

static const char *const throwing_reasons[] = { "Deoptimization::Reason_null_check",
                                                "Deoptimization::Reason_range_check",
                                                "Deoptimization::Reason_class_check",
                                                "Deoptimization::Reason_array_check",
                                                "Deoptimization::Reason_div0_check" };

/* Where a method's profile counts the times that its compiled code gave up, by reason. */
struct trap_layout {
    int profile;
    int counts;
    int reasons[COUNT_OF(throwing_reasons)];
};

static bool suspended;

static bool has_trapped(const struct trap_layout *layout, jmethodID id)
{
    uintptr_t method = guarded_word((uintptr_t)id);
    uintptr_t profile = method ? guarded_word(method + layout->profile) : 0;
    uint8_t counts[TRAP_REASONS];
    if (!profile || !guarded_copy(counts, profile + layout->counts, sizeof counts))
        return false;
    for (size_t i = 0; i < COUNT_OF(layout->reasons); i++)
        if (counts[layout->reasons[i]])
            return true;
    return false;
}

/* The JDK's own classes are left out: all of them have trapped at some time, and all code depends on them. */
static bool may_throw_fast(JNIEnv *jni, const struct trap_layout *layout, jclass class)
{
    jobject loader = NULL;
    jint count = 0;
    jmethodID *methods = NULL;
    JVMTI(GetClassLoader, class, &loader);
    if (!loader)
        return false;
    JNI(DeleteLocalRef, loader);
    if (JVMTI(GetClassMethods, class, &count, &methods) != JVMTI_ERROR_NONE)
        return false;
    bool trapped = false;
    for (jint i = 0; i < count && !trapped; i++)
        trapped = has_trapped(layout, methods[i]);
    jvm_deallocate(methods);
    return trapped;
}

/* The flag only steers new compilations. The JIT treats a throw as hot only after that method's code has
 * trapped on it, and retransforming a class discards all code that was compiled from it. */
static bool recompile_throwers(JNIEnv *jni)
{
    struct trap_layout layout = {
        hotspot_offset("Method::_method_data"),
        hotspot_offset(
            "MethodData::_compiler_counters._trap_hist._array[0]|MethodData::_trap_hist._array[0]")
    };
    bool known = layout.profile != ABSENT && layout.counts != ABSENT;
    for (size_t i = 0; i < COUNT_OF(throwing_reasons); i++) {
        layout.reasons[i] = hotspot_constant(throwing_reasons[i], TRAP_REASONS);
        known &= layout.reasons[i] < TRAP_REASONS;
    }
    jint count = 0;
    jclass *classes = NULL;
    if (!known || JNI(PushLocalFrame, 16) != JNI_OK)
        return false;
    bool listed = JVMTI(GetLoadedClasses, &count, &classes) == JVMTI_ERROR_NONE;
    size_t chosen = 0;
    for (jint i = 0; listed && i < count; i++)
        if (may_throw_fast(jni, &layout, classes[i]))
            classes[chosen++] = classes[i];
    hooks_refresh(jni, classes, chosen);
    jvm_deallocate(classes);
    JNI(PopLocalFrame, NULL);
    return listed;
}

bool fast_throws_suspend(JNIEnv *jni)
{
    suspended = hotspot_flag(FLAG);
    if (!suspended)
        return true;
    hotspot_flag_set(FLAG, false);
    return recompile_throwers(jni);
}

void fast_throws_resume(JNIEnv *jni)
{
    if (!suspended)
        return;
    suspended = false;
    hotspot_flag_set(FLAG, true);
    /* Code that was compiled meanwhile would leave it to the interpreter to throw, for good. */
    recompile_throwers(jni);
}
