"""Queries on a synthetic hour: a million samples on 2,000 threads."""

from method import PROGRAMS, Row

TARGETS = {"Select a range": 50}


def rows(bench):
    for line in bench.sandbox.run(PROGRAMS / "bench_select", timeout=600).stdout.splitlines():
        title, *times = line.split("\t")
        if times:
            yield Row(title.strip(), "ms", list(map(float, times)), target=TARGETS.get(title.split(":")[0]))
