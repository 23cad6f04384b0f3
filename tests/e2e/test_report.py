"""`jspike report` and `jspike export`, on real JVMs."""

import json
from datetime import datetime, timezone

import pytest

from harness import error_line, parse_collapsed, wait_until

VIEWS = ["summary", "spikes", "hotspots", "tree", "callers", "threads", "deadlocks", "telemetry", "events",
         "findings", "overhead"]
ODD_NAME = "odd;\x1b[31m\n注文"


@pytest.fixture
def report(jspike):
    return lambda view, target, *query: json.loads(jspike("report", view, target, "--json", *query).stdout)


def start(java, jdk):
    jvm = java(jdk, "Reported", agent="")
    jvm.expect("ready")
    jvm.api("getStatus")
    return jvm


def iso(millis):
    return datetime.fromtimestamp(millis / 1000, timezone.utc).isoformat(timespec="milliseconds")


def match(jvm, report, millis):
    """Uses CPU time, waits until the recording is past that, and returns the start and end in ISO 8601."""
    began, ended = map(int, jvm.ask(f"match {millis}").split())
    wait_until(lambda: report("overhead", jvm.pid)["toTime"] > iso(ended + 300), "the recording to go on")
    return iso(began - 10), iso(ended + 10)


@pytest.fixture
def snapshot(default_jdk, jspike, sandbox):
    """A file with 300 ms of matching."""
    path = sandbox.folder / "short.snapshot"
    jspike("run", "-o", path, "--", *sandbox.java_command(default_jdk, "Reported"), input="match 300\n")
    return path


def test_a_past_range_gives_its_code_in_every_form(java, jdk, report, sandbox):
    jvm = start(java, jdk)
    began, ended = match(jvm, report, 600)
    query = ["--from", began, "--to", ended, "--thread", "main"]

    stacks = sandbox.collapsed(jvm.pid, *query)
    assert stacks.through("Reported.matchFor") == pytest.approx(600_000, rel=0.15)

    hot = report("hotspots", jvm.pid, *query, "--frames", "app")
    top = hot["hotspots"][0]
    assert (top["name"], top["library"], top["thread"]) == ("Reported.validate", "java.util.regex", "main")
    assert hot["weight"] == stacks.weight() == sum(row["self"]["weight"] for row in hot["hotspots"])
    assert top["total"]["weight"] == stacks.through("Reported.validate")

    tree = report("tree", jvm.pid, *query, "--frames", "app", "--focus", "Reported.validate")["nodes"]
    path = ["Reported.main", "Reported.matchFor", "Reported.validate"]
    assert [node["name"] for node in tree[:4]] == [*path, "java.lang.String.matches"]
    callers = report("callers", jvm.pid, *query, "--method", "Reported.validate")["nodes"]
    assert [node["name"] for node in callers[:3]] == path[::-1]

    assert not sandbox.collapsed(jvm.pid, *query, "--ignore", "java.util.regex").containing("regex")
    folded = sandbox.collapsed(jvm.pid, *query, "--fold", "java.*")
    assert folded.weight() == stacks.weight() and not folded.containing("java.util.")
    change = report("hotspots", jvm.pid, *query, "--frames", "app", "--baseline", f"{ended}..")["hotspots"][0]
    assert change["name"] == "Reported.validate" and change["self"]["change"] == top["self"]["weight"]


