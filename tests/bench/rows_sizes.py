"""Every tab at every size."""

from method import PROGRAMS, Row


def rows(bench):
    done = bench.sandbox.run(PROGRAMS / "bench_sizes", timeout=900)
    print(done.stderr, end="")
    frames, broken = map(int, done.stdout.split())
    yield Row(f"Broken frames of {frames:,}, from 1x1 to 300x100", "", [broken], target=0)
