"""The cost of watching thousands of idle threads."""

import re
import time
from pathlib import Path

from method import Row

SECONDS = 3


def _agent_cpu(pid):
    return (
        sum(
            int((task / "schedstat").read_text().split()[0])
            for task in Path(f"/proc/{pid}/task").iterdir()
            if (task / "comm").read_text().startswith("jspike-")
        )
        / 1e9
    )


def _percent_of_a_core(jvm):
    before = _agent_cpu(jvm.pid)
    start = time.monotonic()
    time.sleep(SECONDS)
    return 100 * (_agent_cpu(jvm.pid) - before) / (time.monotonic() - start)


def rows(bench):
    for count, target in ((20, None), (2000, 0.5), (10000, None)):
        log = bench.sandbox.root / f"safepoints-{count}"
        jvm = bench.sandbox.java(bench.jdk, "Crowd", count, agent="", flags=[f"-Xlog:safepoint:file={log}"])
        jvm.expect("ready", timeout=120)
        time.sleep(2)
        logged = len(log.read_text())
        yield Row(
            f"{count:,} idle threads: the agent's CPU",
            "% of a core",
            [_percent_of_a_core(jvm) for _ in range(bench.runs)],
            target=target,
        )
        if target:
            yield Row(
                f"{count:,} idle threads: safepoints",
                "",
                [len(re.findall("Safepoint", log.read_text()[logged:]))],
                target=0,
            )
            jvm.api("startAsyncSamplingPeriodic")
            time.sleep(1)
            yield Row(f"{count:,} idle threads: with wall sampling", "% of a core", [_percent_of_a_core(jvm)])
            yield Row(
                f"{count:,} idle threads: wall period achieved",
                "ms",
                [jvm.api("getStatus")["wallPeriod"] / 1000],
            )
        jvm.kill()
