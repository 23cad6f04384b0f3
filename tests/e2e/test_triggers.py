"""Triggers: their text, each event, their limits, and the screen's list."""

import json
import re
from pathlib import Path

from harness import JSPIKE, wait_until
from harness.controlled import Controlled, jni_checks

CLEAN = ("TimerListener delay=1h maxTriggerCount=-1\n  PrintMessage message=Hello\\sthere output=stdout\n"
         "MemoryUsageListener threshold=99\n  CaptureMemorySnapshot\n")
JOB = "MethodListener methodPattern=Controlled$Job\\s:\\srun\\s(\\sString,\\sint\\s)"

BAD_TEXTS = [
    ("TimerListner delay=1s", 1, "TimerListener"),
    ("  PrintMessage message=a", 1, "indent it under an event"),
    ("TimerListener delay=1s\nForceGc", 2, "indent"),
    ("\n\nTimerListener", 3, "needs delay="),
    ("TimerListener delay=5", 1, "with a unit"),
    ("TimerListener dealy=5s", 1, "nearest is delay"),
    ("TimerListener delay=1s maxTriggerCount=many", 1, "maxTriggerCount"),
    ("TimerListener delay=1s\r\n  PrintMessage message=two words", 2, "\\s"),
    ("TimerListener delay=1s\n  PrintMessage message=a output=/tmp/file", 2, "agentlog"),
    ("TimerListener delay=1s\n  CaptureMemorySnapshoot", 2, "CaptureMemorySnapshot"),
    ("TimerListener delay=1s\n  Terminate", 2, "no action"),
    ("TimerListener delay=1s\n  StartAllocationRecording recordEach=few", 2, "recordEach"),
    ("TimerListener delay=1s\n  onreturn: ForceGc", 2, "MethodListener"),
    ("MemoryUsageListener threshold=101", 1, "threshold"),
    ("MethodListener methodPattern=Job.run", 1, "methodPattern"),
    (JOB + "\n  onleave: ForceGc", 2, "onreturn"),
    ("DeadlockListener\n" * 65, 65, "at most 64"),
    ("DeadlockListener\n" + "  ForceGc\n" * 33, 34, "at most 32"),
]


def set_triggers(app, *lines, **parameters):
    app.api("setTriggers", triggers="\n".join(lines), **parameters)


def thread_names(pid):
    return [path.read_text().strip() for path in Path(f"/proc/{pid}/task").glob("*/comm")]


def test_text_reads_however_it_was_saved_and_a_bad_one_changes_nothing(sandbox, default_jdk):
    messy = "\ufeff# saved on Windows\n\n" + CLEAN.replace("  ", "\t").replace("\n", "  \n\n")
    (sandbox.folder / "triggers.txt").write_bytes(messy.replace("\n", "\r\n").encode())
    app = Controlled(sandbox, default_jdk, "triggers=triggers.txt")
    assert app.api("getTriggers")["triggers"] == CLEAN
    for text, line, cause in BAD_TEXTS:
        status, answer = app.jvm.agent.post("setTriggers", triggers=text)
        assert status == 400 and f"line {line}:" in answer["error"] and cause in answer["error"], answer
    status, answer = app.jvm.agent.post("setTriggers", triggers="DeadlockListener\n" * 63, append=True)
    assert status == 400 and "at most 64" in answer["error"]
    assert app.api("getTriggers")["triggers"] == CLEAN

    set_triggers(app, "DeadlockListener\n" * 62, append=True)
    assert app.api("getTriggers")["triggers"] == CLEAN + "DeadlockListener\n" * 62
    assert "jspike-triggers" in thread_names(app.pid)
    set_triggers(app, "")
    assert app.api("getTriggers")["triggers"] == ""
    wait_until(lambda: "jspike-triggers" not in thread_names(app.pid), "the triggers' thread to end")


def test_method_calls(sandbox, jdk):
    app = Controlled(sandbox, jdk, flags=jni_checks(jdk))
    set_triggers(
        app, JOB + " instanceOf=Controlled$Task fillThis=false fillParams=true fillReturnValue=false",
        "  onenter: PrintMessage message=${CLASS}.${METHOD}(${PARAM_TYPES})\\s${PARAMS\\sTO_STRING}"
        " output=stdout",
        "  onreturn: PrintMessage message=${THIS\\sTO_STRING}\\sgave\\s${RETURN_VALUE} output=stdout",
        "  onexception: PrintMessage message=${EXCEPTION}\\son\\s${THREAD_NAME}\\s${OTHER} output=stdout",
        "MethodListener methodPattern=*$Job:r*(Object[],*,char,double) maxTriggerCount=1",
        "  onreturn: PrintMessage message=${PARAMS}=${RETURN_VALUE}\\n${DATE_TIME\\syyyy}\\s${UPTIME\\sms}"
        " output=stdout",
        JOB + " instanceOf=java.lang.Runnable", "  PrintMessage message=never output=stdout")
    entered = "Controlled$Job.run(java.lang.String, int) "
    *lines, time = app.do("job héllo 0")
    assert lines == [entered + "héllo, 0", "the job 8 gave 5", "null, true, x, ?=overload"]
    assert re.fullmatch(r"2\d{3} \d+", time)
    assert app.do("job b -1") == [entered + "b, -1", "Controlled$Refusal on main ${OTHER}"]
    assert len(app.do("job c 1")) == 2
    wait_until(lambda: [(each["firings"], each["methods"]) for each in app.api("getTriggers")["list"]]
               == [(3, 1), (1, 1), (0, 0)], lambda: app.api("getTriggers"))
    assert app.total("Message") == 7

    set_triggers(app, JOB + " maxTriggerCount=1", "  onenter: StartCPUTracing",
                 "  onreturn: StopCPUProfiling")
    assert app.do("work 5", "job d 10", "job e 10", "work 5") == []
    assert not app.status()["tracing"]
    traced = sandbox.collapsed(app.pid, "--kind", "trace", "--count")
    assert traced.leaves()["Controlled.step"] == 1

    set_triggers(app, JOB + " cooldown=1h", "  onexception: PrintMessage message=once output=stdout")
    assert app.do("job f 1", "throw 1000") == ["once"]
    assert "WARNING" not in app.jvm.stdout + app.jvm.stderr


