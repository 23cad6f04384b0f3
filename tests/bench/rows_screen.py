"""The screen: how soon it answers, and what it costs when left open."""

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

WARM_UP_SECONDS, IDLE_SECONDS = 15, 10


def cpu_seconds(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def bytes_within(master, seconds):
    total, end = 0, time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        if select.select([master], [], [], left)[0]:
            total += len(os.read(master, 65536))
    return total


def idle_rows(bench, target, title, tabs):
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
    client = subprocess.Popen([JSPIKE, target], stdin=slave, stdout=slave, start_new_session=True,
                              env={**bench.sandbox.env, "TERM": "xterm-256color"})
    try:
        for key, tab in tabs.items():
            bytes_within(master, 1)
            os.write(master, key.encode())
            bytes_within(master, WARM_UP_SECONDS)
            before = cpu_seconds(client.pid)
            sent = bytes_within(master, IDLE_SECONDS)
            used = cpu_seconds(client.pid) - before
            name = f"{tab} left open, {title}"
            yield Row(f"{name}: CPU", "%", [used / IDLE_SECONDS * 100], target=1)
            yield Row(f"{name}: output", "KB/s", [sent / IDLE_SECONDS / 1024], target=5)
    finally:
        os.close(master)
        os.close(slave)
        client.wait()


def rows(bench):
    for line in bench.sandbox.run(PROGRAMS / "bench_screen", timeout=300).stdout.splitlines():
        name, runs = line.split("\t")
        target = 16 if "key" in name else 50 if name.startswith("Select") else None
        yield Row(name, "ms", [int(run) / 1000 for run in runs.split()], target=target)
    jvm = bench.sandbox.java(bench.jdk, "Crowd", 2000, agent="")
    jvm.read_line()
    yield from idle_rows(bench, str(jvm.pid), "2,000 threads", {"1": "Overview", "3": "Threads"})
    jvm.kill()
    yield from idle_rows(bench, "demo", "the demo", {"1": "Overview"})
