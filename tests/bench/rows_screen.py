"""The screen: how soon it answers, and what it costs when left open."""

import contextlib
import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

from method import PROGRAMS, Row

from harness import JSPIKE

WARM_UP_SECONDS, IDLE_SECONDS = 3, 25
HOUR_TABS = {"Overview": "1", "Overview, zoomed out": "-" * 8, "Threads": "3"}


def cpu_seconds(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def bytes_within(masters, seconds):
    totals, end = dict.fromkeys(masters, 0), time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        for master in select.select(masters, [], [], left)[0]:
            totals[master] += len(os.read(master, 65536))
    return totals


@contextlib.contextmanager
def open_screen(bench, target):
    """Yields the client's pid and the other end of its terminal."""
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
    client = subprocess.Popen([JSPIKE, *target.split()], stdin=slave, stdout=slave, start_new_session=True,
                              env={**bench.sandbox.env, "TERM": "xterm-256color"})
    try:
        yield client.pid, master
        assert client.poll() is None, "the client ended early"
    finally:
        os.close(master)
        os.close(slave)
        client.wait()


def idle_rows(bench, target, title, tabs):
    """`tabs` has the keys that lead to each, and each gets a client of its own."""
    with contextlib.ExitStack() as stack:
        pids, masters = zip(*(stack.enter_context(open_screen(bench, target)) for _ in tabs))
        bytes_within(masters, WARM_UP_SECONDS)
        for master, keys in zip(masters, tabs.values()):
            os.write(master, keys.encode())
        bytes_within(masters, WARM_UP_SECONDS)
        before = list(map(cpu_seconds, pids))
        sent = bytes_within(masters, IDLE_SECONDS)
        for tab, pid, master, earlier in zip(tabs, pids, masters, before):
            name = f"{tab} left open, {title}"
            yield Row(f"{name}: CPU", "%", [(cpu_seconds(pid) - earlier) / IDLE_SECONDS * 100], target=1)
            yield Row(f"{name}: output", "KB/s", [sent[master] / IDLE_SECONDS / 1024], target=5)


def key_rows(bench, target):
    """From a key to the first byte of a frame, while earlier keys' queries are still being worked out."""
    waits = []
    with open_screen(bench, target) as (_, master):
        bytes_within([master], WARM_UP_SECONDS)
        for key in "-" * 8 + ",,,jj" + "v" + "H" * 20 + "\r" + "y" * 9 + "\t" * 4 + "uu2345678\t\t1":
            start = time.perf_counter()
            os.write(master, key.encode())
            if select.select([master], [], [], 0.5)[0]:  # a key may change nothing
                waits.append((time.perf_counter() - start) * 1000)
            bytes_within([master], 0.1)
    yield Row("A key until the terminal has its answer, live", "ms", waits, target=16)
    yield Row(f"The slowest of these {len(waits)} keys", "ms", [max(waits)], target=16)


def rows(bench):
    for line in bench.sandbox.run(PROGRAMS / "bench_screen", timeout=300).stdout.splitlines():
        name, runs = line.split("\t")
        target = 16 if "key" in name else 50 if name.startswith(("Select", "First selection")) else None
        yield Row(name, "ms", [int(run) / 1000 for run in runs.split()], target=target)
    agent = bench.sandbox.start(PROGRAMS / "mock_agent")
    address = agent.read_line().strip()
    yield from idle_rows(bench, address, "an hour, 2,000 threads", HOUR_TABS)
    yield from key_rows(bench, address)
    agent.kill()
    jvm = bench.sandbox.java(bench.jdk, "Crowd", 2000, agent="")
    jvm.read_line()
    yield from idle_rows(bench, str(jvm.pid), "2,000 threads", {"Threads": "3"})
    jvm.kill()
    yield from idle_rows(bench, "demo", "the demo", {"Overview": "1"})
