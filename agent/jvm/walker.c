#include "jvm/walker.h"

#include "jvm/asgct_walker.h"
#include "jvm/frame_walker.h"
#include "jvm/guarded.h"
#include "jvm/hotspot_tables.h"
#include "jvm/layout.h"
#include "jvm/method_reader.h"
#include "jvm/native_libraries.h"
#include "jvm/stub_names.h"
#include "jvm/virtual_threads.h"

#include <string.h>

const struct walker *walker;

enum { CHECK_LINE = 42 };

/* class jspike.WalkerCheck { static native void inner(); static void outer() { inner(); } }, with the call on
 * line 42: a stack whose every detail is known. */
static const char check_class[] = "\xca\xfe\xba\xbe\0\0\0\x31\0\x0c"  /* version 49; 11 constants */
                                  "\1\0\x12jspike/WalkerCheck\7\0\1"  /* 1, 2 */
                                  "\1\0\x10java/lang/Object\7\0\3"    /* 3, 4 */
                                  "\1\0\5inner\1\0\5outer\1\0\3()V"   /* 5, 6, 7 */
                                  "\x0c\0\5\0\7\x0a\0\2\0\x08"        /* 8, 9: the call's target */
                                  "\1\0\4Code\1\0\x0fLineNumberTable" /* 10, 11 */
                                  "\0\x30\0\2\0\4\0\0\0\0\0\2"        /* no interfaces or fields; 2 methods */
                                  "\1\x08\0\5\0\7\0\0"                /* inner */
                                  "\0\x08\0\6\0\7\0\1\0\x0a\0\0\0\x1c" /* outer, and its code */
                                  "\0\0\0\0\0\0\0\4\xb8\0\x09\xb1\0\0" /* invokestatic, return */
                                  "\0\1\0\x0b\0\0\0\6\0\1\0\0\0\x2a"   /* its line */
                                  "\0\0";

static bool check_passed;

static bool frame_is(struct raw_frame frame, const char *name, uint32_t line)
{
    struct scope scopes[MAX_SCOPES];
    struct method_names names;
    return method_scopes(frame, scopes) == 1 && method_read_names(scopes[0].method, &names) &&
           strcmp(names.owner, "jspike.WalkerCheck") == 0 && strcmp(names.name, name) == 0 &&
           method_line(scopes[0].method, scopes[0].bci) == line;
}

static void JNICALL check_inner(JNIEnv *jni, jclass class)
{
    (void)class;
    jthread self = NULL;
    JVMTI(GetCurrentThread, &self);
    struct java_thread thread = java_thread_of(jni, self);
    struct raw_frame *frames = malloc(RAW_STACK_FRAMES * sizeof *frames);
    size_t depth = 0;
    check_passed = frames && frame_walker.walk_resting(&thread, self, frames, &depth) && depth == 2 &&
                   frame_is(frames[0], "inner", 0) && frame_is(frames[1], "outer", CHECK_LINE);
    free(frames);
}

static bool check_walker(JNIEnv *jni, struct error *error)
{
    JNINativeMethod inner = { "inner", "()V", (void *)check_inner };
    jclass class = JNI(DefineClass, NULL, NULL, (const jbyte *)check_class, sizeof check_class - 1);
    if (class && JNI(RegisterNatives, class, &inner, 1) == JNI_OK)
        jvm_call_static(jni, class, "outer", "()V");
    return !jvm_threw_error(jni, "its check did not run", error) &&
           (check_passed || fail(error, "it misread a known stack"));
}

static bool start_own(JNIEnv *jni, struct error *error)
{
    if (hotspot_flag("CheckJNICalls"))
        return fail(error, "-Xcheck:jni objects to its fault handler");
    if (!guard_install(error) || !layout_read(error))
        return false;
    native_libraries_refresh();
    frame_walker_init();
    if (!check_walker(jni, error))
        return false;
    virtual_threads_init(jni);
    stub_names_start();
    return true;
}

bool walker_choose(JNIEnv *jni, bool own_wanted, struct error *reason)
{
    bool own = own_wanted ? start_own(jni, reason) : fail(reason, "walker=asgct was given");
    if (!own)
        asgct_start();
    walker = own ? &frame_walker : &asgct_walker;
    return own;
}
