/* The JVM's entry points. They always report success: a JVM must start, or go on, whatever happens to its
 * profiler. */
#include "control/lifecycle.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

typedef jint JNICALL entry_point(JavaVM *vm, char *options, void *reserved);

static int find_first_copy(struct dl_phdr_info *info, size_t size, void *path)
{
    (void)size;
    if (strncmp(basename(info->dlpi_name), "libjspike", strlen("libjspike")) != 0)
        return 0;
    *(const char **)path = info->dlpi_name;
    return 1;
}

/* Two copies from two paths would sample everything twice, so all calls go to the one that was loaded first.
 */
static entry_point *other_copy(const char *entry_name)
{
    const char *path = NULL;
    dl_iterate_phdr(find_first_copy, (void *)&path);
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *entry = library ? dlsym(library, entry_name) : NULL;
    Dl_info theirs;
    Dl_info ours;
    bool is_other = entry && dladdr(entry, &theirs) && dladdr((void *)other_copy, &ours) &&
                    theirs.dli_fbase != ours.dli_fbase;
    return is_other ? (entry_point *)entry : NULL;
}

static jint enter(JavaVM *vm, char *options, bool attached)
{
    entry_point *other = other_copy(attached ? "Agent_OnAttach" : "Agent_OnLoad");
    if (other)
        return other(vm, options, NULL);
    lifecycle_load(vm, options, attached);
    return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    return enter(vm, options, false);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    return enter(vm, options, true);
}
