"""Ways to get a recording, and to read it as the client reports it."""

import json
from pathlib import Path


def report(sandbox, view, target, *query):
    return json.loads(sandbox.jspike("report", view, target, "--json", *query).stdout)


def series(sandbox, target, *query):
    """Each series' summary, by name."""
    return {each["name"]: each for each in report(sandbox, "telemetry", target, *query)["series"]}


def events(sandbox, target, table):
    """A table's rows, newest first."""
    tables = report(sandbox, "events", target)["tables"]
    return next((each["events"] for each in tables if each["name"] == table), [])


def run_to_snapshot(sandbox, jdk, main, *arguments, agent="", input="", timeout=120, **options):
    """Runs a workload to its end under the agent. Returns its output and the snapshot's path."""
    command = sandbox.java_command(jdk, main, *arguments, agent=f"onexit=snapshot,{agent}", **options)
    done = sandbox.run(*command, input=input, timeout=timeout)
    return done.stdout, Path(done.stderr.rpartition("jspike: saved ")[2].strip())
