"""The charts' series against a program with known figures, and the deadlock watch."""

import re

import pytest

from harness import wait_until
from harness.recordings import events, report, series

MB = 1 << 20


@pytest.mark.parametrize("collector", ["Serial", "G1"])
def test_series_match_the_program(jdk, java, sandbox, collector):
    jvm = java(jdk, "Meters", agent="telemetryperiod=100", flags=[f"-XX:+Use{collector}GC", "-Xmx256m"])
    collections = int(jvm.expect("collections"))
    wait_until(lambda: {"classes.loaded", "nonheap.used"} <= set(jvm.api("getJvmTelemetry")["series"]))
    after_collection = jvm.api("forceGc")["usedHeapSize"]
    wait_until(lambda: series(sandbox, jvm.pid)["threads.io"]["last"] == 2)
    telemetry = report(sandbox, "telemetry", jvm.pid)
    seen = {each["name"]: each for each in telemetry["series"]}

    assert 64 * MB < after_collection < 80 * MB
    assert seen["heap.used"]["last"] == pytest.approx(after_collection, abs=8 * MB)
    assert seen["heap.max"]["last"] == pytest.approx(256 * MB, rel=0.05)
    assert sum(each["last"] for name, each in seen.items() if name.startswith("heappool.")) == pytest.approx(
        after_collection, abs=8 * MB
    )
    assert seen["nonheappool.Metaspace"]["last"] < seen["nonheap.used"]["last"] < seen["process.rss"]["last"]
    assert 300 < seen["classes.loaded"]["last"] < 3000
    assert seen["threads.blocked"]["last"] == 1
    assert len(events(sandbox, jvm.pid, "GC")) >= collections + 1 > 1
    assert (
        seen["cpu.gc"]["peak"] > 0 and seen["cpu.application"]["peak"] > 0 and seen["gc.paused"]["peak"] > 0
    )
    assert 0 < seen["agent.memory"]["last"] < 8 * MB

    threads = {thread["name"]: thread for thread in report(sandbox, "threads", jvm.pid)["threads"]}
    assert threads["main"]["allocated"] == pytest.approx(512 * MB, rel=0.05)
    assert [threads[name]["state"] for name in ("accepting", "sleeping", "blocked")] == [
        "io",
        "waiting",
        "blocked",
    ]
    assert sandbox.collapsed(jvm.pid).through("[GC]") > 0


def test_history_is_cut_to_its_limit_but_for_what_was_profiled(default_jdk, java, sandbox):
    jvm = java(default_jdk, "Burners", agent="telemetrylimit=1s")
    jvm.expect("ready")
    jvm.ask("before")
    wait_until(
        lambda: report(sandbox, "telemetry", jvm.pid)["from"] > 1_000_000, "the first second to expire"
    )
    jvm.api("startSampling")
    used = int(jvm.ask("during"))
    jvm.api("stopCpuProfiling")
    stopped = jvm.api("getStatus")["profiledTo"]
    wait_until(lambda: jvm.api("getJvmTelemetry")["uptime"] > stopped + 2_500_000)
    assert sandbox.collapsed(jvm.pid, "--thread", "before").weight() == 0
    assert sandbox.collapsed(jvm.pid, "--thread", "during", "--profiled").weight() == pytest.approx(
        used, rel=0.1
    )


def test_deadlocks_of_every_kind(jdk, java, jspike, sandbox):
    jvm = java(jdk, "Tangle")
    jvm.expect("ready")
    jvm.ask("monitor")  # older than the agent
    jspike("attach", jvm.pid)
    jvm.ask("lock")
    jvm.ask("mixed")

    def found():
        deadlocks = report(sandbox, "deadlocks", jvm.pid)["deadlocks"]
        return sorted(
            (
                sorted((each["name"], each["lockKind"], each["owner"]) for each in deadlock["cycle"]),
                [each["name"] for each in deadlock["bystanders"]],
            )
            for deadlock in deadlocks
        )

    def expected(kind, first, second):
        left, right = f"{kind}-左", f"{kind}-right"
        return [(right, first, left), (left, second, right)], [f"{kind}-bystander"]

    lasting = [expected("mixed", "monitor", "lock"), expected("monitor", "monitor", "monitor")]
    wait_until(lambda: found() == [expected("lock", "lock", "lock"), *lasting], found)
    assert jvm.api("getStatus")["deadlockDetected"]
    assert "Tangle.cross" in jspike("report", "deadlocks", jvm.pid).stdout
    jvm.ask("interrupt")
    wait_until(lambda: found() == lasting, found)


def test_a_slow_owner_is_no_deadlock_and_stops_no_world(jdk, java, sandbox):
    if jdk.release < 11:
        pytest.skip("JDK 8 has no -Xlog")
    log = sandbox.root / "safepoints"
    jvm = java(jdk, "Tangle", agent="telemetryperiod=100", flags=[f"-Xlog:safepoint:file={log}"])
    jvm.expect("ready")
    jvm.ask("slow")
    wait_until(
        lambda: sandbox.collapsed(jvm.pid, "--kind", "wall", "--state", "blocked").weight() > 4 * 1_200_000
    )
    assert not jvm.api("getStatus")["deadlockDetected"]
    assert not re.search("FindDeadlocks|ThreadDump|GetAllStackTraces", log.read_text())


def test_a_runtime_with_only_java_base(default_jdk, java, sandbox):
    jvm = java(default_jdk, "Tangle", agent="", flags=["--limit-modules", "java.base"])
    jvm.expect("ready")
    jvm.ask("monitor")
    wait_until(lambda: "seem to block each other" in report(sandbox, "deadlocks", jvm.pid)["checked"])
    wait_until(lambda: "java.management" in str(jvm.api("getStatus")["notes"]))
    assert series(sandbox, jvm.pid)["heap.used"]["last"] > 0
    status, answer = jvm.agent.post("captureHprofSnapshot")
    assert status == 500 and "jdk.management" in answer["error"]
