"""Retained sizes of a large dump, and the pauses of a histogram and of a dump.

VISUALVM_HEAP_JAR names the peer: org-graalvm-visualvm-lib-jfluid-heap.jar, which Debian's visualvm package has.
"""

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
                             flags=["-Xmx2g", "-Xlog:safepoint:file=safepoints-%p.log"])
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
    try:
        return cost(bench.jdk.java, "-cp", jar, Path(__file__).parent / "visualvm/RetainedSizes.java", dump)
    finally:
        shutil.rmtree(f"{dump}.hwcache", ignore_errors=True)


def dump_of(bench, shape, objects):
    jvm = start(bench, shape, objects)
    path = jvm.api("captureHprofSnapshot")["path"]
    jvm.finish()
    return path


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


def rows(bench):
    yield from pause_rows(bench)
    dumps = {"small": dump_of(bench, "shop", OBJECTS // 10), "large": dump_of(bench, "shop", OBJECTS),
             "list": dump_of(bench, "list", OBJECTS)}
    ours = bench.interleave(3, **{name: lambda path=path: cost(JSPIKE, "report", "heap", path)
                                  for name, path in dumps.items()})
    jar = os.environ.get("VISUALVM_HEAP_JAR")
    peer = jar and peer_cost(bench, jar, dumps["large"])
    title = f"Retained sizes, 10 million objects, {os.path.getsize(dumps['large']) >> 20} MB"
    for index, (unit, share, limit) in enumerate([("s", 0.1, 5), ("MB", 0.2, 760)]):
        figures = {name: [run[index] for run in runs] for name, runs in ours.items()}
        yield Row(title, unit, figures["large"], peer and [peer[index]], "VisualVM", share if peer else limit)
        yield Row("  against a tenth of the objects", unit, figures["large"], figures["small"], "a tenth")
        yield Row("  in one linked list", unit, figures["list"], target=limit)
    for path in dumps.values():
        os.unlink(path)