def test_a_spike_is_named_and_only_stuck_threads_are_frozen(java, jdk, report, jspike):
    jvm = start(java, jdk)
    jvm.ask("stall")

    def frozen():
        return {row["name"] for row in report("threads", jvm.pid)["threads"] if row["frozen"]}

    wait_until(lambda: len(frozen()) >= 3, "threads to freeze", interval=0.5)
    assert frozen() == {"left", "right", "hopeful"}

    def spike_in_validate():
        match(jvm, report, 500)
        return [each for each in report("spikes", jvm.pid)["spikes"] if each["method"] == "Reported.validate"]

    # On a busy machine the JVM may get too little of a core for a spike.
    assert wait_until(spike_in_validate, "a spike")[0]["cause"].endswith(" in java.util.regex")

    findings = report("findings", jvm.pid)["findings"]
    assert [finding["kind"] for finding in findings[:2]] == ["deadlock", "frozen"]
    assert findings[1]["title"].startswith("hopeful is frozen in Reported.awaitAnswer:")
    for finding in findings:
        assert jspike("report", *finding["evidence"].split(), jvm.pid).stdout
    [deadlock] = report("deadlocks", jvm.pid)["deadlocks"]
    assert {each["name"]: each["owner"] for each in deadlock["cycle"]} == {"left": "right", "right": "left"}

    threads = report("threads", jvm.pid, "--stacks")
    assert ODD_NAME in [row["name"] for row in threads["threads"]]
    assert ["pool-1-thread-1", "pool-1-thread-2", "pool-1-thread-3"] in [
        sorted(group["threads"]) for group in threads["stacks"]]
    blocked = report("hotspots", jvm.pid, "--kind", "wall", "--state", "blocked", "--from", "-5s")
    assert blocked["hotspots"][0]["name"] == "Reported.lockBoth"
    assert blocked["hotspots"][0]["self"]["weight"] == pytest.approx(2 * 5_000_000, rel=0.01)
    for view in VIEWS:
        text = jspike("report", view, jvm.pid, "--top", "0").stdout
        assert text and "\x1b" not in text
    by_thread = jspike("export", jvm.pid, "--kind", "wall", "--by", "thread").stdout
    assert ("odd:\ufffd[31m 注文",) in parse_collapsed(by_thread)


def test_a_file_gives_every_view_and_compares_with_another(snapshot, report, jspike, sandbox):
    assert [report(view, snapshot)["view"] for view in VIEWS] == VIEWS
    assert report("summary", snapshot)["name"] == "Reported"
    rows = report("hotspots", snapshot, "--baseline", snapshot)["hotspots"]
    assert rows and {row["total"]["change"] for row in rows} == {0}

    jspike("export", snapshot, "--format", "collapsed", "-o", "out.txt")
    stacks = parse_collapsed((sandbox.folder / "out.txt").read_text())
    assert stacks == sandbox.collapsed(snapshot) and stacks.through("Reported.validate")
    assert sandbox.collapsed(snapshot, "--count").weight() >= report("hotspots", snapshot)["samples"] > 0


def test_wrong_requests_get_one_line_and_change_nothing(snapshot, jspike, sandbox):
    content = snapshot.read_bytes()
    (sandbox.folder / "kept.txt").write_text("kept")
    for arguments, status, cause in [
        (["report", "hotspot"], 2, "choose summary,"),
        (["report", "hotspots", "--from", "noon"], 2, "'noon' is not a time"),
        (["report", "hotspots", "--top", "many"], 2, "number of rows"),
        (["report", "threads", "--baseline", "0s..1s"], 2, "not with threads"),
        (["report", "hotspots", "--from", "2h"], 1, "outside the recording"),
        (["report", "hotspots", "--kind", "colour"], 1, "--kind 'colour'"),
        (["report", "hotspots", "--profiled"], 1, "never started"),
        (["report", "hotspots", "--baseline", "./absent.snapshot"], 1, "absent.snapshot"),
        (["report", "callers", "--method", "No.such"], 1, "'No.such'"),
        (["export", "--format", "gif"], 2, "no format 'gif'"),
        (["export", "-o", snapshot], 2, "the snapshot itself"),
        (["export", "-o", "kept.txt", "--from", "2h"], 1, "outside the recording"),
        (["export", "-o", "absent/out.txt"], 1, "absent"),
        (["export", "-o", "/dev/full"], 1, "No space left"),
    ]:
        done = jspike(*arguments, snapshot, status=status)
        assert cause in error_line(done) and not done.stdout
    assert snapshot.read_bytes() == content
    assert (sandbox.folder / "kept.txt").read_text() == "kept"
