"""The 32 endpoints of YourKit's HTTP API, called with curl and judged by their effects."""

import json
from pathlib import Path

import pytest

from harness import ROOT, wait_until
from harness.controlled import Controlled

PROBE = "com.yourkit.probes.builtin."
CPU_MODES = {"startSampling": "sampling", "startAsyncSamplingCpu": "asyncSamplingCpu",
             "startTracing": "tracing",
             "startAsyncSamplingPeriodic": "asyncSamplingPeriodic", "startCallCounting": "callCounting"}
OTHER_FLAGS = {"allocationRecording", "cpuProfiling", "deadlockDetected", "exceptionProfiling",
               "monitorProfiling", "stackTelemetry"}


class Script(Controlled):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.called = set()

    def curl(self, endpoint, body=None):
        self.called.add(endpoint)
        data = ["-d", json.dumps(body, indent=2, separators=(",", " : "))] if body is not None else []
        printed = self.sandbox.run("curl", "-k", "-X", "POST", f"{self.jvm.agent.url}/yjp/api/v1/{endpoint}",
                                   *data, "--noproxy", "*", "-w", "\n%{http_code} %{content_type}").stdout
        answer, result = printed.rsplit("\n", 1)
        assert result == "200 application/json", f"{endpoint}: {printed}"
        return json.loads(answer)

    def flags(self):
        status = self.curl("getStatus")
        assert all(isinstance(status[flag], bool) for flag in (*OTHER_FLAGS, *CPU_MODES.values()))
        return {flag for flag in (*OTHER_FLAGS, *CPU_MODES.values()) if status[flag]} - {"stackTelemetry"}


def check_status_and_memory(app):
    status = app.curl("getStatus")
    assert (status["pid"], status["appName"], status["stackTelemetry"]) == (app.pid, "Controlled", True)
    assert status["agentVersion"].startswith("jspike ") and app.flags() == set()
    assert app.curl("getJvmTelemetry")["totalHeapSize"] == 64 << 20
    pauses = app.total("GC")
    app.curl("forceGc")
    assert app.total("GC") > pauses
    app.curl("advanceGeneration", {"description": "second of its line"})
    assert app.status()["generation"] == status["generation"] + 1


def check_cpu_profiling(app):
    app.curl("stopCpuProfiling")
    assert "profiledFrom" not in app.status()
    began = 0
    for endpoint, flag in CPU_MODES.items():
        app.curl(endpoint)
        assert app.flags() == {"cpuProfiling", flag}
        earlier, began = began, app.status()["profiledFrom"]
        assert earlier < began, "a start begins the results afresh"
        app.do("job a 1", "job b 1", "work 60")
        if flag == "tracing":
            assert app.stacks("trace").through("Controlled$Job.run") > 0
    assert app.stacks("calls").leaves()["Controlled$Job.run"] == 4 and not app.stacks("trace")
    app.curl("startCallCounting")
    app.do("job c 1")
    app.curl("stopCpuProfiling")
    app.do("job d 1")
    assert app.flags() == set() and app.stacks("calls").leaves()["Controlled$Job.run"] == 2
    assert app.stacks("cpu").through("Controlled.work") > 0
    app.curl("clearCpuData")
    assert not app.stacks("calls") and app.stacks("cpu").through("Controlled.work") == 0
    app.curl("startSampling", {"settings": "time=wall\nsampling_period_ms=40"})
    assert app.status()["wallPeriod"] == 40_000
    app.curl("stopCpuProfiling")


def check_stack_telemetry_and_charts(app):
    for _ in range(2):
        app.curl("stopStackTelemetry")
    app.do("work 100")
    assert not app.status()["stackTelemetry"] and app.stacks("cpu").through("Controlled.work") == 0
    for _ in range(2):
        app.curl("startStackTelemetry")
    wait_until(lambda: app.do("work 50") == [] and app.stacks("cpu").through("Controlled.work"), "a stack")
    before = f"{app.api('getJvmTelemetry')['uptime'] / 1e6 - 0.3:.3f}s"

    def charted():
        return "heap.used" in app.sandbox.jspike("report", "telemetry", app.pid, "--json", "--to", before,
                                                 status=None).stdout

    assert charted()
    app.curl("clearCharts")
    assert not charted()


def check_allocations(app):
    for body, expected in [({"mode": "exactStacks"}, {"recordEach": 10, "sizeLimit": 4096}),
                           ({"mode": "sampledStacks", "recordEach": 3, "sizeLimit": 99},
                            {"recordEach": 3, "sizeLimit": 99}),
                           ({"mode": "heapSampling"}, {"heapSamplingInterval": 131072}),
                           ({"mode": "counting"}, {})]:
        app.curl("startAllocationRecording", body)
        settings = app.curl("getStatus")["allocationRecordingSettings"]
        assert set(settings) == {"mode", "recordEach", "sizeLimit", "heapSamplingInterval"}
        assert {**body, **expected}.items() <= settings.items() and app.flags() == {"allocationRecording"}
        assert app.curl("getTotalCreatedObjects")["count"] < 50_000, "a start clears the data"
        app.do("allocate 200000")
    for _ in range(2):
        app.curl("stopAllocationRecording")
    created = app.curl("getTotalCreatedObjects")
    assert 100_000 < created["count"] < 400_000 and created["size"] >= 16 * created["count"]
    app.do("allocate 200000")
    assert app.curl("getTotalCreatedObjects") == created and app.flags() == set()
    assert app.stacks("alloc").containing("Controlled$Parcel") > 0
    app.curl("clearAllocationData")
    assert app.curl("getTotalCreatedObjects")["count"] == 0 and not app.stacks("alloc")


