"""Ten minutes of 1 ms sampling under unloading, deoptimisation and a small code cache, on all JDKs."""

import os
import re
import time
from collections import Counter
from pathlib import Path

import pytest

from harness import JDKS, churn

SECONDS = int(os.environ.get("JSPIKE_SOAK_SECONDS", 600))
BUDGET = 16 << 20
FIXED_HEAP = ["-Xms64m", "-XX:+AlwaysPreTouch"]


def private_memory(pid):
    """Leaves out the pages of files, which come and go as the kernel pleases."""
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * sum(map(int, re.findall(r"(?:RssAnon|VmSwap):\s*(\d+)", status)))


@pytest.mark.soak
def test_no_crash_no_wrong_name_and_flat_memory(java, sandbox):
    jvms = {
        jdk: java(jdk, "Churn", 2 * SECONDS, agent=f"memory={BUDGET}", flags=churn.FLAGS + FIXED_HEAP)
        for jdk in JDKS
    }
    verdicts = {jdk: Counter() for jdk in JDKS}
    memory = {jdk: [] for jdk in JDKS}
    for jvm in jvms.values():
        jvm.api("startSampling", settings=churn.FINEST)
    start = time.monotonic()
    for tenth in range(1, 11):
        time.sleep(max(0, start + SECONDS * tenth / 10 - time.monotonic()))
        for jdk, jvm in jvms.items():
            latest = jvm.api("getJvmTelemetry")["series"]
            memory[jdk].append((latest["agent.memory"], private_memory(jvm.pid)))
    for jdk, jvm in jvms.items():
        status, latest = jvm.api("getStatus"), jvm.api("getJvmTelemetry")["series"]
        for kind in "cpu", "wall":
            stacks = sandbox.collapsed(jvm.pid, "--thread", "main", "--kind", kind, "--count")
            verdicts[jdk] += churn.judge(stacks)
            print(*(";".join(stack) + "\n" for stack in stacks if churn.judge({stack: 1})["wrong"]), end="")
        print(
            f"\n{jdk}: {status['samples']} samples, {status['lostSamples']} lost, "
            f"{latest['classes.unloaded']} classes unloaded, {dict(verdicts[jdk])}\n  agent and process MB:",
            *(f"{own / 2**20:.1f}/{resident / 2**20:.0f}" for own, resident in memory[jdk]),
        )
    for jdk, jvm in jvms.items():
        assert jvm.running()
        assert verdicts[jdk]["wrong"] == 0 and verdicts[jdk]["unnamed"] < verdicts[jdk]["right"] / 10
        assert max(own for own, _ in memory[jdk]) < BUDGET
        assert memory[jdk][-1][1] - memory[jdk][2][1] < BUDGET
