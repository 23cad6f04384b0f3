#include "control/openapi.h"

#include <stdio.h>
#include <string.h>

static const char skeleton[] =
    "{'openapi': '3.0.3',"
    " 'info': {'title': 'jspike', 'version': '" JSPIKE_VERSION "',"
    "          'description': 'The commands of the jspike agent. Times are microseconds since the JVM "
    "started.'},"
    " 'servers': [{'url': 'https://localhost:10001/api'}, {'url': 'https://localhost:10001/yjp/api/v1'},"
    "             {'url': 'https://localhost:10001/yjp/api/v2'}],"
    " 'security': [{}, {'token': []}],"
    " 'components': {"
    "   'securitySchemes': {'token': {'type': 'http', 'scheme': 'bearer'}},"
    "   'responses': {'Failure': {'description': 'The cause of a 4xx or 5xx', 'content': {'application/json':"
    "     {'schema': {'type': 'object', 'properties': {'error': {'type': 'string'}}}}}}}}}";

static json_object *put_object(json_object *parent, const char *key)
{
    return json_put(parent, key, json_object_new_object());
}

static void describe_field(json_object *schema, const struct parameter *field)
{
    json_put_text(schema, "type",
                  field->type == json_type_int      ? "integer"
                  : field->type == json_type_double ? "number"
                                                    : json_type_to_name(field->type));
    if (field->type == json_type_int)
        json_put_text(schema, "format", "int64");
    if (field->type == json_type_array)
        put_object(schema, "items");
    json_put_text(schema, "description", field->help);
}

static json_object *describe_body(json_object *body, const struct parameter *fields)
{
    json_object *schema = put_object(put_object(put_object(body, "content"), "application/json"), "schema");
    json_put_text(schema, "type", "object");
    json_object *properties = put_object(schema, "properties");
    for (const struct parameter *field = fields; field && field->name; field++)
        describe_field(strcmp(field->name, "*") == 0 ? put_object(schema, "additionalProperties")
                                                     : put_object(properties, field->name),
                       field);
    return schema;
}

static json_object *describe_command(json_object *paths, const char *name, const struct command *command)
{
    char path[96];
    snprintf(path, sizeof path, "/%s", name);
    json_object *operation = put_object(put_object(paths, path), "post");
    json_put_text(operation, "operationId", name);
    json_put_text(operation, "summary", command->help);
    if (command->parameters) {
        json_object *schema = describe_body(put_object(operation, "requestBody"), command->parameters);
        if (!json_get(schema, "additionalProperties"))
            json_put_bool(schema, "additionalProperties", false);
    }
    json_object *responses = put_object(operation, "responses");
    json_object *success = put_object(responses, "200");
    json_put_text(success, "description", "Done");
    describe_body(success, command->reply);
    json_put_text(put_object(responses, "default"), "$ref", "#/components/responses/Failure");
    return operation;
}

enum http_status get_open_api(struct call *call)
{
    json_object_put(call->reply);
    call->reply = json_tokener_parse(skeleton);
    json_object *paths = put_object(call->reply, "paths");
    for (const struct command *command = command_table; command->name; command++)
        describe_command(paths, command->name, command);
    for (const struct alias *alias = command_aliases; alias->name; alias++) {
        const struct command *command = command_find(alias->command, &call->error);
        json_put_text(describe_command(paths, alias->name, command), "x-same-as", alias->command);
    }
    return HTTP_OK;
}
