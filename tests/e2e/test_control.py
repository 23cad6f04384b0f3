"""The commands that steer sampling, probes and snapshots, sent by curl as the vendor's users send them."""

import json
from pathlib import Path

import pytest

from harness import NOBODY, WORKLOADS, error_line, needs_root, wait_until
from harness.recordings import events, report, series

VENDOR = "com.yourkit.probes.builtin."


@pytest.fixture
def jvm(default_jdk, java):
    started = java(default_jdk, "Burners", agent="")
    started.expect("ready")
    return started


@pytest.fixture
def curl(sandbox, jvm):
    def post(command, *arguments):
        url = f"https://localhost:{jvm.agent.port}/yjp/api/v1/{command}"
        return json.loads(sandbox.run("curl", "-k", "-X", "POST", url, *arguments, "--fail-with-body").stdout)

    return post


def test_sampling_modes(jvm, curl, sandbox):
    def modes():
        return {name for name, value in curl("getStatus").items() if value is True} - {"telemetry"}

    def cpu_of(thread):
        return sandbox.collapsed(jvm.pid, "--thread", thread).weight()

    assert modes() == {"stackTelemetry"} and curl("getStatus")["pid"] == jvm.pid
    assert curl("getJvmTelemetry")["totalHeapSize"] > 0
    jvm.ask("early")
    for command, flag in (
        ("startSampling", "sampling"),
        ("startAsyncSamplingCpu", "asyncSamplingCpu"),
        ("startAsyncSamplingPeriodic", "asyncSamplingPeriodic"),
    ):
        curl(command)
        assert modes() == {"stackTelemetry", "cpuProfiling", flag}
    assert cpu_of("early") > 0, "starting to profile must keep the history"
    curl("stopCpuProfiling")
    curl("stopStackTelemetry")
    assert modes() == set()
    jvm.ask("unwatched")
    curl("startStackTelemetry")
    jvm.ask("late")
    assert cpu_of("unwatched") == 0 < cpu_of("late")
    curl("clearCpuData")
    jvm.ask("fresh")
    assert cpu_of("early,late") == 0 < cpu_of("fresh")


def test_clearing_charts(jvm, curl, sandbox):
    curl("forceGc")
    assert events(sandbox, jvm.pid, "GC")
    jvm.ask("spike")
    wait_until(lambda: series(sandbox, jvm.pid)["cpu.application"]["last"] < 50)
    peak = series(sandbox, jvm.pid)["cpu.application"]["peak"]
    curl("clearCharts")
    assert wait_until(lambda: series(sandbox, jvm.pid).get("cpu.application"))["peak"] < peak / 2
    assert not events(sandbox, jvm.pid, "GC")


def test_probe_modes(jvm, curl, sandbox):
    def threads_seen():
        return {(event["subject"], event["detail"]) for event in events(sandbox, jvm.pid, "Thread")}

    def set_mode(probe, mode):
        curl("setProbeActivityModes", "-d", json.dumps({VENDOR + probe: mode}))
        assert (
            curl("getProbeActivityModes")[VENDOR + probe] == jvm.api("getProbeActivityModes")[probe] == mode
        )

    jvm.ask("while-on")
    wait_until(lambda: {("while-on", "started"), ("while-on", "ended")} <= threads_seen())
    set_mode("Threads", "off")
    jvm.ask("while-off")
    set_mode("Threads", "auto")
    jvm.ask("while-idle")
    curl("startSampling")
    jvm.ask("while-profiling")
    assert {name for name, _ in threads_seen() if name.startswith("while")} == {"while-on", "while-profiling"}

    jvm.ask("timeouts")
    loaded = next(
        event
        for event in events(sandbox, jvm.pid, "Class Loading")
        if event["subject"] == "java.net.ServerSocket"
    )
    assert loaded["thread"] == "timeouts" and loaded["at"].startswith("Burners.timeouts")
    curl("clearEventTables", "-d", '{"tables" : ["Thread"]}')
    assert ("while-on", "started") not in threads_seen() and events(sandbox, jvm.pid, "Class Loading")


