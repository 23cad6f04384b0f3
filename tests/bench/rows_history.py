"""An hour of a busy 16-core JVM, replayed into the default budget."""

from method import PROGRAMS, Row


def rows(bench):
    for line in bench.sandbox.run(PROGRAMS / "bench_history", timeout=600).stdout.splitlines():
        name, unit, figure, target = line.split("|")
        yield Row(name, unit, [float(figure)], target=float(target) if target else None)
