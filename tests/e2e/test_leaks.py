"""Leaks, told from a larger cache with a faster turnover."""

import json

import pytest

from harness import JSPIKE, error_line, wait_until

KB = 1024
SECOND = 1_000_000
# A small heap, so that the cache's entries are promoted and then lie as garbage in the old generation.
FLAGS = ["-Xmx128m", "-Xmn8m"]
AGENT = "alloc=heapSampling,allocinterval=4k"


def report(sandbox, target, view, *flags):
    return json.loads(sandbox.jspike("report", view, target, "--json", *flags).stdout)


def wait_for_uptime(jvm, seconds):
    wait_until(lambda: jvm.api("getJvmTelemetry")["uptime"] > seconds * SECOND, interval=0.5)


def test_the_leak_ranks_first_and_without_it_there_is_none(java, sandbox, terminal, default_jdk):
    leaky = java(default_jdk, "Leaky", "leak", "local", agent=AGENT, flags=FLAGS)
    sound = java(default_jdk, "Leaky", agent=AGENT, flags=FLAGS)
    wait_for_uptime(sound, 4)
    sound.api("advanceGeneration", description="warm")
    wait_for_uptime(sound, 8)

    screen = terminal(JSPIKE, leaky.pid, size=(100, 30))
    screen.wait_for("Overview")
    screen.keys("4", "Tab")
    screen.wait_for(" Leaks ")
    screen.keys("Enter")
    screen.wait_for("will pause")
    screen.keys("Down", "Enter")
    screen.wait_for("Held by static Leaky$Audit.trail")

    first, *others = report(sandbox, leaky.pid, "leaks", "--max-pause", "1m")["leaks"]
    assert first["site"].startswith("Leaky$Audit.remember") and first["class"] == "byte[]"
    assert first["rate"] == pytest.approx(50 * KB, rel=0.45)
    assert first["path"] == ["static Leaky$Audit.trail", "java.util.HashMap.table",
                             "an element of java.util.HashMap$Node[]", "java.util.HashMap$Node.value"]
    assert {leak["site"].split(":")[0] for leak in others} <= {"Leaky.hoard", "Leaky$Audit.remember"}
    assert "local variable" in others[0]["holder"] and others[0]["class"] == "long[]"
    assert "Leaky$Audit.remember" in sandbox.jspike("report", "findings", leaky.pid).stdout
    snapshot = leaky.api("capturePerformanceSnapshot")["path"]
    assert "static Leaky$Audit.trail" in sandbox.jspike("report", "leaks", snapshot).stdout

    assert report(sandbox, sound.pid, "leaks", "--max-pause", "0")["leaks"] == []
    checked = report(sandbox, sound.pid, "leaks", "--max-pause", "1m")
    assert checked["leaks"] == checked["suspects"] == []
    objects = report(sandbox, sound.pid, "objects")
    classes = {row["name"]: row for row in objects["classes"]}
    assert classes["byte[]"]["liveBytes"] == pytest.approx(4000 * KB, rel=0.2)
    assert classes["char[]"]["collectedBytes"] > 0.9 * classes["char[]"]["allocatedBytes"]
    assert classes["int[]"]["age"] > classes["byte[]"]["age"] >= 1
    assert [(row["description"], row["mostly"]) for row in objects["generations"]] == [
        ("JVM start", "int[]"), ("warm", "byte[]")]


@pytest.mark.long
@pytest.mark.parametrize("collector", ["G1", "Parallel", "Serial", "Z"])
def test_at_the_default_interval_on_each_collector(java, sandbox, jdk, collector):
    if jdk.release < (17 if collector == "Z" else 11):
        pytest.skip("this JDK lacks the sampler or the collector")
    flags = ["-Xmx128m", f"-XX:+Use{collector}GC"]
    leaky, sound = (java(jdk, "Leaky", *fault, agent="alloc", flags=flags) for fault in (["leak"], []))
    wait_for_uptime(sound, 30)
    wait_for_uptime(sound, 60)
    assert report(sandbox, leaky.pid, "leaks")["leaks"][0]["holder"] == "static Leaky$Audit.trail"
    assert report(sandbox, sound.pid, "leaks")["leaks"] == []


def test_without_recording_it_says_how_to_begin(java, sandbox, default_jdk):
    jvm = java(default_jdk, "Allocator", agent="")
    snapshot = jvm.api("capturePerformanceSnapshot")["path"]
    for view, remedy in (("leaks", "startAllocationRecording"), ("locks", "startMonitorProfiling")):
        for target in (jvm.pid, snapshot):
            assert remedy in error_line(sandbox.jspike("report", view, target, status=1))
