#include "base/json.h"

#include "base/text.h"

#include <limits.h>

json_object *json_parse(const char *text, size_t length, struct error *error)
{
    json_tokener *tokener = length <= INT_MAX ? json_tokener_new() : NULL;
    if (!tokener) {
        error_set(error, "the JSON text does not fit in memory");
        return NULL;
    }
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    json_object *object = json_tokener_parse_ex(tokener, text, (int)length);
    enum json_tokener_error result = json_tokener_get_error(tokener);
    if (!object)
        error_set(error, "bad JSON at byte %zu: %s", json_tokener_get_parse_end(tokener),
                  result == json_tokener_continue || result == json_tokener_success
                      ? "a complete object is expected"
                      : json_tokener_error_desc(result));
    json_tokener_free(tokener);
    return object;
}

const char *json_text(json_object *object)
{
    const char *text =
        json_object_to_json_string_ext(object, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
    return text ? text : "null";
}

const char *json_get_text(json_object *object, const char *key)
{
    const char *text = json_object_get_string(json_get(object, key));
    return text ? text : "";
}

size_t json_length(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

/* json-c asserts on a container that is NULL because memory ran out, and the agent must never abort. */
json_object *json_put(json_object *object, const char *key, json_object *value)
{
    if (json_object_is_type(object, json_type_object) && json_object_object_add(object, key, value) == 0)
        return value;
    json_object_put(value);
    return NULL;
}

json_object *json_append(json_object *array, json_object *value)
{
    if (json_object_is_type(array, json_type_array) && json_object_array_add(array, value) == 0)
        return value;
    json_object_put(value);
    return NULL;
}

json_object *json_new_text(const char *text)
{
    struct buffer valid = { 0 };
    while (*text) {
        struct glyph glyph;
        const char *next = text_next(text, &glyph);
        if (glyph.code == TEXT_REPLACEMENT && (unsigned char)*text >= ' ')
            buffer_printf(&valid, "\ufffd");
        else
            buffer_append(&valid, text, next - text);
        text = next;
    }
    json_object *string = valid.failed ? NULL : json_object_new_string(buffer_text(&valid));
    buffer_release(&valid);
    return string;
}
