"""Tracing, call counting, code regions and detach, on a program that makes known numbers of calls."""

import re

import pytest

from harness import JDKS, JSPIKE, ROOT, wait_until
from harness.agent import read_endpoint

LEAF = "Traced.leaf"


@pytest.fixture
def traced(java):
    def start(jdk, agent="", flags=()):
        jvm = java(jdk, "Traced", agent=agent, flags=flags)
        jvm.expect("ready")
        return jvm
    return start


def counts(sandbox, jvm, *query):
    return sandbox.flushed(jvm, "--kind", "trace", "--count", *query)


def path(*methods):
    return tuple(f"Traced{'' if method[0] == '$' else '.'}{method}" for method in methods)


def line_of(text):
    lines = (ROOT / "tests/workloads/Traced.java").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_counts_are_exact(sandbox, traced, jdk):
    jvm = traced(jdk, flags=["-Xverify:all"])
    assert "rewriting" not in jvm.api("getStatus")
    assert jvm.api("startTracing")["methods"] > 10
    status = jvm.api("getStatus")
    assert status["tracing"] and status["cpuProfiling"] and not status["callCounting"]
    assert jvm.ask("fib 25") == "75025"
    assert jvm.ask("throwing 3000") == "3000"
    assert jvm.ask("construct 5000") == "2000"
    assert jvm.ask("constructInJdk 0") == "1"
    assert jvm.ask("threads 3000000") == "4"
    jvm.api("stopCpuProfiling")

    calls = counts(sandbox, jvm)
    assert calls.leaves()["Traced.fib"] == 242785
    assert [calls[path(*["fib"] * depth)] for depth in (1, 2, 10, 25, 26)] == [1, 2, 512, 2, 0]
    assert calls[path("throwing", "fail", "fail", "fail")] == calls[path("throwing", "leaf")] == 3000
    assert calls[path("construct", "$Derived.<init>")] == calls[path("construct", "leaf")] == 5000
    assert calls[path("construct", "$Derived.<init>", "$Base.<init>")] == 4000
    assert calls[path("constructInJdk", "leaf")] == 1
    for worker in range(4):
        assert counts(sandbox, jvm, "--thread", f"worker-{worker}").leaves()[LEAF] == 3000000
    status = jvm.api("getStatus")
    assert not status["tracing"]
    assert status["callProfile"]["methods"] == status["rewriting"]["methodsSkipped"] == 0

    jvm.api("startCallCounting")
    assert jvm.api("getStatus")["callCounting"]
    jvm.ask("threads 20000000")
    jvm.ask("construct 5000")
    calls = sandbox.flushed(jvm, "--kind", "calls")
    assert calls[LEAF, ] == 80005000 and calls["Traced$Derived.<init>", ] == 5000
    jvm.api("clearCpuData")
    jvm.ask("leaves 5")
    assert sandbox.flushed(jvm, "--kind", "calls") == {(LEAF, ): 5, ("Traced.leaves", ): 1}


def test_a_restart_in_mid_call_keeps_the_sessions_apart(sandbox, traced, default_jdk):
    jvm = traced(default_jdk, "tracing")
    jvm.ask("hold 0")
    # A call that has not returned is counted, and its time so far is there.
    wait_until(lambda: sandbox.flushed(jvm, "--kind", "trace").leaves()["Traced.await"] > 1000)
    assert counts(sandbox, jvm).leaves()["Traced.await"] == 1
    jvm.api("startTracing")
    jvm.ask("release 0")
    assert counts(sandbox, jvm, "--thread", "holder") == {path("leaves"): 1, path("leaves", "leaf"): 7}


def test_settings_choose_methods_and_clocks(sandbox, traced, default_jdk):
    jvm = traced(default_jdk)

    def trace(settings, *lines):
        jvm.api("startTracing", settings=settings)
        for line in lines:
            jvm.ask(line)
        return counts(sandbox, jvm)

    assert trace("root=Traced.throwing\nexclude=*.fail", "leaves 9", "throwing 2") == {
        path("throwing"): 1, path("throwing", "leaf"): 2}
    as_saved = "\ufeff# narrow\r\n Include = Traced.leaf \r\n\r\nadaptive=FALSE\r\n"
    assert trace(as_saved, "leaves 9") == {path("leaf"): 9}
    calls = trace("include=java.util.ArrayList.add\ninclude=Traced.sort", "sort 50")
    assert calls["Traced.sort", "java.util.ArrayList.add"] == 50

    jvm.api("startTracing")
    elapsed = int(jvm.ask("naps 100"))
    times = sandbox.flushed(jvm, "--kind", "trace")
    assert 200_000 <= times[path("naps", "nap")] <= elapsed
    assert times.through("Traced.leaves") <= elapsed - 200_000
    jvm.api("startTracing", settings="time=cpu")
    jvm.ask("naps 100")
    assert 0 < sandbox.flushed(jvm, "--kind", "trace").through("Traced.naps") < 150_000


