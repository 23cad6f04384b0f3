"""Monitor profiling: who waited for which lock, and what its holder was doing."""

import json
import re

import pytest

from harness import JSPIKE, wait_until

SECOND = 1_000_000
LEDGER = "[Contention$Ledger]"
STOCK = "[java.util.concurrent.locks.ReentrantLock in Contention]"
ARCHIVE = "[Contention$Archive.class]"
REPORT = "[java.lang.Object in Contention]"


def waits(sandbox, jvm, kind, least):
    def enough():
        stacks = sandbox.collapsed(jvm.pid, "--kind", kind)
        return stacks.leaves()[ARCHIVE] >= least and stacks

    return wait_until(enough, lambda: str(sandbox.collapsed(jvm.pid, "--kind", kind)), interval=0.3)


def test_waits_that_began_earlier_are_charged_to_waiters_and_holders(java, sandbox, jdk):
    jvm = java(jdk, "Contention", "busy", agent="")
    jvm.expect("ready")
    jvm.api("startMonitorProfiling")
    waits(sandbox, jvm, "locks", 1.5 * SECOND)
    jvm.api("stopMonitorProfiling")
    waiters, holders = (sandbox.collapsed(jvm.pid, "--kind", kind) for kind in ("locks", "lockholders"))

    # One thread waits for the archive throughout, so that is the time that has passed.
    by_lock, elapsed = waiters.leaves(), waiters.leaves()[ARCHIVE]
    assert by_lock[STOCK] == pytest.approx(2 * elapsed, rel=0.1)
    assert by_lock[LEDGER] == pytest.approx(3 * elapsed, rel=0.15)
    assert holders.leaves() == by_lock
    assert holders.through("Contention$Ledger.callTheBank") > 0.8 * by_lock[LEDGER]
    assert holders.through("Contention$Stock.askTheWarehouse") > 0.9 * by_lock[STOCK]
    assert holders.through("Contention$Report.addUp") > 0.9 * by_lock[REPORT] > 0.8 * elapsed
    assert holders.through("[readers]") == pytest.approx(elapsed, rel=0.1)
    assert not sandbox.collapsed(jvm.pid, "--kind", "locks", "--thread", "pool-*,idle-*").weight()


def test_start_stop_and_clear(java, sandbox, default_jdk):
    jvm = java(default_jdk, "Contention", agent="monitors")
    assert jvm.api("getStatus")["monitorProfiling"]
    before = waits(sandbox, jvm, "locks", SECOND // 2).weight()
    jvm.api("startMonitorProfiling")
    jvm.api("stopMonitorProfiling")
    assert not jvm.api("getStatus")["monitorProfiling"]
    assert sandbox.collapsed(jvm.pid, "--kind", "locks").weight() >= before
    jvm.api("clearMonitorData")
    assert not sandbox.collapsed(jvm.pid, "--kind", "locks").weight()
    assert not sandbox.collapsed(jvm.pid, "--kind", "lockholders").weight()
    assert jvm.finish() == 0


def test_the_locks_tab_names_the_slow_call(java, sandbox, terminal, default_jdk):
    jvm = java(default_jdk, "Contention", agent="")
    jvm.expect("ready")
    screen = terminal(JSPIKE, jvm.pid, size=(80, 24))
    screen.wait_for("Overview")
    screen.keys("5")
    screen.wait_for("Enter starts monitor profiling")
    screen.keys("Enter")
    screen.wait_for(re.compile(r"[34] +Contention\$Ledger +Contention\$Ledger\.callTheBank"))

    finding = "held in Contention$Ledger.callTheBank"
    wait_until(lambda: finding in sandbox.jspike("report", "findings", jvm.pid).stdout)
    locks = json.loads(sandbox.jspike("report", "locks", jvm.pid, "--json").stdout)["locks"]
    stock = next(lock for lock in locks if f"[{lock['lock']}]" == STOCK)
    assert stock["threads"] == 2
    assert stock["holders"][0]["place"].startswith("Contention$Stock.askTheWarehouse")
    assert stock["holders"][0]["thread"].startswith("picker-")
