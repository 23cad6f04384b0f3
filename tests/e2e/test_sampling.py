"""CPU time is shared out truly, and sampling changes nothing in the program."""

import signal
from pathlib import Path

import pytest

from harness import wait_until
from harness.recordings import report, run_to_snapshot


def test_cpu_time_adds_up(jdk, java, jspike, sandbox):
    jvm = java(jdk, "Burners")
    jvm.expect("ready")
    jspike("attach", jvm.pid)
    assert jvm.ask("ratio") == "done"
    for share in 1, 2, 4:
        assert sandbox.collapsed(jvm.pid, "--thread", f"share-{share}").weight() == pytest.approx(
            share * 200_000, rel=0.1
        )

    # Each of these ends before a timer's interval, and most before the kernel's next tick.
    used = int(jvm.ask("brief"))
    assert sandbox.collapsed(jvm.pid, "--thread", "brief-*").weight() == pytest.approx(used, rel=0.4)


def test_a_program_of_200_ms_leaves_a_usable_snapshot(jdk, sandbox):
    output, snapshot = run_to_snapshot(sandbox, jdk, "Puppet", "burn 200", agent="sampling")
    assert output == "ready\nburnt\n"
    assert snapshot.parent == sandbox.home / "Snapshots" and snapshot.name.endswith("-shutdown.snapshot")
    assert snapshot.stat().st_mode & 0o777 == 0o600
    assert sandbox.collapsed(snapshot).through("Puppet.burn") > 170_000
    names = {each["name"] for each in report(sandbox, "telemetry", snapshot)["series"]}
    assert {"cpu.application", "heap.used", "threads.waiting"} <= names


def test_wall_sampling_wakes_no_waiting_thread(jdk, java, sandbox):
    jvm = java(jdk, "Burners", agent="")
    jvm.expect("ready")
    jvm.api("startAsyncSamplingPeriodic", settings="sampling_period_ms=1")
    accept, sleep, switches = map(int, jvm.ask("timeouts").split())
    assert accept >= 499 and sleep >= 499
    assert switches < 20  # a signal for each sample would make it 1,000

    def waited(state):
        return sandbox.collapsed(jvm.pid, "--kind", "wall", "--thread", "timeouts", "--state", state)

    assert waited("io").through("java.net.ServerSocket.accept") == pytest.approx(accept * 1000, rel=0.3)
    assert waited("waiting").through("java.lang.Thread.sleep") == pytest.approx(sleep * 1000, rel=0.3)


def test_thousands_of_threads_are_seen_without_a_safepoint(default_jdk, java, jspike, sandbox):
    log = sandbox.root / "safepoints"
    jvm = java(default_jdk, "Crowd", 2000, flags=[f"-Xlog:safepoint:file={log}"])
    jvm.expect("ready")
    jspike("attach", jvm.pid)
    logged = log.read_text()

    def seen():
        threads = report(sandbox, "threads", jvm.pid, "--thread", "idle-*")["threads"]
        return sum(thread["state"] == "waiting" and "Crowd.descend" in thread["at"] for thread in threads)

    wait_until(lambda: seen() == 2000, lambda: f"2,000 threads, not {seen()}")
    assert log.read_text() == logged
    assert jvm.api("getStatus")["lostSamples"] == 0


def test_without_timers_the_totals_stay_right(default_jdk, java, sandbox):
    jvm = java(default_jdk, "Puppet", agent="telemetryperiod=50", prefix=["prlimit", "--sigpending=0"])
    jvm.send("burn 300")
    jvm.expect("burnt")
    wait_until(lambda: sandbox.collapsed(jvm.pid, "--thread", "main").through("[not sampled]") > 270_000)
    assert "ulimit -i" in jvm.api("getStatus")["notes"][0]


def test_leaves_the_signals_of_other_profilers_alone(default_jdk, java):
    jvm = java(default_jdk, "Puppet", agent="")
    jvm.expect("ready")
    caught = int(Path(f"/proc/{jvm.pid}/status").read_text().split("SigCgt:")[1].split()[0], 16)
    assert caught >> (signal.SIGSTKFLT - 1) & 1 and not caught >> (signal.SIGPROF - 1) & 1
    jvm.signal(signal.SIGSTKFLT)  # not from a timer of ours
    assert jvm.ask("say alive") == "alive"
