"""Option strings that people give YourKit's agent. Each starts a JVM, which must do all that it asks."""

import re
import socket
from pathlib import Path

import pytest

from harness import wait_until
from harness.controlled import Controlled

STRINGS = [
    "port=PORT,listen=all",
    "disablestacktelemetry,exceptions=disable,delay=10000",
    "listen=all,port=PORT,disablestacktelemetry,exceptions=disable,delay=10000,sessionname=NAME,logdir=DIR",
    "disablestacktelemetry,disableexceptiontelemetry,probe_disable=com.yourkit.probes.builtin.*,delay=10000,"
    "port=PORT,listen=all",
    "disablestacktelemetry,exceptions=disable,delay=10000,usedmem=69,logdir=DIR",
    "onexit=snapshot,dir=DIR,probe_off=*,probe_on=com.yourkit.probes.builtin.Databases",
    "on_exit=snapshot,async_sampling_cpu,app_name=NAME",
    "tracing,monitors,on_exit=snapshot,alloc_each=1,snapshot_name_format=NAME,dir=DIR",
    "alloceach=10,allocsizelimit=4096,onexit=snapshot",
    "alloc_object_counting,onexit=snapshot",
    "port=PORT,dir=DIR,snapshot_name_format=NAME-{sessionname}-{datetime}-{pid}",
    "listen=127.0.0.1:PORT,telemetryperiod=100",
    "delay=30000,disablealloc,disablej2ee,noj2ee,builtinprobes=none,sampling,monitors,onexit=snapshot,"
    "telemetryperiod=250",
    "dir=DIR,telemetrylimit=1,builtinprobes=none,onexit=snapshot,sessionname=NAME,tmpdir=DIR,disableall",
    "tracing,port=PORT,dir=DIR,tracing_settings_path=FILE",
    "dir=DIR,sessionname=NAME,port=PORT,disabletracing,probe_disable=*,sampling,onexit=snapshot",
]
SYNONYMS = {"on_exit": "onexit", "app_name": "sessionname", "alloc_each": "alloceach"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listens_on_loopback_only(app):
    sockets = app.sandbox.run("ss", "-Hltn", f"sport = :{app.jvm.agent.port}").stdout
    return all(line.split()[3].startswith(("127.", "[::1]")) for line in sockets.splitlines())


def check_modes(app, given, status):
    allocating = bool({"alloceach", "alloc_object_counting"} & set(given))
    expected = {"sampling": "sampling" in given, "tracing": "tracing" in given,
                "asyncSamplingCpu": "async_sampling_cpu" in given, "monitorProfiling": "monitors" in given,
                "allocationRecording": allocating, "exceptionProfiling": False,
                "stackTelemetry": not {"disablestacktelemetry", "disableall"} & set(given)}
    assert {flag: status[flag] for flag in expected} == expected
    if "alloceach" in given:
        settings = status["allocationRecordingSettings"]
        assert (settings["recordEach"], settings["sizeLimit"]) == (int(given["alloceach"]), 4096)
    elif allocating:
        assert status["allocationRecordingSettings"]["mode"] == "counting"
    if "delay" in given:
        assert not status["telemetry"] or app.api("getJvmTelemetry")["uptime"] >= int(given["delay"]) * 1000
    elif "telemetryperiod" in given:
        assert status["wallPeriod"] == int(given["telemetryperiod"]) * 1000


def check_what_is_forbidden(app, given, status):
    for command, options in [("startTracing", {"disabletracing", "disableall"}),
                             ("startCallCounting", {"disabletracing", "disableall"}),
                             ("startAllocationRecording", {"disablealloc", "disableall"}),
                             ("startExceptionProfiling", {"exceptions", "disableall"})]:
        if options & set(given):
            code, answer = app.jvm.agent.post(command)
            assert code == 400 and "disable" in answer["error"]
    modes = {name: probe["mode"] for name, probe in status["probes"].items()}
    if {"probe_disable", "builtinprobes"} & set(given):
        assert set(modes.values()) == {"disabled"}
    elif "probe_on" in given:
        assert modes.pop("Databases") == "on" and set(modes.values()) == {"off"}


def check_log(app, given, status):
    needless = {"disablej2ee", "noj2ee", "tmpdir"} & set(given)
    assert ("logFile" in status) == bool(needless or "logdir" in given)
    if "logFile" in status:
        log = Path(status["logFile"])
        assert log == Path(given.get("logdir", app.sandbox.home / ".jspike/log"),
                           f"{status['appName']}-{app.pid}.log")
        assert sorted(re.findall(r"option (\w+) has no effect", log.read_text())) == sorted(needless)


def check_snapshots(app, given, status):
    folder = Path(given.get("dir", app.sandbox.home / "Snapshots"))
    if "usedmem" in given:
        app.do("hold 46")
        assert app.trigger()["outcome"].startswith(f"saved {folder}/")
    elif "{pid}" in given.get("snapshot_name_format", ""):
        path = app.api("capturePerformanceSnapshot")["path"]
        assert re.fullmatch(rf"{folder}/shop-Controlled-[\d-]+-{app.pid}\.snapshot", path)
    assert app.jvm.finish() == 0
    saved = list(folder.glob("*-shutdown.snapshot"))
    assert len(saved) == ("onexit" in given)
    for path in saved:
        assert path.name.startswith(given.get("snapshot_name_format", status["appName"]))
        for flag, kind in [("cpuProfiling", "cpu"), ("tracing", "trace"), ("allocationRecording", "alloc")]:
            assert not status[flag] or app.stacks(kind, path).containing("Controlled.")


@pytest.mark.parametrize("text", STRINGS, ids=[str(number + 1) for number in range(len(STRINGS))])
def test_real_option_string(sandbox, default_jdk, text):
    settings = sandbox.folder / "settings.txt"
    settings.write_bytes(b"\xef\xbb\xbf\r\n\texclude = Controlled.step \r\n")
    port = free_port()
    blanks = {"PORT": port, "NAME": "shop", "DIR": sandbox.folder / "out", "FILE": settings}
    for word, value in blanks.items():
        text = text.replace(word, str(value))
    given = {SYNONYMS.get(name, name): value
             for name, _, value in (each.partition("=") for each in text.split(","))}
    if default_jdk.release < 11 and "alloc" in text:
        pytest.skip("allocation recording needs JDK 11")
    app = Controlled(sandbox, default_jdk, text, flags=["-Xmx64m"])
    app.do("job a 1", "allocate 20000", "work 100" if "sampling" in text or "tracing" in text else "work 0")
    status = app.status()
    assert status["optionErrors"] == [] and status["appName"] == given.get("sessionname", "Controlled")
    assert (status["port"] == port) == (str(port) in text)
    assert listens_on_loopback_only(app) == (given.get("listen") != "all")
    if "tracing_settings_path" in given:
        traced = app.stacks("trace")
        assert traced.through("Controlled.work") and not traced.through("Controlled.step")
    for check in (check_modes, check_what_is_forbidden, check_log, check_snapshots):
        check(app, given, status)
    assert re.fullmatch(r"(jspike: saved .*\n)?", app.jvm.stderr)


def test_delay_holds_back_charts_and_stacks(sandbox, default_jdk):
    app = Controlled(sandbox, default_jdk, "delay=600000,telemetryperiod=50")
    app.do("work 250")
    assert not app.stacks("cpu").through("Controlled.work")
    charts = sandbox.jspike("report", "telemetry", app.pid, "--json", status=None).stdout
    assert "cpu.application" not in charts
    app.api("stopTelemetry", milliseconds=50)
    wait_until(lambda: app.do("work 50") == [] and app.stacks("cpu").through("Controlled.work"), "stacks")
    wait_until(lambda: "heap.used" in str(app.report("telemetry")), "charts")


def test_periodic_snapshots_and_one_on_out_of_memory(sandbox, default_jdk):
    app = Controlled(sandbox, default_jdk, "periodicperf=1,periodichprof=3600,on_oome=memory,",
                     flags=["-Xmx32m"])
    wait_until(lambda: len(app.snapshots("*.snapshot")) >= 2, "two snapshots")
    app.do("overflow")
    path = app.trigger(2)["outcome"].removeprefix("saved ")
    assert "byte[]" in sandbox.jspike("report", "heap", path).stdout and not app.snapshots("*.hprof")


def test_settings_are_read_anew_at_each_start(sandbox, default_jdk):
    (sandbox.home / ".yjp").mkdir()
    (sandbox.home / ".yjp/snapshotdir.txt").write_text("~/elsewhere \r\n")
    settings = sandbox.home / ".yjp/sampling.txt"
    settings.write_text("sampling_period_ms=7")
    app = Controlled(sandbox, default_jdk, "cpu=sampling,disabletracing,triggers=absent.txt")
    assert app.status()["cpuInterval"] == 7000 and "absent.txt" in app.status()["optionErrors"][0]
    assert app.api("capturePerformanceSnapshot")["path"].startswith(f"{sandbox.home}/elsewhere/")
    for content, cause in [(b"\nperiod=2", "line 2"), ("time=cpu".encode("utf-16"), "not UTF-8")]:
        settings.write_bytes(content)
        status, answer = app.jvm.agent.post("startSampling")
        assert status == 400 and str(settings) in answer["error"] and cause in answer["error"]
    app.api("startSampling", settings="sampling_period_ms=2")
    assert app.status()["cpuInterval"] == 2000
    sandbox.jspike("attach", app.pid, "--agent", "disabletracing=false")
    wait_until(lambda: app.jvm.agent.post("startTracing")[0] == 200, "tracing to be allowed")
