"""What holds for every row of the command table: its docs, its answer's fields, and its refusals."""

import json
import re

import pytest

from api_reference import fields_of, files
from harness import JDKS, ROOT, Sandbox
from harness.controlled import Controlled

TYPES = {"string": str, "integer": int, "number": (int, float), "boolean": bool, "array": list,
         "object": dict}
WRONG_VALUES = [
    ("startSampling", {"settings": "time=solar"}, "cpu or wall"),
    ("startAsyncSamplingCpu", {"settings": "\nsampling_period_ms=0"}, "line 2"),
    ("startTracing", {"settings": "adaptive=perhaps"}, "adaptive"),
    ("startTracing", {"settings": "t\0i\0m\0e\0"}, "NUL"),
    ("startAllocationRecording", {"mode": "all"}, "all"),
    ("startAllocationRecording", {"mode": "exactStacks", "recordEach": -1}, "recordEach"),
    ("startAllocationRecording", {"mode": "heapSampling", "heapSamplingInterval": 1 << 62},
     "heapSamplingInterval"),
    ("setProbeActivityModes", {"Files": "on", "Sockets": "loud"}, "loud"),
    ("setProbeActivityModes", {"Files": "on", "Sokets": "on"}, "Sockets"),
    ("clearEventTables", {"tables": ["Marks", "Fiel"]}, "File"),
    ("clearEventTables", {"tables": ["Marks", 1]}, "strings"),
    ("setTriggers", {"append": False}, "triggers"),
    ("setTriggers", {"triggers": "", "diskLimit": 0}, "diskLimit"),
    ("stopTelemetry", {"milliseconds": 0}, "milliseconds"),
    ("suspendThreads", {"seconds": 0}, "seconds"),
    ("suspendThreads", {"seconds": 3601}, "3600"),
    ("terminate", {"status": 256}, "status"),
]


@pytest.fixture(scope="module")
def app():
    with Sandbox() as sandbox:
        yield Controlled(sandbox, max(JDKS, key=lambda each: each.release))


@pytest.fixture
def operations(app):
    return {path[1:]: item["post"] for path, item in app.api("getOpenApi")["paths"].items()}


def test_generated_docs_are_current(app):
    for path, text in files(app.api("getOpenApi")).items():
        assert path.read_text() == text, f"{path.name} is out of date; run ./dev docs"


def test_every_option_is_documented():
    sources = "".join(path.read_text() for path in (ROOT / "agent/control/options").glob("*.c"))
    names = re.findall(r'\{ "(\w+)", parse_', sources)
    page = (ROOT / "docs/options.md").read_text()
    assert len(names) > 60 and [name for name in names if not re.search(f"`{name}[`=]", page)] == []


def test_wrong_requests_name_their_cause_and_change_nothing(app, operations):
    def state():
        status = app.status()
        return ({name: value for name, value in status.items() if isinstance(value, bool)}, status["probes"],
                status["eventTotals"]["Marks"], status["generation"], app.api("getTriggers"), app.snapshots())

    def refused(command, body, cause, expected=400):
        status, answer = app.jvm.agent.request("POST", f"/yjp/api/v2/{command}", body)
        assert status == expected and cause in json.loads(answer)["error"], (command, body, answer)

    app.api("setTriggers", triggers="DeadlockListener")
    app.api("clearCpuData")
    before = state()
    for command, operation in operations.items():
        refused(command, '{"speed": 1}', "speed")
        for name, field in fields_of(operation.get("requestBody")).items():
            wrong = {"integer": 1.5, "number": "7"}.get(field["type"], 7)
            refused(command, json.dumps({name: wrong}), "must be a JSON")
    for body in ('{"settings": ', "settings=x", "[]", '"text"', "{} {}", b'{"settings": "\xff"}'):
        refused("startSampling", body, "JSON")
    for command, parameters, cause in WRONG_VALUES:
        refused(command, json.dumps(parameters), cause)
    refused("startsampling", "", "startSampling", 404)
    assert state() == before


def test_answers_have_the_fields_that_their_rows_list(app, operations):
    for command in ("startTracing", "startAllocationRecording", "startMonitorProfiling"):
        app.jvm.agent.post(command)
    answered = 0
    for command, operation in operations.items():
        if command in ("terminate", "detach", "getOpenApi", "suspendThreads"):
            continue
        status, answer = app.jvm.agent.post(command)
        assert status in (200, 400), (command, answer)
        fields = fields_of(operation["responses"]["200"])
        answered += status == 200
        for name, value in answer.items() if status == 200 else ():
            field = fields.get(name) or fields.get("*")
            assert field and (value is None or isinstance(value, TYPES[field["type"]])), (command, name)
    assert answered > 50


def test_reset_discards_results_and_keeps_the_modes(app):
    app.api("startCallCounting")
    app.api("startExceptionProfiling")
    app.do("throw 5")
    assert app.stacks("calls") and app.stacks("exceptions")
    statistics = app.api("getInternalStatistics")
    assert statistics["rewriting"]["methodsHooked"] > 0
    assert 0 < statistics["agentMemory"] < statistics["memoryLimit"]
    app.api("reset")
    assert not app.stacks("calls") and not app.stacks("exceptions")
    app.do("throw 3")
    assert app.stacks("calls").leaves()["Controlled$Job.run"] == 3
    assert app.stacks("exceptions").containing("Refusal") == 3