def test_timer_cpu_memory_and_pauses(sandbox, default_jdk):
    app = Controlled(sandbox, default_jdk, flags=["-Xmx128m"])
    set_triggers(app, "TimerListener delay=20ms maxTriggerCount=3",
                 "  PrintMessage message=tock output=stderr",
                 "CpuUsageListener threshold=5 duration=200ms",
                 "  StartCPUSampling settings=sampling_period_ms=3",
                 "MemoryUsageListener threshold=60%", "  CapturePerformanceSnapshot",
                 "GcPauseListener threshold=1us maxTriggerCount=1", "  PrintMessage message=paused",
                 "CpuUsageListener threshold=90000 duration=100ms", "GcPauseListener threshold=1h")
    app.trigger(0, firings=3)
    wait_until(lambda: app.do("work 100") == [] and app.status()["sampling"], "the CPU trigger")
    assert app.status()["cpuInterval"] == 3000
    assert app.api("getTriggers")["list"][2]["firings"] == 0
    app.do("hold 85")
    assert app.trigger(2)["outcome"] == f"saved {app.snapshots()[0]}"
    app.api("forceGc")
    app.trigger(3)
    assert " paused\n" in Path(app.status()["logFile"]).read_text()
    firings = [each["firings"] for each in app.api("getTriggers")["list"]]
    assert (firings[0], firings[2:]) == (3, [1, 1, 0, 0]) and app.jvm.stderr == "tock\n" * 3


def test_start_out_of_memory_and_exit(sandbox, jdk):
    (sandbox.home / ".yjp").mkdir()
    (sandbox.home / ".yjp/triggers.txt").write_text(
        "JvmStartListener\n  PrintMessage message=begun output=stdout\n"
        "OutOfMemoryListener\n  CaptureHprofSnapshot\n  PrintMessage message=full output=stdout\n"
        "JvmExitListener\n  CapturePerformanceSnapshot\n  PrintMessage message=ended output=stdout\n")
    app = Controlled(sandbox, jdk, flags=["-Xmx48m"])
    assert app.do("overflow", "overflow").count("full") == 1, "the second one falls in the cool-down"
    assert [path.stat().st_size > 25 << 20 for path in app.snapshots("*.hprof")] == [True], app.trigger(1)
    assert app.jvm.finish() == 0
    assert app.jvm.stdout.startswith("begun\nready\n") and app.jvm.stdout.endswith("ended\n")
    assert len(app.snapshots("*.snapshot")) == 1


def test_deadlock(java, default_jdk):
    jvm = java(default_jdk, "Incidents", agent="")
    jvm.api("setTriggers", triggers="DeadlockListener\n  PrintMessage message=stuck output=stdout")
    jvm.send("deadlock")
    jvm.expect("stuck")
    assert jvm.api("getStatus")["deadlockDetected"]


def test_detach_removes_triggers_and_ends_a_suspension(sandbox, default_jdk):
    app = Controlled(sandbox, default_jdk)
    set_triggers(app, JOB, "  PrintMessage message=called output=stdout")
    assert app.do("job a 1") == ["called"]
    app.api("suspendThreads", seconds=600)
    sandbox.jspike("detach", app.pid)
    assert app.do("job a 1") == []
    sandbox.jspike("attach", app.pid)
    assert json.loads(sandbox.jspike("ctl", app.pid, "getTriggers").stdout)["triggers"] == ""


def test_disk_limit_holds_and_the_screen_shows_it(sandbox, default_jdk):
    app = Controlled(sandbox, default_jdk, "trigger_disk_limit=40k")
    set_triggers(app, "TimerListener delay=20ms", "  CapturePerformanceSnapshot")
    wait_until(lambda: app.trigger()["failed"], "the limit")
    kept = app.snapshots()
    assert "disk limit of 40" in app.trigger()["outcome"]
    assert kept and app.api("getTriggers")["diskUsed"] <= 40 << 10

    screen = sandbox.terminal(JSPIKE, app.pid, size=(150, 40))
    screen.wait_for("Overview")
    screen.keys("8", "BTab")
    screen.wait_for(re.compile(r"TimerListener delay=20ms +CapturePerformanceSnapshot +\d+ .* failed"))
    screen.keys("Enter")
    screen.wait_for(re.compile(r"Triggers: \d+ events"))

    for path in kept:
        path.unlink(missing_ok=True)
    wait_until(lambda: any(path.exists() for path in app.snapshots()), "room to be used again")
