"""What a traced or a counted call costs, beside JFR's method timing, and what both do to javac."""

import os

from method import Row

ROUNDS = int(os.environ.get("JAVAC_ROUNDS", 8))
WORK = "CallCost$Work"


def figure(done, label):
    return float(done.stdout.rsplit(label, 1)[1])


def call_rows(bench, threads):
    def cost(**options):
        command = bench.sandbox.java_command(bench.jdk, "CallCost", threads, **options)
        return figure(bench.sandbox.run(*command), "nanos")

    def traced(settings):
        file = bench.sandbox.root / "tracing.txt"
        file.write_text(settings)
        return cost(agent=f"tracing,tracing_settings_path={file}")

    measures = {"bare": cost, "traced": lambda: cost(agent="tracing"),
                "counted": lambda: cost(agent="call_counting")}
    if threads == 1:
        measures["timed"] = lambda: traced("adaptive=false")
    if bench.jdk.release >= 25:
        measures["jfr"] = lambda: cost(flags=[f"-XX:StartFlightRecording:method-timing={WORK}"])
    results = bench.interleave(**measures)
    added = {name: [each - bare for each, bare in zip(results[name], results["bare"])] for name in results}
    peer = (added["jfr"], "JFR method-timing") if "jfr" in added else (None, "")
    where = f", {threads} threads at once" if threads > 1 else ""
    yield Row(f"traced call{where}", "ns", added["traced"], *peer, 0.5 if peer[0] else None)
    yield Row(f"counted call{where}", "ns", added["counted"], *peer, 0.05 if peer[0] else None)
    if "timed" in added:
        yield Row("traced call, adaptive=false", "ns", added["timed"], *peer)


def javac_rows(bench):
    def compile_with(agent):
        return figure(bench.sandbox.run(*bench.javac_command(ROUNDS, agent=agent), timeout=600), "millis")

    times = bench.interleave(bare=lambda: compile_with(None), tracing=lambda: compile_with("tracing"),
                             counting=lambda: compile_with("call_counting"))
    for mode in ("tracing", "counting"):
        yield Row(f"javac, {ROUNDS} rounds, under {mode}", "ms", times[mode], times["bare"], "no agent")


def rows(bench):
    yield from call_rows(bench, 1)
    yield from call_rows(bench, 2)
    yield from javac_rows(bench)
