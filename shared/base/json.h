/* Short forms of json-c's commonest calls. The getters accept NULL and absent keys. */
#pragma once

#include "base/error.h"

#include <json-c/json.h>
#include <stdint.h>

/* Parses one whole JSON value, strictly. The caller owns the result. */
json_object *json_parse(const char *text, size_t length, struct error *error);
/* Compact text, owned by the object. */
const char *json_text(json_object *object);

static inline json_object *json_get(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

static inline int64_t json_get_int(json_object *object, const char *key)
{
    return json_object_get_int64(json_get(object, key));
}

static inline bool json_get_bool(json_object *object, const char *key)
{
    return json_object_get_boolean(json_get(object, key));
}

/* "" if absent. */
const char *json_get_text(json_object *object, const char *key);
/* 0 for anything but an array. */
size_t json_length(json_object *array);

/* A string for text from outside. It stays exact, but for what is not UTF-8 and the controls that JSON does
 * not escape. */
json_object *json_new_text(const char *text);

/* Takes over the value, and returns it borrowed. */
json_object *json_put(json_object *object, const char *key, json_object *value);
json_object *json_append(json_object *array, json_object *value);

static inline void json_put_int(json_object *object, const char *key, int64_t value)
{
    json_put(object, key, json_object_new_int64(value));
}

static inline void json_put_bool(json_object *object, const char *key, bool value)
{
    json_put(object, key, json_object_new_boolean(value));
}

static inline void json_put_text(json_object *object, const char *key, const char *value)
{
    json_put(object, key, json_object_new_string(value));
}

/* An item of an array of strings; "" if it is anything else. */
static inline const char *json_text_at(json_object *array, size_t index)
{
    json_object *item = json_object_array_get_idx(array, index);
    return json_object_is_type(item, json_type_string) ? json_object_get_string(item) : "";
}
