"""Suspending, resuming and terminating the application, by command and from the screen."""

import pytest

from harness import JSPIKE, wait_until
from harness.controlled import Controlled


def ticks(app):
    return app.jvm.stdout.count("tick ")


def pass_time(app):
    """Long enough for many ticks, by the agent's own clock."""
    until = app.api("getJvmTelemetry")["uptime"] + 200_000
    wait_until(lambda: app.api("getJvmTelemetry")["uptime"] > until)


def test_threads_stand_still_until_resumed_or_the_deadline(sandbox, jdk):
    app = Controlled(sandbox, jdk)
    app.do("tick virtual" if jdk.release >= 21 else "tick")
    assert app.api("suspendThreads", seconds=600)["threads"] >= 2
    pass_time(app)
    before = ticks(app)
    pass_time(app)
    assert app.status()["suspended"] and ticks(app) == before
    app.api("resumeThreads")
    assert not app.status()["suspended"]
    wait_until(lambda: ticks(app) > before, "a tick")

    app.api("suspendThreads", seconds=600)
    app.api("suspendThreads", seconds=1)
    assert app.do("work 1") is not None and not app.status()["suspended"]

    app.api("suspendThreads", seconds=600)
    app.jvm.popen.terminate()
    assert app.jvm.wait() == 143


def test_debugger_keeps_its_right_to_suspend(sandbox, default_jdk):
    debugger = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0,quiet=y"
    status, answer = Controlled(sandbox, default_jdk, flags=[debugger]).jvm.agent.post("suspendThreads")
    assert status == 503 and "debugger" in answer["error"]


@pytest.mark.parametrize("parameters, status, hook_runs",
                         [({}, 255, True), ({"status": 3, "halt": True}, 3, False)])
def test_terminate_answers_and_then_ends_the_jvm(sandbox, default_jdk, parameters, status, hook_runs):
    app = Controlled(sandbox, default_jdk, "onexit=snapshot")
    app.do("hook")
    app.api("suspendThreads", seconds=600)
    app.api("terminate", **parameters)
    assert app.jvm.wait() == status and ("hook ran" in app.jvm.stdout) == hook_runs
    assert len(app.snapshots("*-shutdown.snapshot")) == 1


def choose(screen, label):
    screen.wait_for(label)
    screen.click(*screen.find(label))
    screen.keys("Enter")


def test_screen_asks_first_and_its_suspension_ends_with_it(sandbox, default_jdk):
    app = Controlled(sandbox, default_jdk)
    screen = sandbox.terminal(JSPIKE, app.pid, size=(120, 50))
    screen.wait_for("live")
    screen.keys("r")
    choose(screen, "Terminate the JVM")
    screen.wait_for("Cancel")
    screen.keys("Enter", "r")
    choose(screen, "Suspend all threads")
    screen.wait_for("Cancel")
    assert not app.status()["suspended"]
    screen.keys("Down", "Enter")
    screen.wait_for("SUSPENDED")
    assert app.status()["suspended"]
    screen.close()
    wait_until(lambda: not app.status()["suspended"], "the lease to end", timeout=20)
