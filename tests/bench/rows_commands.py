"""Every command on a small JVM and on one of ten times its size, and getStatus during a snapshot."""

import concurrent.futures
import http.client
import json
import ssl
import statistics
import time
from pathlib import Path

from method import Row

from harness.controlled import Controlled

THREADS, OBJECTS, TRIGGERS = 100, 200_000, 6
STATUS_TARGET = 10
# What a command needs: its parameters, a command that runs before it, and one that undoes it.
NEEDS = {
    "startTracing": {"after": "stopCpuProfiling"},
    "startCallCounting": {"after": "stopCpuProfiling"},
    "stopCpuProfiling": {"before": "startTracing"},
    "startCodeRegion": {"parameters": {"method": "Controlled.step"}, "after": "stopCodeRegion"},
    "stopStackTelemetry": {"after": "startStackTelemetry"},
    "stopTelemetry": {"after": "startTelemetry"},
    "startExceptionProfiling": {"after": "stopExceptionProfiling"},
    "stopExceptionProfiling": {"before": "startExceptionProfiling"},
    "startMonitorProfiling": {"after": "stopMonitorProfiling"},
    "stopMonitorProfiling": {"before": "startMonitorProfiling"},
    "stopAllocationRecording": {"before": "startAllocationRecording"},
    "dropAllocationClasses": {"before": "startAllocationRecording", "parameters": {"classes": ["byte[]"]}},
    "setProbeActivityModes": {"parameters": {"Files": "on"}},
    "addMessage": {"parameters": {"message": "noted"}},
    "getPayloadHotspots": {"parameters": {"payloadName": "exceptions"}},
    "getPayloadHotspotBacktrace": {"parameters": {"payloadName": "exceptions"}},
    "suspendThreads": {"after": "resumeThreads"},
    "resumeThreads": {"before": "suspendThreads"},
}
ENDINGS = ("detach", "terminate")


class Caller:
    """Keeps its connection, so that no time is a handshake's."""

    def __init__(self, app):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        self.connection = http.client.HTTPSConnection("127.0.0.1", app.jvm.agent.port, context=context)
        self.time("getStatus")

    def time(self, command, parameters=None):
        start = time.perf_counter()
        self.connection.request("POST", f"/api/{command}", json.dumps(parameters or {}).encode())
        response = self.connection.getresponse()
        answer = response.read()
        milliseconds = (time.perf_counter() - start) * 1000
        assert response.status == 200, f"{command}: {answer}"
        if command.endswith("Snapshot"):
            Path(json.loads(answer)["path"]).unlink()
        return milliseconds


def start(bench, scale):
    app = Controlled(bench.sandbox, bench.jdk, "alloc,exceptions=on,sampling", flags=["-Xmx1g"])
    app.do(f"crowd {THREADS * scale}", f"objects {OBJECTS * scale}", f"throw {1000 * scale}",
           f"work {100 * scale}")
    return app


def time_command(caller, command, run, scale):
    triggers = "TimerListener delay=1h\n  ForceGc\n" * TRIGGERS * scale
    needs = {"setTriggers": {"parameters": {"triggers": triggers}},
             "addProbe": {"parameters": {"name": f"Steps{run}", "methods": "Controlled.contend"}},
             **NEEDS}.get(command, {})
    if "before" in needs:
        caller.time(needs["before"])
    milliseconds = caller.time(command, needs.get("parameters"))
    if "after" in needs:
        caller.time(needs["after"])
    return milliseconds


def status_during(app, capture):
    asker, times = Caller(app), []
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        saver = Caller(app)
        repeats = 20 if "Performance" in capture else 2
        saving = pool.submit(lambda: [saver.time(capture) for _ in range(repeats)])
        while not saving.done():
            times.append(asker.time("getStatus"))
            time.sleep(0.002)
        saving.result()
    return times


def measure(bench, scale):
    app = start(bench, scale)
    caller = Caller(app)
    during = {kind: status_during(app, f"capture{kind}Snapshot")
              for kind in ("Performance", "Memory") if scale > 1}
    commands = [path[1:] for path, item in app.api("getOpenApi")["paths"].items()
                if "x-same-as" not in item["post"] and path[1:] not in ENDINGS]
    # Whatever reads the recording goes before whatever empties it.
    commands.sort(key=lambda name: not name.startswith(("get", "capture", "check")))
    times = {command: [time_command(caller, command, run, scale) for run in range(min(bench.runs, 9))]
             for command in commands}
    times["detach"] = [caller.time("detach")]
    app.jvm.kill()
    times["terminate"] = [Caller(start(bench, scale)).time("terminate")]
    return times, during


def rows(bench):
    (small, _), (large, during) = measure(bench, 1), measure(bench, 10)
    for command in small:
        yield Row(f"{command}, at ten times the size", "ms", large[command], small[command], "small")
    for kind, times in during.items():
        name = f"getStatus during a {kind.lower()} snapshot"
        yield Row(f"{name}, {len(times)} calls", "ms", times, target=STATUS_TARGET)
        rare = statistics.quantiles(times, n=100, method="inclusive")[-1]
        yield Row(f"{name}, 99th percentile", "ms", [rare], target=STATUS_TARGET)
