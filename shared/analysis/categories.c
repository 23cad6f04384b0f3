#include "analysis/categories.h"

#include "base/choice.h"
#include "base/lines.h"
#include "base/trim.h"

static const char built_in[] =
    "Garbage collection = [GC]\n"
    "JIT compiler = [JIT]\n"
    "JVM = [VM], [jspike]\n"
    "Database = java.sql, javax.sql, org.h2, org.postgresql, com.mysql, org.mariadb, oracle.jdbc, "
    "org.sqlite\n"
    "Database = com.microsoft.sqlserver, com.zaxxer.hikari, org.hibernate, com.mongodb, redis.clients\n"
    "Serialization = com.fasterxml.jackson, com.google.gson, com.google.protobuf, javax.xml\n"
    "Serialization = java.io.ObjectInputStream, java.io.ObjectOutputStream, com.sun.org.apache.xerces\n"
    "Logging = java.util.logging, org.slf4j, ch.qos.logback, org.apache.logging, org.apache.log4j\n"
    "Regular expressions = java.util.regex\n"
    "Compression = java.util.zip\n"
    "Cryptography = javax.crypto, com.sun.crypto, java.security.MessageDigest, sun.security.provider\n"
    "Files = java.io.File*, java.io.RandomAccessFile, java.nio.file, sun.nio.fs, sun.nio.ch.File*\n"
    "Network = java.net.*Socket*, java.net.InetAddress, sun.nio.ch.*Socket*, sun.nio.ch.*Selector*\n"
    "Class loading = java.lang.ClassLoader\n";

static const char *keep(struct categories *categories, char *text)
{
    return strings_text(&categories->texts, strings_intern_text(&categories->texts, trim(text)));
}

static bool add_rules(void *target, char *line, bool indented, struct error *error)
{
    (void)indented;
    struct categories *categories = target;
    for (char *text; line && (text = trim(strsep(&line, ";")));) {
        if (!*text)
            continue;
        struct category_rule rule = { .name = keep(categories, strsep(&text, "=")) };
        rule.patterns = text ? keep(categories, text) : "";
        if (!*rule.name || !*rule.patterns)
            return fail(error, "'%.64s' is not a rule; write NAME = PATTERN, PATTERN", rule.name);
        if (categories->rules.count == MOST_CATEGORY_RULES)
            return fail(error, "there are over %d rules; join some with commas", MOST_CATEGORY_RULES);
        if (!array_push(&categories->rules, rule))
            return fail(error, "out of memory");
    }
    return true;
}

bool categories_parse(struct categories *categories, const char *text, struct error *error)
{
    if (!text_each_line(text && *text ? text : built_in, "categories", add_rules, categories, error))
        return false;
    return categories->rules.count ||
           fail(error, "the categories have no rule; write NAME = PATTERN, PATTERN");
}

void categories_release(struct categories *categories)
{
    array_release(&categories->rules);
    strings_release(&categories->texts);
}

bool categories_check(const char *text, const char *name, struct error *error)
{
    struct categories categories = { 0 };
    const char *names[MOST_CATEGORY_RULES + 1] = { CATEGORY_OTHER };
    size_t count = 1;
    bool valid = categories_parse(&categories, text, error);
    for (size_t i = 0; i < categories.rules.count; i++)
        if (categories.rules.items[i].name != names[count - 1])
            names[count++] = categories.rules.items[i].name;
    valid = valid && (!name || choice_find("category", name, names, count, sizeof *names, error) >= 0);
    categories_release(&categories);
    return valid;
}
