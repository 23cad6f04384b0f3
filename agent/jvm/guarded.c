#include "jvm/guarded.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

static bool copy_by_kernel(void *to, uintptr_t from, size_t length)
{
    struct iovec local = { to, length };
    struct iovec remote = { (void *)from, length };
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)length;
}

#ifdef __x86_64__

struct guard {
    int32_t instruction; /* both are relative to themselves */
    int32_t next;
};

/* The linker defines these for a section whose name is an identifier. */
extern const struct guard __start_jspike_guards[] __attribute__((visibility("hidden")));
extern const struct guard __stop_jspike_guards[] __attribute__((visibility("hidden")));

static atomic_bool installed;
static struct sigaction previous_segv;
static struct sigaction previous_bus;

static greg_t absolute(const int32_t *relative)
{
    return (greg_t)relative + *relative;
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    extern const char __ehdr_start[] __attribute__((visibility("hidden")));
    greg_t *pc = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    /* Nearly all faults are the JVM's own null checks and safepoint polls, which must not pay for the search.
     * Our code lies between our file's header and its read-only data. */
    if (*pc > (greg_t)__ehdr_start && *pc < (greg_t)__start_jspike_guards) {
        for (const struct guard *guard = __start_jspike_guards; guard < __stop_jspike_guards; guard++) {
            if (absolute(&guard->instruction) == *pc) {
                *pc = absolute(&guard->next);
                return;
            }
        }
    }
    (signal == SIGSEGV ? &previous_segv : &previous_bus)->sa_sigaction(signal, info, context);
}

bool guard_install(struct error *error)
{
    if (atomic_load(&installed))
        return true;
    /* The JDK's libjsig replaces sigaction, and would put us behind the JVM's handler. */
    void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
    __typeof__(sigaction) *set_action = libc ? (__typeof__(sigaction) *)dlsym(libc, "sigaction") : sigaction;
    set_action(SIGSEGV, NULL, &previous_segv);
    set_action(SIGBUS, NULL, &previous_bus);
    if (!(previous_segv.sa_flags & previous_bus.sa_flags & SA_SIGINFO))
        return fail(error, "the JVM's fault handlers were replaced");
    struct sigaction segv = previous_segv;
    struct sigaction bus = previous_bus;
    segv.sa_sigaction = bus.sa_sigaction = on_fault;
    if (set_action(SIGSEGV, &segv, NULL) != 0 || set_action(SIGBUS, &bus, NULL) != 0)
        return fail(error, "cannot handle faults: %s", strerror(errno));
    atomic_store(&installed, true);
    return true;
}

bool guarded_copy(void *to, uintptr_t from, size_t length)
{
    if (!atomic_load_explicit(&installed, memory_order_relaxed))
        return copy_by_kernel(to, from, length);
    __asm__ volatile(GUARDED("rep movsb") : "+D"(to), "+S"(from), "+c"(length) : : "memory");
    return length == 0;
}

#else

bool guard_install(struct error *error)
{
    return fail(error, "it is written for x86-64");
}

bool guarded_copy(void *to, uintptr_t from, size_t length)
{
    return copy_by_kernel(to, from, length);
}

#endif