def test_calls_past_the_limits_are_still_counted(sandbox, traced, default_jdk):
    jvm = traced(default_jdk, "tracing", ["-Xss4m"])
    jvm.ask("descend 2045")
    assert counts(sandbox, jvm).through("[truncated]") == 0
    jvm.ask("descend 2050")
    calls = counts(sandbox, jvm)
    assert calls["[truncated]", "Traced.descend"] == 4 and calls.leaves()["Traced.descend"] == 2046 + 2051
    assert jvm.ask("overflow 0") == "1"
    assert counts(sandbox, jvm)[path("main", "overflow", "leaf")] == 1

    jvm.api("startTracing", settings="heap=5k")
    jvm.ask("fib 22")
    elapsed = int(jvm.ask("naps 50"))
    # Out of room for paths, methods keep their own time. Out of all room, they keep their counts.
    assert 99_000 <= sandbox.flushed(jvm, "--kind", "trace")["[truncated]", "Traced.nap"] <= elapsed
    jvm.ask("construct 500")
    calls = counts(sandbox, jvm)
    assert calls.leaves()["Traced.fib"] == 57313 and calls["[truncated]", "Traced.fib"] > 0
    assert calls.leaves()["Traced$Base.<init>"] == 400 and calls.leaves()[LEAF] == 100_500
    assert any("[truncated]" in note for note in jvm.api("getStatus")["notes"])


@pytest.mark.parametrize("jdk", [each for each in JDKS if each.release >= 21], ids=str)
def test_virtual_threads_have_trees_of_their_own(sandbox, traced, jdk):
    jvm = traced(jdk, "tracing")
    assert jvm.ask("virtualThreads 10000") == "10000"
    jvm.api("stopCpuProfiling")
    calls = {stack[1:]: count for stack, count in counts(sandbox, jvm, "--thread", "virtual-*").items()}
    nap = "napAt"
    assert calls == dict.fromkeys(
        [(), path(nap), path(nap, nap), path(nap, nap, nap), path(nap, "leaf"), path(nap, nap,
                                                                                     "leaf")], 10000)
    assert sandbox.flushed(jvm, "--kind", "trace").leaves()["Traced.napAt"] >= 10000 * 19_900
    jvm.api("startCallCounting")
    jvm.ask("virtualThreads 1000")
    assert sandbox.flushed(jvm, "--kind", "calls")["Traced.napAt", ] == 3000


def test_bad_requests_name_their_fault_and_change_nothing(traced, default_jdk):
    jvm = traced(default_jdk)
    for command, parameters, named in [
        ("startTracing", {"settings": "inclde=a.*"}, '"inclde"; the nearest is include'),
        ("startTracing", {"settings": "time=wall\nroot=com/acme/*"},
         'line 2: root: the pattern "com/acme/*"'),
        ("startTracing", {"settings": "exclude=a,,b"}, "lacks a name"),
        ("startTracing", {"settings": "include=" + "a" * 5000}, "longer than"),
        ("startTracing", {"settings": "time=soon"}, '"soon"'),
        ("startTracing", {"settings": "adaptive_min_method_invocation_count=-1"}, '"-1"'),
        ("startTracing", {"lease": 77}, "lease 77"),
        ("startCallCounting", {"settings": "root=a"}, '"root"'),
        ("startCodeRegion", {}, '"method"'),
        ("startCodeRegion", {"method": "Traced.leaf(int)"}, '"Traced.leaf(int)"'),
        ("startCodeRegion", {"method": "Traced.leaf", "lines": "9-3"}, '"9-3"'),
        ("stopCodeRegion", {"id": 4}, "no region 4"),
    ]:
        status, answer = jvm.agent.post(command, **parameters)
        assert status == 400 and named in answer["error"], answer
    status = jvm.api("getStatus")
    assert not status["cpuProfiling"] and "rewriting" not in status


