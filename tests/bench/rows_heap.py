"""Retained sizes of a large dump, and the pauses of a histogram and of a dump.

VISUALVM_HEAP_JAR names the peer: org-graalvm-visualvm-lib-jfluid-heap.jar, from Debian's visualvm package.
"""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from method import Row
from harness import JSPIKE

OBJECTS = 10_000_000


def start(bench, shape, objects):
    jvm = bench.sandbox.java(bench.jdk, "BigHeap", shape, objects, agent="dir=dumps",
                             flags=["-Xmx3g", "-Xlog:safepoint:file=safepoints-%p.log"])
    jvm.expect("ready", timeout=120)
    return jvm


def pause(bench, jvm, operation, cause):
    """The milliseconds for which `cause` stopped the world, by the JVM's own log."""
    log = bench.sandbox.folder / f"safepoints-{jvm.pid}.log"
    known = len(log.read_text())
    cause()
    return int(re.search(rf'"{operation}".*Total: (\d+) ns', log.read_text()[known:])[1]) / 1e6


def cost(*command):
    """Seconds, and the peak of resident memory in MB."""
    begun = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, command
    return time.perf_counter() - begun, usage.ru_maxrss / 1024


def peer_cost(bench, jar, dump):
    classes = bench.sandbox.folder
    source = Path(__file__).parent / "visualvm/RetainedSizes.java"
    bench.sandbox.run(bench.jdk.home / "bin/javac", "-cp", jar, "-d", classes, source)
    try:
        return cost(bench.jdk.java, "-cp", f"{jar}:{classes}", "RetainedSizes", dump)
    finally:
        shutil.rmtree(f"{dump}.hwcache", ignore_errors=True)


def dump_of(bench, shape, objects):
    jvm = start(bench, shape, objects)
    done = bench.sandbox.jspike("ctl", jvm.pid, "captureHprofSnapshot", timeout=600)
    jvm.finish()
    return json.loads(done.stdout)["path"]


def pause_rows(bench):
    jvm = start(bench, "shop", OBJECTS)
    jcmd = [bench.jdk.home / "bin/jcmd", jvm.pid, "GC.class_histogram"]
    pauses = bench.interleave(
        ours=lambda: pause(bench, jvm, "GC_HeapInspection", lambda: jvm.api("captureClassHistogram")),
        peer=lambda: pause(bench, jvm, "GC_HeapInspection", lambda: bench.sandbox.run(*jcmd)))
    yield Row("Pause of a live histogram, 10 million objects", "ms", pauses["ours"], pauses["peer"], "jcmd")
    stated = jvm.api("estimateHeapDump")["pause"] / 1000
    taken = pause(bench, jvm, "HeapDumper", lambda: os.unlink(jvm.api("captureMemorySnapshot")["path"]))
    yield Row("Pause of a memory snapshot, 10 million objects", "ms", [taken], [stated], "as stated before")
    jvm.finish()


def analyse(bench, shape, objects, runs, jar=None):
    """Our seconds, our MB, and the same two of the peer, each as a list."""
    dump = dump_of(bench, shape, objects)
    ours = [cost(JSPIKE, "report", "heap", dump) for _ in range(runs)]
    peer = [[figure] for figure in peer_cost(bench, jar, dump)] if jar else [None, None]
    os.unlink(dump)
    return [*zip(*ours), *peer]


def rows(bench):
    yield from pause_rows(bench)
    jar = os.environ.get("VISUALVM_HEAP_JAR")
    seconds, memory, peer_seconds, peer_memory = analyse(bench, "shop", OBJECTS, 3, jar)
    title = "Retained sizes, 10 million objects, 400 MB"
    yield Row(title, "s", seconds, peer_seconds, "VisualVM", 0.1 if jar else 5)
    yield Row(title, "MB", memory, peer_memory, "VisualVM", 0.2 if jar else 760)
    linked = analyse(bench, "list", OBJECTS, 3)
    # Both are too large for the processor's caches, which would flatter the smaller.
    half, fivefold = analyse(bench, "shop", OBJECTS // 2, 3), analyse(bench, "shop", OBJECTS * 5, 1)
    for index, unit in enumerate(["s", "MB"]):
        yield Row("Retained sizes, a list of 10 million links", unit, linked[index])
        yield Row("Retained sizes, 50 million objects", unit, fivefold[index], half[index], "5 million")