def test_snapshots(jvm, curl, sandbox):
    used = int(jvm.ask("work"))
    first, second = (Path(curl("capturePerformanceSnapshot")["path"]) for _ in range(2))
    dump = Path(curl("captureHprofSnapshot")["path"])
    assert sorted((sandbox.home / "Snapshots").iterdir()) == sorted({first, second, dump}) and first != second
    assert sandbox.collapsed(first, "--thread", "work").weight() == pytest.approx(used, rel=0.1)
    assert dump.read_bytes().startswith(b"JAVA PROFILE 1.0") and dump.stat().st_mode & 0o777 == 0o600


def test_bad_requests_name_the_cause_and_change_nothing(jvm):
    before = jvm.api("getProbeActivityModes")
    for command, parameters, cause in (
        ("startSampling", {"setings": ""}, "the nearest is settings"),
        ("startSampling", {"settings": 5}, "must be a JSON string"),
        ("startSampling", {"settings": "time=cpu\r\n\r\nsampling_period_ms=0"}, "line 3"),
        ("setProbeActivityModes", {"Threads": "off", "ClasLoading": "on"}, "the nearest is ClassLoading"),
        ("setProbeActivityModes", {"Threads": "maybe"}, "on, off or auto"),
        ("clearEventTables", {"tables": ["Threads"]}, "the nearest is Thread"),
    ):
        status, answer = jvm.agent.post(command, **parameters)
        assert status == 400 and cause in answer["error"]
    assert jvm.api("getProbeActivityModes") == before and not jvm.api("getStatus")["cpuProfiling"]


@needs_root
def test_an_unwritable_folder_gives_one_line_and_recording_goes_on(default_jdk, java, jspike, sandbox):
    jvm = java(default_jdk, "Puppet", agent="dir=/usr/share,onexit=snapshot", user=NOBODY)
    jvm.expect("ready")
    assert jvm.agent.port
    refused = jspike("ctl", jvm.pid, "capturePerformanceSnapshot", status=1, user=NOBODY)
    assert "/usr/share: Permission denied" in error_line(refused)
    jvm.ask("burn 100")
    assert sandbox.collapsed(jvm.pid).through("Puppet.burn") > 0
    jvm.send("exit 7")
    assert jvm.wait() == 7
    assert jvm.stderr.count("\n") == 1 and "no snapshot was saved" in jvm.stderr


def test_arguments_stay_out_of_the_applications_name(default_jdk, java, sandbox):
    war = sandbox.folder / "shop.war"
    sandbox.run(default_jdk.tool("jar"), "cfe", war, "Burners", "-C", WORKLOADS, ".")
    jvm = java(default_jdk, "Burners", agent="", flags=["-jar", war, "--password=hunter2", "plugin.jar"])
    assert jvm.api("getStatus")["appName"] == "shop.war"


def test_a_bad_option_stops_nothing_and_secrets_stay_out(default_jdk, java, sandbox):
    jvm = java(
        default_jdk,
        "Burners",
        "--password",
        "hunter2",
        agent="telemetryperod=5,memory=1k,onexit=snapshot,",
        flags=["-Ddb.secret=hunter2", "-Durl=jdbc:h2://sa:hunter2@db/x", "-Dplain=kept"],
        env={"KEY": "hunter2"},
    )
    jvm.expect("ready")
    assert jvm.finish() == 0
    assert "the nearest is telemetryperiod" in jvm.stderr and "the least is 8m" in jvm.stderr
    [snapshot] = (sandbox.home / "Snapshots").iterdir()
    assert b"hunter2" not in snapshot.read_bytes() and b"-Dplain=kept" in snapshot.read_bytes()
    assert report(sandbox, "summary", snapshot)
