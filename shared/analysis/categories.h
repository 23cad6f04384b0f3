/* Named categories of methods. A stack belongs to the category of its innermost method that has one, so the
 * time below a database driver is the database's. */
#pragma once

#include "base/error.h"
#include "base/strings.h"

#define CATEGORY_OTHER "Other"

enum { MOST_CATEGORY_RULES = 255 };

struct category_rule {
    const char *name;
    const char *patterns;
};

/* The first rule that matches a method decides. Several rules may have one name. */
struct categories {
    ARRAY(struct category_rule) rules;
    struct strings texts;
};

/* Reads rules such as "Database = java.sql, org.h2", separated by line ends or semicolons. NULL or "" gives
 * the built-in ones. Zero `categories` first, and release it even after a failure. */
bool categories_parse(struct categories *categories, const char *text, struct error *error);
void categories_release(struct categories *categories);
/* Whether the text is valid and, unless `name` is NULL, has a category of that name. */
bool categories_check(const char *text, const char *name, struct error *error);

/* `number` is a rule's index plus one, or 0 for what no rule matches. */
static inline const char *categories_name(const struct categories *categories, unsigned number)
{
    return number ? categories->rules.items[number - 1].name : CATEGORY_OTHER;
}