def check_mode(app, flag, start, stop, clear, cause, recorded):
    """A start clears only if the mode was off, a stop keeps the data, and a clear discards it."""
    def record():
        return wait_until(lambda: app.do(cause) == [] and recorded(), f"{flag} to record")

    app.curl(start)
    first = record()
    app.curl(start)
    assert app.flags() == {flag} and recorded() >= first
    app.curl(stop)
    app.curl(stop)
    kept = recorded()
    app.do(cause)
    assert app.flags() == set() and recorded() == kept >= first
    app.curl(start)
    assert not recorded()
    record()
    app.curl(stop)
    app.curl(clear)
    assert not recorded()


def check_probes(app):
    modes = app.curl("getProbeActivityModes")
    assert {modes[PROBE + name] for name in ("Sockets", "Sync", "Threads")} <= {"on", "off", "auto"}
    changes = {PROBE + "Sockets": "off", PROBE + "Threads": "on", PROBE + "Files": "on"}
    app.curl("setProbeActivityModes", changes)
    assert app.curl("getProbeActivityModes") == {**modes, **changes}
    app.do("read", "thread")
    assert app.total("File") and app.total("Thread")
    app.curl("setProbeActivityModes", {PROBE + "Files": "off"})
    app.curl("clearEventTables", {"tables": ["File", "Thread"]})
    assert not app.total("File") and not app.total("Thread") and app.total("Marks")


def check_triggers(app):
    assert app.curl("getTriggers")["triggers"] == ""
    hourly = "TimerListener delay=1h maxTriggerCount=-1\n  PrintMessage message=Hello output=stdout\n"
    soon = hourly.replace("1h", "10ms").replace("-1", "1")
    app.curl("setTriggers", {"triggers": hourly, "append": False})
    app.curl("setTriggers", {"triggers": soon, "append": True})
    assert app.curl("getTriggers")["triggers"] == hourly + soon and app.jvm.read_line() == "Hello"
    app.curl("setTriggers", {"triggers": hourly, "append": False})
    assert app.curl("getTriggers")["triggers"] == hourly


def check_snapshots(app):
    generation = app.status()["generation"]
    paths = {kind: Path(app.curl(f"capture{kind}Snapshot")["path"])
             for kind in ("Performance", "Memory", "Hprof")}
    assert sorted(paths.values()) == app.snapshots() and app.status()["generation"] > generation
    assert [path.suffix for path in paths.values()] == [".snapshot", ".snapshot", ".hprof"]
    assert paths["Hprof"].read_bytes().startswith(b"JAVA PROFILE")
    assert app.stacks("cpu", paths["Performance"]) and app.stacks("cpu", paths["Memory"])
    for kind, path in paths.items():
        heap = app.sandbox.jspike("report", "heap", path, status=None)
        assert (heap.returncode == 0) == (kind != "Performance"), heap.stderr


def test_every_endpoint_has_its_effect(sandbox, default_jdk):
    if default_jdk.release < 11:
        pytest.skip("allocation recording needs JDK 11")
    app = Script(sandbox, default_jdk, "telemetryperiod=100", flags=["-Xms64m", "-Xmx64m", "-XX:+UseG1GC"])
    for check in (check_status_and_memory, check_cpu_profiling, check_stack_telemetry_and_charts,
                  check_allocations, check_probes, check_triggers, check_snapshots):
        check(app)
    check_mode(app, "exceptionProfiling", "startExceptionProfiling", "stopExceptionProfiling",
               "clearExceptions", "throw 20", lambda: app.stacks("exceptions").containing("Refusal"))
    check_mode(app, "monitorProfiling", "startMonitorProfiling", "stopMonitorProfiling", "clearMonitorData",
               "contend", lambda: app.stacks("locks").containing("Controlled.enter"))
    assert len(app.called) == 32


def test_gradle_profilers_calls_from_javas_http_client(sandbox, default_jdk):
    if default_jdk.release < 11:
        pytest.skip("HttpClient needs JDK 11")
    app = Controlled(sandbox, default_jdk, "listen=localhost")
    client = sandbox.start(default_jdk.java, ROOT / "tests/clients/BuildToolClient.java", app.jvm.agent.port)

    def call(line):
        status, answer = client.ask(line).split(" ", 1)
        assert status == "200", answer
        return json.loads(answer)

    for start, stop, capture, kind in [
            ("startSampling {}", "stopCpuProfiling {}", "capturePerformanceSnapshot {}", "cpu"),
            ("startTracing {}", "stopCpuProfiling {}", "capturePerformanceSnapshot {}", "trace"),
            ('startAllocationProfiling {"mode":"heapSampling"}', "stopAllocationProfiling {}",
             "captureMemorySnapshot {}", "alloc")]:
        call(start)
        app.do("work 200", "allocate 500000")
        call(stop)
        assert app.stacks(kind, call(capture)["path"]).through("Controlled.obey") > 0
        assert not app.status()["cpuProfiling"] and not app.status()["allocationRecording"]
