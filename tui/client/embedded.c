#include "client/embedded.h"

#define EMBED(name, path)                                                                      \
    __asm__(".pushsection .rodata\n.balign 16\n" #name "_start:\n.incbin \"" path "\"\n" #name \
            "_end:\n.popsection");                                                             \
    extern const uint8_t name##_start[] __attribute__((visibility("hidden")));                 \
    extern const uint8_t name##_end[] __attribute__((visibility("hidden")))

EMBED(agent, JSPIKE_AGENT_FILE);
EMBED(demo_jar, JSPIKE_DEMO_FILE);

static struct embedded_file file_between(const uint8_t *start, const uint8_t *end)
{
    return (struct embedded_file){ .bytes = start, .length = (uintptr_t)end - (uintptr_t)start };
}

struct embedded_file embedded_agent(void)
{
    return file_between(agent_start, agent_end);
}

struct embedded_file embedded_demo_jar(void)
{
    return file_between(demo_jar_start, demo_jar_end);
}
