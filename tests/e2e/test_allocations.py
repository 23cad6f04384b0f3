"""Allocation recording and liveness, on a program whose allocations are known."""

import shutil
from pathlib import Path

import pytest

from harness import AGENT, wait_until

KB = 1024
OBJECT_BYTES = 24  # a header and one long, with compressed class pointers


@pytest.fixture
def sampling_jdk(jdk):
    if jdk.release < 11:
        pytest.skip("the heap sampler came with JDK 11")
    return jdk


def start(java, jdk, agent="", flags=()):
    jvm = java(jdk, "Allocator", agent=agent, flags=["-Xmx256m", *flags])
    jvm.expect("ready")
    return jvm


def order(jvm, *lines):
    for line in lines:
        assert jvm.ask(line) == "done"


def of_class(sandbox, jvm, kind, name, *query):
    jvm.api("flush")
    return sandbox.collapsed(jvm.pid, "--kind", kind, *query).leaves()[f"[Allocator${name}]"]


def test_heap_sampling_weighs_small_and_large_arrays_alike(java, sandbox, sampling_jdk):
    rounds = 4000
    # Small allocation buffers, which large arrays bypass: there the JVM's own sampling is least fair.
    # JDK 11's cannot be made fair there.
    flags = ["-Xmx32m", "-XX:+UseSerialGC"] if sampling_jdk.release >= 17 else []
    jvm = start(java, sampling_jdk, flags=flags)
    jvm.api("startAllocationRecording", mode="heapSampling")
    order(jvm, f"arrays {rounds}")
    jvm.api("stopAllocationRecording")
    stacks = sandbox.collapsed(jvm.pid, "--kind", "alloc")
    small, large = stacks.through("Allocator.small"), stacks.through("Allocator.large")
    truth = rounds * 256 * KB
    assert small == pytest.approx(truth, rel=0.1)
    assert large == pytest.approx(truth, rel=0.1)
    assert small == pytest.approx(large, rel=0.1)
    assert stacks.leaves().most_common(1)[0][0] == "[byte[]]"
    total = jvm.api("getTotalCreatedObjects")
    assert total["estimated"] and total["size"] == pytest.approx(2 * truth, rel=0.1)
    assert total["count"] == pytest.approx(rounds * 257, rel=0.1)
    assert "allocation (estimated)" in sandbox.jspike("report", "hotspots", jvm.pid, "--kind", "alloc").stdout


def test_exact_stacks_are_exact_for_a_thread_that_was_running(java, sandbox, sampling_jdk):
    jvm = start(java, sampling_jdk)
    jvm.api("startAllocationRecording", mode="exactStacks", recordEach=1)
    order(jvm, "keep 1000", "drop 9000", "gc")
    assert of_class(sandbox, jvm, "alloc", "Kept", "--count", "--thread", "allocator") == 1000
    assert of_class(sandbox, jvm, "live", "Kept") == 1000 * OBJECT_BYTES
    assert of_class(sandbox, jvm, "live", "Dropped") == 0
    assert of_class(sandbox, jvm, "collected", "Dropped", "--count") == 9000

    # Enough to be compiled, to fill many batches, and to pass the number of objects that can be watched.
    order(jvm, "drop 300000", "release", "gc")
    assert of_class(sandbox, jvm, "alloc", "Dropped", "--count") == 309000
    assert of_class(sandbox, jvm, "collected", "Dropped", "--count") == pytest.approx(309000, rel=0.05)
    assert of_class(sandbox, jvm, "live", "Kept") == 0
    total = jvm.api("getTotalCreatedObjects")
    assert not total["estimated"] and 310000 <= total["count"] < 312000
    assert "estimated" not in sandbox.jspike("report", "hotspots", jvm.pid, "--kind", "alloc").stdout


def test_the_other_modes_and_commands(java, sandbox, default_jdk):
    jvm = start(java, default_jdk, agent="alloceach=20,allocsizelimit=2k,allocsampled,noperclassgc")
    status = jvm.api("getStatus")
    assert status["allocationRecording"] and not status["optionErrors"]
    assert status["allocationRecordingSettings"] == {
        "mode": "sampledStacks", "recordEach": 20, "sizeLimit": 2048, "heapSamplingInterval": 0}
    order(jvm, "arrays 50")
    jvm.api("flush")
    stacks = sandbox.collapsed(jvm.pid, "--kind", "alloc")
    assert stacks.through("Allocator.large") == 50 * 256 * KB
    assert stacks.through("Allocator.small") == pytest.approx(50 * 256 * KB, rel=0.03)

    jvm.api("startAllocationRecording", mode="counting")
    order(jvm, "keep 500", "drop 700")
    jvm.api("dropAllocationClasses", classes=["*$Dropped"])
    order(jvm, "keep 500", "drop 700")
    jvm.api("flush")
    counts = sandbox.collapsed(jvm.pid, "--kind", "alloc", "--count")
    assert counts["Allocator.keep", "[Allocator$Kept]"] == 1000
    assert counts["Allocator.drop", "[Allocator$Dropped]"] == 700
    assert not counts.through("Allocator.large")

    jvm.api("clearAllocationData")
    order(jvm, "keep 7")
    jvm.api("stopAllocationRecording")
    jvm.api("stopAllocationRecording")
    order(jvm, "keep 100")
    assert of_class(sandbox, jvm, "alloc", "Kept", "--count") == 7
    assert not jvm.api("getStatus")["allocationRecording"]

    for parameters, word in (({"mode": "exact"}, "exactStacks"), ({"recordEach": 0}, "recordEach"),
                             ({"heapSamplingInterval": 2**31}, "heapSamplingInterval"),
                             ({"sizeLimit": "4k"}, "int")):
        status, answer = jvm.agent.post("startAllocationRecording", **parameters)
        assert status == 400 and word in answer["error"]
    assert of_class(sandbox, jvm, "alloc", "Kept", "--count") == 7
    assert jvm.agent.post("dropAllocationClasses", classes=[1])[0] == 400
    assert jvm.agent.post("advanceGeneration", description="x" * 256)[0] == 400
    assert jvm.api("advanceGeneration", description="x" * 255)["generation"] == 2
    assert jvm.finish() == 0


def test_the_sampler_is_held_only_while_it_is_used(java, sandbox, default_jdk):
    # Copies under other names do not know of each other, so each is another agent to the other.
    first, second = (shutil.copy(AGENT, sandbox.root / name) for name in ("first.so", "second.so"))
    flags = [f"-agentpath:{first}=alloc", f"-agentpath:{second}=alloc"]
    assert "another agent has" in sandbox.run(*sandbox.java_command(default_jdk, "Hello", flags=flags)).stderr

    jvm = start(java, default_jdk, agent=None, flags=flags[:1])
    jvm.api("stopAllocationRecording")
    sandbox.run(default_jdk.tool("jcmd"), jvm.pid, "JVMTI.agent_load", second, "alloc")
    wait_until(lambda: sum(name.read_text() == "jspike-memory\n"
                           for name in Path(f"/proc/{jvm.pid}/task").glob("*/comm") if name.exists()) == 2)
    status, answer = jvm.agent.post("startAllocationRecording")
    assert status == 500 and "another agent has" in answer["error"]


def test_jdk_8_is_refused_with_the_reason(java, jdk):
    if jdk.release >= 11:
        pytest.skip("it has a heap sampler")
    jvm = start(java, jdk)
    status, answer = jvm.agent.post("startAllocationRecording", mode="counting")
    assert status >= 400 and "JDK 11" in answer["error"]
    assert not jvm.api("getStatus")["allocationRecording"]
