"""Our stacks against the JVM's own, and the walker in the places where walkers go wrong."""

import pytest

from harness import ROOT, churn, wait_until
from harness.recordings import report, run_to_snapshot

SHOW_ALL = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+ShowHiddenFrames"]
LONG = pytest.mark.long


def up_to_point(stack):
    return ";".join(
        stack[: next(i for i, frame in enumerate(stack) if frame.startswith("KnownStacks.point")) + 1]
    )


@pytest.mark.parametrize(
    "flag, agent",
    [
        (None, ""),
        ("-Xint", ""),
        ("-XX:TieredStopAtLevel=1", ""),
        pytest.param("-XX:-TieredCompilation", "", marks=LONG),
        pytest.param("-XX:-UseCompressedOops", "", marks=LONG),
        pytest.param("-XX:+PreserveFramePointer", "", marks=LONG),
        ("-XX:+UseCompactObjectHeaders", ""),
        (None, "walker=asgct"),
    ],
)
def test_stacks_equal_the_jvms_own(jdk, java, sandbox, flag, agent):
    if flag == "-XX:+UseCompactObjectHeaders" and jdk.release < 25:
        pytest.skip("compact headers came with JDK 25")
    jvm = java(
        jdk,
        "KnownStacks",
        1500,
        agent=f"sampling,telemetryperiod=50,{agent}",
        flags=SHOW_ALL + [flag] * bool(flag),
    )
    resting = jvm.expect("resting")
    assert jvm.api("getStatus")["walker"] == ("asgct" if agent else "own")
    true_stacks = {line.split(" ", 1)[1] for line in jvm.stdout.splitlines()}

    stacks = sandbox.collapsed(jvm.pid, "--by", "line", "--thread", "main", "--count")
    at_point = [stack for stack in stacks if any(frame.startswith("KnownStacks.spin") for frame in stack)]
    ours = {up_to_point(stack) for stack in at_point}
    assert ours <= true_stacks
    assert len(ours) >= 5
    assert sum(stacks[stack] for stack in at_point) > 0.4 * stacks.weight()

    def waiting():
        spans = sandbox.collapsed(
            jvm.pid, "--kind", "wall", "--by", "line", "--thread", "main", "--state", "waiting"
        )
        return {up_to_point(stack) for stack in spans if "Unsafe.park" in stack[-1]}

    assert wait_until(waiting, "the stack of the resting thread") == {resting}


def test_the_hard_places(jdk, java, sandbox):
    jvm = java(jdk, "Burners", agent="sampling", flags=["-XX:+UseSerialGC"])
    jvm.expect("ready")
    used = {name: int(jvm.ask(name)) for name in ("inlined", "copy", "deep", "faults")}
    stacks = {name: sandbox.collapsed(jvm.pid, "--thread", name) for name in used}
    for name in used:
        assert stacks[name].weight() == pytest.approx(used[name], rel=0.1), name

    # The loop around the inlined leaf has no safepoint poll.
    assert stacks["inlined"].leaves()["Burners.hotLeaf"] > 0.7 * used["inlined"]
    assert all("Burners.caller" in stack for stack in stacks["inlined"] if "Burners.hotLeaf" in stack)
    # An intrinsic's stub, with the Java frames below it.
    assert (
        sum(
            weight
            for stack, weight in stacks["copy"].items()
            if "arraycopy" in stack[-1] and "Burners.repeat" in stack
        )
        > 0.8 * used["copy"]
    )
    deepest = max(stacks["deep"], key=stacks["deep"].get)
    assert deepest[0] == "[truncated]" and len(deepest) == 2049 and "Burners.burn" in deepest
    assert stacks["faults"].containing("Burners.overflow") > 0
    # C++ names, demangled.
    assert sandbox.collapsed(jvm.pid).containing("CompileBroker::compiler_thread_loop") > 0
    assert jvm.finish() == 0


def test_unloaded_classes_keep_their_names(jdk, java, sandbox):
    jvm = java(jdk, "Churn", 3, agent="onexit=snapshot", flags=churn.FLAGS)
    jvm.api("startSampling", settings=churn.FINEST)
    assert jvm.wait() == 0
    [snapshot] = (sandbox.home / "Snapshots").iterdir()
    verdicts = churn.judge(sandbox.collapsed(snapshot, "--thread", "main"))
    assert verdicts["wrong"] == 0
    assert verdicts["right"] > 10 * verdicts["unnamed"] >= 0 < verdicts["right"]


@pytest.mark.parametrize("collector", ["G1", pytest.param("Z", marks=LONG)])
def test_samples_go_to_the_virtual_thread(jdk, sandbox, collector):
    if jdk.release < 21:
        pytest.skip("virtual threads came with JDK 21")
    source = ROOT / "tests/workloads/java21/VirtualBurners.java"
    _, snapshot = run_to_snapshot(sandbox, jdk, source, flags=[f"-XX:+Use{collector}GC"])
    for thread, method in ("order-7", "order"), ("注文", "refund"), ("virtual-*", "audit"):
        stacks = sandbox.collapsed(snapshot, "--thread", thread)
        assert stacks.through(f"VirtualBurners.{method}") > 0.7 * stacks.weight() > 0
        assert stacks.containing("ForkJoinWorkerThread.run") == 0
    assert sandbox.collapsed(snapshot, "--thread", "ForkJoin*").through("VirtualBurners.spin") == 0


def test_falls_back_and_says_so(default_jdk, java, sandbox):
    jvm = java(default_jdk, "Puppet", "burn 300", agent="probe_on=ClassLoading", flags=["-Xcheck:jni"])
    jvm.expect("burnt")
    status = jvm.api("getStatus")
    assert status["walker"] == "asgct" and "-Xcheck:jni" in status["notes"][0]
    assert sandbox.collapsed(jvm.pid).through("Puppet.burn") > 150_000
    wait_until(lambda: "classes.loaded" in jvm.api("getJvmTelemetry")["series"])
    assert "AsyncGetCallTrace" in str(report(sandbox, "overhead", jvm.pid))
    assert jvm.finish() == 0
    assert jvm.stdout == "ready\nburnt\n"
