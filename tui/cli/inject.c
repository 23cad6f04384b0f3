#include "cli/inject.h"

#include "base/array.h"

#include <fnmatch.h>
#include <string.h>

/* Every JVM reads this one, but announces it on stderr. */
#define UNIVERSAL_VARIABLE "JAVA_TOOL_OPTIONS"

/* Programs that execute the rest of their command line. */
#define PREFIX_COMMANDS "@(env|nice|ionice|nohup|taskset|numactl|chrt|stdbuf|time|timeout)"

static const struct launcher {
    const char *names;    /* a pattern for fnmatch */
    const char *prefix;   /* it takes JVM flags as arguments, behind this prefix... */
    const char *variable; /* ...or from this variable */
} launchers[] = {
    { "java", .prefix = "" },
    { "@(javac|javadoc|javap|jar|jarsigner|jdeps|jdeprscan|jlink|jmod|jpackage|jshell|jwebserver|keytool)",
      .prefix = "-J" },
    { "@(mvn|mvnw)", .variable = "MAVEN_OPTS" },
    { "@(gradle|gradlew)", .variable = "GRADLE_OPTS" },
    { "ant", .variable = "ANT_OPTS" },
    { "catalina.sh", .variable = "CATALINA_OPTS" },
};

static bool is_called(const char *word, const char *names)
{
    return fnmatch(names, basename(word), FNM_EXTMATCH) == 0 && !strchr(word, '=');
}

static const struct launcher *find_launcher(char *const *command, size_t *position)
{
    for (*position = 0; command[*position]; ++*position) {
        for (size_t i = 0; i < COUNT_OF(launchers); i++)
            if (is_called(command[*position], launchers[i].names))
                return &launchers[i];
        /* Past a prefix's own options, variables and numbers, an unknown word is the program. */
        const char *word = command[*position];
        if (!is_called(word, PREFIX_COMMANDS) && !strchr(word, '=') && !strchr("-0123456789", word[0]))
            break;
    }
    return NULL;
}

static bool append_to_variable(const char *variable, const char *flag, const char *quote)
{
    const char *before = getenv(variable);
    struct buffer value = { 0 };
    buffer_printf(&value, "%s%s%s%s%s", before ? before : "", before ? " " : "", quote, flag, quote);
    bool done = !value.failed && setenv(variable, buffer_text(&value), 1) == 0;
    buffer_release(&value);
    return done;
}

bool injection_init(struct injection *injection, char *const *command, const char *flag, bool all_jvms)
{
    size_t count = 0;
    while (command[count])
        count++;
    *injection = (struct injection){ .command = calloc(count + 2, sizeof *command) };
    if (!injection->command)
        return false;
    memcpy(injection->command, command, count * sizeof *command);

    size_t position;
    const struct launcher *launcher = all_jvms ? NULL : find_launcher(command, &position);
    if (launcher && launcher->prefix) {
        buffer_printf(&injection->argument, "%s%s", launcher->prefix, flag);
        char **slot = injection->command + position + 1;
        memmove(slot + 1, slot, (count - position - 1) * sizeof *slot);
        *slot = (char *)injection->argument.data;
        return !injection->argument.failed;
    }
    /* Scripts differ in how they split and evaluate their variables. The JVM itself understands quotes. */
    if (strpbrk(flag, " \t\n'\"\\$`;&|<>()"))
        return append_to_variable(UNIVERSAL_VARIABLE, flag, strchr(flag, '\'') ? "\"" : "'");
    return append_to_variable(launcher ? launcher->variable : UNIVERSAL_VARIABLE, flag, "");
}

void injection_release(struct injection *injection)
{
    free(injection->command);
    buffer_release(&injection->argument);
}
