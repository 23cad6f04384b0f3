"""Makes docs/openapi.json, and the list of commands in docs/api.md, from a running agent's table."""

import json

from harness import JDKS, ROOT, Sandbox

PAGE = ROOT / "docs/api.md"
DESCRIPTION = ROOT / "docs/openapi.json"
DIVIDER = "<!-- ./dev docs makes the rest of this page from agent/control/commands.c. -->\n"


def fields_of(body):
    """Each field's schema by its name. "*" stands for any name."""
    schema = body["content"]["application/json"]["schema"] if body else {}
    others = schema.get("additionalProperties")
    return {**schema.get("properties", {}), **({"*": others} if others else {})}


def cell(text):
    return text.replace("|", "\\|").replace("*", "\\*").replace("<", "&lt;")


def table(heading, fields):
    rows = [f"| {'any name' if name == '*' else f'`{name}`'} | {field['type']} | "
            f"{cell(field['description'])} |\n"
            for name, field in fields.items()]
    return f"\n| {heading} | Type | Meaning |\n|---|---|---|\n{''.join(rows)}" if rows else ""


def section(name, operation, other_names):
    summary = operation["summary"]
    also = f" Also named {', '.join(f'`{each}`' for each in other_names)}." if other_names else ""
    return (f"\n### {name}\n\n{summary[0].upper()}{summary[1:]}.{also}\n"
            + table("Parameter", fields_of(operation.get("requestBody")))
            + table("Answer", fields_of(operation["responses"]["200"])))


def files(description):
    """What each file should hold, by its path."""
    operations = {path[1:]: item["post"] for path, item in description["paths"].items()}
    page = PAGE.read_text().split(DIVIDER)[0] + DIVIDER
    for name, operation in operations.items():
        if "x-same-as" not in operation:
            page += section(name, operation,
                            [other for other, each in operations.items() if each.get("x-same-as") == name])
    paths = ",\n".join(f"    {json.dumps(path)}: {json.dumps(item)}"
                       for path, item in description["paths"].items())
    head = json.dumps({key: value for key, value in description.items() if key != "paths"}, indent=2)
    return {PAGE: page, DESCRIPTION: f'{head[:-2]},\n  "paths": {{\n{paths}\n  }}\n}}\n'}


if __name__ == "__main__":
    with Sandbox() as sandbox:
        for path, text in files(sandbox.java(JDKS[0], "Puppet", agent="").api("getOpenApi")).items():
            path.write_text(text)