def test_regions_time_a_method_and_a_range_of_lines(sandbox, traced, jdk):
    jvm = traced(jdk)
    lines = f"{line_of('region begins')}-{line_of('region ends')}"
    first = jvm.api("startCodeRegion", method="Traced.steps", lines=lines)
    assert first["methods"] == jvm.api("startCodeRegion", method="Traced.fail")["methods"] == 1
    jvm.api("startTracing")
    assert jvm.ask("steps 40") == "30"
    jvm.ask("throwing 400")
    jvm.api("stopCodeRegion", id=first["id"])
    jvm.ask("steps 4")

    steps, fail = jvm.api("getCodeRegions")["regions"]
    assert (steps["count"], steps["running"], fail["count"], fail["running"]) == (40, False, 1200, True)
    assert all(nanos >= 1_000_000 for run, nanos in enumerate(steps["latestNanos"]) if run % 4 != 3)
    assert sum(steps["latestNanos"]) == steps["totalNanos"]
    assert max(steps["latestNanos"]) == steps["longestNanos"]
    assert len(fail["latestNanos"]) == 1000
    assert sum(bucket["count"] for bucket in fail["distribution"]) == 1200
    runs = sandbox.flushed(jvm, "--kind", "regions", "--count")
    assert runs == {path("steps"): 40, path("fail"): 1200}
    assert counts(sandbox, jvm)[path("steps", "nap")] == 33
    report = sandbox.jspike("report", "regions", jvm.pid).stdout
    assert re.search(rf" 40 .* Traced.steps:{lines} +stopped", report) and "under" in report

    for _ in range(15):
        jvm.api("startCodeRegion", method="Traced.leaf")
    status, answer = jvm.agent.post("startCodeRegion", method="Traced.leaf")
    assert status == 400 and "16 regions" in answer["error"]
    assert jvm.ask("leaves 10") == "5"
    assert [region["count"] for region in jvm.api("getCodeRegions")["regions"]].count(10) == 15


def test_a_short_program_is_traced_to_its_end(sandbox, default_jdk):
    snapshot = sandbox.folder / "run.snapshot"
    sandbox.jspike("run", "-o", snapshot, "--agent", "call_counting", "--",
                   *sandbox.java_command(default_jdk, "Traced"), input="leaves 12\n")
    assert sandbox.collapsed(snapshot, "--kind", "calls")[LEAF, ] == 12


def test_a_key_traces_from_a_hot_spot_until_the_screen_is_gone(sandbox, traced, terminal, default_jdk):
    jvm = traced(default_jdk)
    wait_until(lambda: jvm.ask("fib 36") and sandbox.collapsed(jvm.pid).through("Traced.fib"), "CPU samples")
    screen = terminal(JSPIKE, jvm.pid)
    screen.wait_for("Traced.fib")
    screen.type("2/Traced.fib\r")
    screen.wait_for(lambda text: text.count("Traced.fib") > 1)
    screen.keys("T")
    screen.wait_for("No traced call")
    jvm.ask("leaves 3")
    jvm.ask("fib 20")
    screen.wait_for(re.compile(r"21,891 calls.*Calls", re.S))
    screen.close()
    wait_until(lambda: not jvm.api("getStatus")["tracing"], "the end of tracing")
    assert counts(sandbox, jvm).leaves() == {"Traced.fib": 21891}

    # A mode that the API has taken over since is no longer the screen's.
    screen = terminal(JSPIKE, jvm.pid)
    screen.wait_for("live")
    screen.keys("r")
    screen.wait_for("Call counting")
    screen.click(*screen.find("Call counting"))
    screen.keys("Enter")
    wait_until(lambda: jvm.api("getStatus")["callCounting"], lambda: screen.text())
    jvm.api("startTracing")
    screen.keys("Escape")
    screen.wait_for(lambda text: "Call counting" not in text)
    screen.keys("q")
    screen.wait_exit()
    jvm.api("clearCpuData")
    jvm.ask("leaves 3")
    assert counts(sandbox, jvm).leaves()[LEAF] == 3 and jvm.api("getStatus")["tracing"]


def test_detach_stops_everything_and_attach_wakes_it(sandbox, traced, jspike, jdk):
    jvm = traced(jdk, None)
    jspike("attach", jvm.pid, "--agent", "tracing")
    jvm.api("startCodeRegion", method="Traced.leaf")
    jvm.ask("leaves 5")
    agent = jvm.agent

    assert "detached from" in jspike("detach", jvm.pid).stdout
    assert read_endpoint(jvm.pid) == {}
    with pytest.raises(ConnectionRefusedError):
        agent.post("getStatus")
    jspike("detach", jvm.pid, status=1)
    assert jvm.ask("threads 300000000") == "4"

    jspike("attach", jvm.pid)
    del jvm.agent
    status = jvm.api("getStatus")
    assert not status["tracing"] and status["rewriting"]["methodsHooked"] == 0 and status["cpuInterval"] > 0
    assert jvm.api("getCodeRegions")["regions"] == []
    assert "worker-" not in jspike("report", "threads", jvm.pid).stdout
    assert "Traced" not in jspike("report", "hotspots", jvm.pid, "--kind", "regions", status=None).stdout
    jvm.api("startTracing")
    jvm.ask("leaves 3")
    assert counts(sandbox, jvm) == {path("leaves"): 1, path("leaves", "leaf"): 3}
    wait_until(lambda: jvm.ask("fib 30") and sandbox.collapsed(jvm.pid).through("Traced.fib"), "CPU samples")
    jspike("detach", jvm.pid)
    assert jvm.finish() == 0
