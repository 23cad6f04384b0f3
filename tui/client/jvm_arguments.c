#include "client/jvm_arguments.h"

#include "base/array.h"
#include "base/perf_data.h"

#include <stdio.h>
#include <string.h>

void jvm_arguments_read(struct jvm_arguments *arguments, const struct process *process,
                        const struct process_files *files)
{
    *arguments = (struct jvm_arguments){ 0 };
    process_read(process, "cmdline", &arguments->command_line);
    process_read(process, "environ", &arguments->environment);
    if (files->perf_data[0])
        process_read_rooted(process, files->perf_data, &arguments->perf_data);
}

void jvm_arguments_release(struct jvm_arguments *arguments)
{
    buffer_release(&arguments->command_line);
    buffer_release(&arguments->environment);
    buffer_release(&arguments->perf_data);
}

static const char *next_word(const struct buffer *words, const char *word)
{
    const char *next = word + strlen(word) + 1;
    return next < buffer_text(words) + words->length ? next : NULL;
}

static bool takes_next_word(const char *option)
{
    static const char *const options[] = {
        "-cp",
        "-classpath",
        "--class-path",
        "-p",
        "--module-path",
        "--add-modules",
        "--upgrade-module-path",
        "--limit-modules",
        "--add-exports",
        "--add-opens",
        "--add-reads",
        "--patch-module",
        "--source",
        "--describe-module",
        "--enable-native-access",
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (strcmp(option, options[i]) == 0)
            return true;
    return false;
}

static bool is_java(const struct buffer *words)
{
    return strcmp(basename(buffer_text(words)), "java") == 0;
}

/* The word of a `java` command line that names the program. The words after it are the program's own. */
static const char *find_main(const struct buffer *words, bool *after_argfile)
{
    *after_argfile = false;
    if (!is_java(words))
        return NULL;
    for (const char *word = next_word(words, buffer_text(words)); word; word = next_word(words, word)) {
        if (strstr(word, "--module=") == word)
            return word + strlen("--module=");
        if (word[0] == '@')
            *after_argfile = true;
        else if (word[0] != '-')
            return word;
        else if (takes_next_word(word) && !(word = next_word(words, word)))
            break;
    }
    return NULL;
}

void jvm_arguments_name(const struct jvm_arguments *arguments, char *name, size_t size)
{
    const char *launcher = buffer_text(&arguments->command_line);
    const char *command = perf_data_text(&arguments->perf_data, "sun.rt.javaCommand");
    bool after_argfile;
    const char *program = find_main(&arguments->command_line, &after_argfile);
    char first_word[PATH_MAX];
    if (is_java(&arguments->command_line) && command && command[0] && (after_argfile || !program)) {
        snprintf(first_word, sizeof first_word, "%.*s", (int)strcspn(command, " "), command);
        program = first_word;
    }
    /* This also leaves the class of MODULE/CLASS. */
    snprintf(name, size, "%s", basename(program ? program : launcher));
}

/* Returns the last sign that `text` gives the flag, or else `sign`. */
static char sign_in(const char *text, const char *flag, char sign)
{
    for (const char *at = text; at && (at = strstr(at, "-XX:")); at++) {
        const char *given = at + strlen("-XX:");
        if ((*given == '+' || *given == '-') && strncmp(given + 1, flag, strlen(flag)) == 0 &&
            strchr(" \t\n'\"", given[1 + strlen(flag)]))
            sign = *given;
    }
    return sign;
}

char jvm_arguments_flag(const struct jvm_arguments *arguments, const char *flag)
{
    const struct buffer *words = &arguments->command_line;
    char sign = sign_in(perf_data_text(&arguments->perf_data, "java.rt.vmFlags"), flag, 0);
    sign = sign_in(process_variable(&arguments->environment, "JAVA_TOOL_OPTIONS"), flag, sign);
    sign = sign_in(process_variable(&arguments->environment, "JDK_JAVA_OPTIONS"), flag, sign);
    bool after_argfile;
    const char *program = find_main(words, &after_argfile);
    for (const char *word = buffer_text(words); word && (!program || word < program);
         word = next_word(words, word))
        if (strstr(word, "-XX:") == word || strstr(word, "-J-XX:") == word)
            sign = sign_in(word, flag, sign);
    /* The JVM's own list has the content of argument files too, but it is cut after 1,024 bytes. */
    if (after_argfile)
        sign = sign_in(perf_data_text(&arguments->perf_data, "java.rt.vmArgs"), flag, sign);
    return sign_in(process_variable(&arguments->environment, "_JAVA_OPTIONS"), flag, sign);
}
