"""Exception profiling: exact counts, the right places, and the ones that the JIT hides."""

import re

from harness import JSPIKE, wait_until
from test_probes import findings, report, start


def counts(sandbox, jvm):
    return {row["subject"]: row["count"] for row in report(sandbox, jvm.pid, "exceptions")["subjects"]}


def test_preallocated_exceptions_are_counted_after_an_attach(jdk, sandbox):
    jvm = start(sandbox, jdk, agent=None)

    def wait_for_fast_throws():
        wait_until(lambda: jvm.ask("trip 5000") == "5000", "the JIT to preallocate", interval=0)

    wait_for_fast_throws()
    sandbox.jspike("attach", jvm.pid)
    # Some releases discard all compiled code at the first retransformation, but not at later ones.
    for _ in range(2):
        jvm.api("startExceptionProfiling")
        assert jvm.api("getStatus")["exceptionProfiling"]
        jvm.ask("trip 30000")
        jvm.api("stopExceptionProfiling")
        wait_for_fast_throws()
        assert counts(sandbox, jvm)["java.lang.NullPointerException"] == 30_000
    stacks = sandbox.collapsed(jvm.pid, "--kind", "exceptions", "--focus", "Probed.trip")
    assert {stack[-2:] for stack in stacks} == {("Probed.lengthFails", "[java.lang.NullPointerException]")}


def test_a_storm(default_jdk, sandbox):
    jvm = start(sandbox, default_jdk, agent="exceptions=on")
    jvm.ask("refuse 400000")
    assert counts(sandbox, jvm)["Probed$Refusal"] == 400_000
    stacks = sandbox.collapsed(jvm.pid, "--kind", "exceptions", "--thread", "worker-*")
    assert 0.1 < stacks.through("Probed.refuseSeldom") / 400_000 < 0.45
    assert not stacks.containing("<init>") and not stacks.containing("Jspike")
    storm = wait_until(lambda: findings(sandbox, jvm, "exceptions"))[0]
    assert "Refusal comes from Probed.refuseOften" in storm["title"]

    screen = sandbox.terminal(JSPIKE, jvm.pid)
    screen.wait_for("live")
    screen.keys("6")
    screen.wait_for(re.compile(r"400,000 +Probed\$Refusal +Probed.refuseOften"))

    jvm.api("startExceptionProfiling")
    assert counts(sandbox, jvm)["Probed$Refusal"] == 400_000
    jvm.api("clearExceptions")
    jvm.ask("refuse 8")
    assert counts(sandbox, jvm) == {"Probed$Refusal": 8}


def test_the_option_that_disables_it(default_jdk, sandbox):
    jvm = start(sandbox, default_jdk, agent="exceptions=disable")
    status, answer = jvm.agent.post("startExceptionProfiling")
    assert status == 400 and "exceptions=disable" in answer["error"]
    assert not jvm.api("getStatus")["exceptionProfiling"]
