"""Each export and query, at a small size and at ten times that: on synthetic history, and then over HTTPS."""

import time

from method import PROGRAMS, Row

QUERIES = {
    **dict.fromkeys(["getThreadInfos", "getCpuTree", "getCpuHotspots", "getCpuHotspotBacktrace",
                     "getCategoryTimes", "getProbeInfo", "getRecordedHeapUsage", "getAllocationTree",
                     "getAllocationHotspots", "getAllocationHotspotBacktrace"], {}),
    **dict.fromkeys(["getPayloadHotspots", "getPayloadHotspotBacktrace"], {"payloadName": "exceptions"}),
}
PAGES = ["/metrics", "/debug/pprof/profile?from=-1h"]


def synthetic_rows(bench, part, minutes):
    for line in bench.sandbox.run(PROGRAMS / "bench_exports", minutes, part, timeout=600).stdout.splitlines():
        title, unit, *figures = line.split("\t")
        yield Row(f"{title}, {minutes} min", unit, list(map(float, figures)))


def milliseconds(act):
    start = time.perf_counter()
    act()
    return (time.perf_counter() - start) * 1000


def fetch(jvm, path):
    status, body = jvm.agent.request("GET", path)
    assert status == 200, body


def live_rows(bench, rounds):
    jvm = bench.sandbox.java(bench.jdk, "exported.Till", agent="")
    jvm.expect("ready")
    jvm.api("startAllocationRecording", mode="exactStacks", sizeLimit=0)
    jvm.api("startExceptionProfiling")
    for line in ["work 500", "allocate", "fail"] * rounds:
        jvm.ask(line)
    jvm.api("forceGc")
    for name, parameters in QUERIES.items():
        yield Row(f"{name}, {rounds / 2:g} s of work", "ms",
                  [milliseconds(lambda: jvm.api(name, **parameters)) for _ in range(bench.runs)])
    for path in PAGES:
        yield Row(f"GET {path}, {rounds / 2:g} s of work", "ms",
                  [milliseconds(lambda: fetch(jvm, path)) for _ in range(bench.runs)])
    jvm.finish()


def rows(bench):
    for part in "exports", "queries":
        for minutes in 6, 60:
            yield from synthetic_rows(bench, part, minutes)
    for rounds in 1, 10:
        yield from live_rows(bench, rounds)
