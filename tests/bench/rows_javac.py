"""Sampling javac, and opening the result."""

import os

from method import Row
from sampling_cost import cost_rows

from harness import JSPIKE

ROUNDS = int(os.environ.get("JAVAC_ROUNDS", 8))


def rows(bench):
    def run(flags, env=None):
        bench.sandbox.run(*bench.javac_command(ROUNDS, flags=flags), env=env, timeout=600)

    yield from cost_rows(bench, "javac", run, "java", "main", targets=True)

    flight = bench.sandbox.root / "javac.jfr"
    run([f"-XX:StartFlightRecording=filename={flight},jdk.ExecutionSample#period=10ms"])
    opening = bench.interleave(
        ours=lambda: bench.milliseconds(JSPIKE, "report", "hotspots", bench.sandbox.root / "last.snapshot"),
        jfr=lambda: bench.milliseconds(bench.jdk.tool("jfr"), "view", "hot-methods", flight))
    yield Row("open that file and print hot spots", "ms", opening["ours"], opening["jfr"], "jfr view", 0.05)
