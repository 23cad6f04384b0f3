"""Probes, on programs whose every operation is known."""

import json
import re
from collections import Counter

import pytest

from harness import JSPIKE, wait_until
from harness.tomcat import Load, start_tomcat

JARS = [f"/usr/share/java/{name}.jar" for name in ("h2", "hsqldb", "servlet-api")]


def start(sandbox, jdk, agent="", flags=()):
    jvm = sandbox.java(jdk, "Probed", agent=agent, classpath=JARS, flags=flags)
    jvm.expect("ready")
    return jvm


def report(sandbox, target, view, *flags):
    return json.loads(sandbox.jspike("report", view, target, "--json", "--top", "100000", *flags).stdout)


def events(sandbox, jvm, table, subject=""):
    """(subject, detail, value) of the rows whose subject holds the text, oldest first."""
    rows = report(sandbox, jvm.pid, "events", "--table", table)["tables"][0]["events"]
    return [(row["subject"], row["detail"], row["value"])
            for row in reversed(rows) if subject in row["subject"]]


def subjects(sandbox, target, probe):
    found = next(each for each in report(sandbox, target, "probes")["probes"] if each["name"] == probe)
    return {row["subject"]: row for row in found["subjects"]}


def findings(sandbox, jvm, kind):
    return [each for each in report(sandbox, jvm.pid, "findings")["findings"] if each["kind"] == kind]


def assert_nowhere(sandbox, jvm, secret):
    """A snapshot is compressed, so look at all that can be decoded from it."""
    snapshot = jvm.api("capturePerformanceSnapshot")["path"]
    for view in ("events", "probes", "findings", "summary"):
        assert secret not in json.dumps(report(sandbox, snapshot, view))


def check_files(sandbox, jvm):
    assert jvm.ask("files data") == "300"
    rows = events(sandbox, jvm, "File", "data")
    assert [row[1:] for row in rows if row[0] == "data"] == [
        ("open", 0), ("write", 100), ("write", 20), ("write", 1), ("close", 0),
        ("open", 0), ("read", 1), ("read", 120), ("close", 0)]
    assert [row[1:] for row in rows if row[0] == "data.random"] == [("open", 0), ("write", 9), ("close", 0)]
    assert [row[1:] for row in rows if row[0] == "data.nio" and row[1:] != ("read", 0)] == [
        ("open", 0), ("write", 300), ("close", 0), ("open", 0), ("read", 300), ("close", 0)]
    assert ("data.absent", "java.io.FileNotFoundException", 0) in rows
    stacks = sandbox.collapsed(jvm.pid, "--kind", "probe:Files", "--count", "--focus", "Probed.files")
    assert sum(count for stack, count in stacks.items()
               if stack[-3:] == ("Probed.files", "java.io.FileOutputStream.write", "[data]")) == 3


def check_sockets(sandbox, jvm):
    for command in ("sockets", "channels"):
        port = jvm.ask(command)
        client, server = f"127.0.0.1:{port}", f"127.0.0.1 on our port {port}"
        assert events(sandbox, jvm, "Socket", port) == [
            (client, "open", 0), (server, "accept", 0), (client, "write", 40), (server, "read", 40),
            (server, "close", 0), (client, "close", 0)]


def check_http(sandbox, jvm, jdk):
    place = jvm.ask("fetch")
    statuses = {"old": "200", "absent": "404", **({"new": "200", "async": "200"} if jdk.release > 8 else {})}
    wanted = [(f"GET http://{place}/{path}", status, 0) for path, status in statuses.items()]
    wait_until(lambda: len(events(sandbox, jvm, "HTTP Client")) >= len(wanted), "the asynchronous answer")
    assert events(sandbox, jvm, "HTTP Client") == wanted
    jvm.ask("serve /cart;jsessionid=classified")
    assert events(sandbox, jvm, "JSP/Servlet") == [("PUT /cart", "201", 0)]


def test_built_in_probes_after_an_attach(jdk, sandbox):
    jvm = start(sandbox, jdk, agent=None, flags=["-Xverify:all"])
    jvm.ask("files before")
    sandbox.jspike("attach", jvm.pid)
    jvm.api("setProbeActivityModes", **{"*": "on", "ClassLoading": "off"})
    check_files(sandbox, jvm)
    check_sockets(sandbox, jvm)
    check_http(sandbox, jvm, jdk)
    assert jvm.ask("spawn") == "3"
    assert events(sandbox, jvm, "Process") == [("sh", "start", 0), ("sh", "exit 3", 0)]
    jvm.ask("await")
    latch = subjects(sandbox, jvm.pid, "Sync")["java.util.concurrent.CountDownLatch"]
    assert latch["maximum"] >= 30_000 and any("Probed.await" in each["frame"] for each in latch["callers"])
    jvm.api("addMessage", message="deployed", category="release")
    assert events(sandbox, jvm, "Message") == [("deployed", "release", 0)]
    assert_nowhere(sandbox, jvm, "classified")

    sandbox.jspike("detach", jvm.pid)
    jvm.ask("files detached")
    sandbox.jspike("attach", jvm.pid, "--agent", "probe_on=Files")
    jvm.ask("files again")
    assert events(sandbox, jvm, "File", "again") and not events(sandbox, jvm, "File", "detached")
    assert jvm.finish() == 0


@pytest.mark.parametrize("url", ["jdbc:h2:mem:people", "jdbc:hsqldb:mem:people"])
def test_any_driver(default_jdk, sandbox, url):
    jvm = start(sandbox, default_jdk)
    jvm.ask(f"connect {url}")
    jvm.api("setProbeActivityModes", Databases="on")
    assert jvm.ask("query classified") == "done"
    rows = events(sandbox, jvm, "Database")
    assert rows[:5] == 3 * [("insert into person (id, name) values (?, ?)", "execute", 1)] + [
        ("insert into person values (?, ?)", "batch", 3),
        ("select id from person where name = ? and id < ?", "execute", 0)]
    assert len(rows) == 6 and "SyntaxError" in rows[5][1]
    for row in subjects(sandbox, jvm.pid, "Databases").values():
        assert row["callers"][0]["frame"].startswith("Probed.query:")
    assert_nowhere(sandbox, jvm, "classified")


def test_options_that_ask_for_more(default_jdk, sandbox):
    keep = ",".join(f"probe_keep={what}" for what in ("literals", "values", "queries"))
    jvm = start(sandbox, default_jdk, agent=f"{keep},probe_on=Databases,probe_on=HttpClient,"
                                            "probetablelengthlimit=4,probe=Own:Probed.fetch;Probed.query",
                flags=["-Xcheck:jni"])
    jvm.ask("connect jdbc:h2:mem:people")
    jvm.ask("query Ann")
    assert [row[:2] for row in events(sandbox, jvm, "Database")][:3] == [
        ("insert into person (id, name) values (2, 'Ann')", "execute"),
        ("insert into person values (?, ?)", "batch"),
        ("select id from person where name = ? and id < 777", "execute 1=Ann")]
    place = jvm.ask("fetch")
    assert f"GET http://{place}/old?key=classified" in subjects(sandbox, jvm.pid, "HttpClient")
    own = subjects(sandbox, jvm.pid, "Own")
    assert set(own) == {"Probed.fetch", "Probed.query"}
    assert own["Probed.query"]["callers"][0]["frame"].startswith("Probed.main:")


def test_virtual_threads(default_jdk, sandbox):
    if default_jdk.release < 21:
        pytest.skip("needs JDK 21")
    jvm = start(sandbox, default_jdk, agent="probe_on=Sync")
    assert jvm.ask("virtual 200") == "done"
    stacks = sandbox.collapsed(jvm.pid, "--kind", "probe:Sync", "--count", "--thread", "virtual-*")
    assert stacks.through("Probed.await") == stacks.weight() == 200


def test_the_screen_finds_the_slow_statement_in_tomcat(default_jdk, sandbox):
    server = start_tomcat(sandbox, default_jdk)
    with Load(server, rate=20) as load:
        load.wait_for(3)
        screen = sandbox.terminal(JSPIKE, server.pid, size=(150, 40))
        screen.wait_for("live")
        screen.keys("p")
        screen.wait_for("Databases")
        screen.keys("Space")
        wait_until(lambda: server.api("getStatus")["probes"]["Databases"]["methods"])
        server.api("setProbeActivityModes", Servlets="on")
        screen.keys("Escape")
        load.wait_for(6)
        assert load.get("/audit?n=424242").endswith(b"ok")
    top_row = r"Statement +From.*\n.*select pause\(\?\) from book where id = \? +Bookstore.audit:"
    screen.wait_for(re.compile(top_row))
    slow = {each["title"].split(": ")[1]: each["detail"] for each in findings(sandbox, server, "slow")}
    assert "Bookstore.audit" in slow["select pause(?) from book where id = ?"] and "GET /audit" in slow
    requests = subjects(sandbox, server.pid, "Servlets")
    assert set(requests) == {"GET /audit", "GET /search", "GET /shelves", "GET /buy"}
    assert requests["GET /audit"]["count"] == 1
    assert_nowhere(sandbox, server, "424242")
    assert not load.failures


def test_floods_leaks_and_clearing(default_jdk, sandbox):
    jvm = start(sandbox, default_jdk, agent="probe_on=Files")
    jvm.ask("hoard hoarded")
    jvm.ask("abandon abandoned")
    jvm.ask("flood 200000")
    flood = subjects(sandbox, jvm.pid, "Files")
    assert flood["/dev/null"]["count"] + flood.get("(others)", {"count": 0})["count"] == 200_000 + 2 * 4
    assert flood["/dev/null"]["mean"] <= flood["/dev/null"]["maximum"] >= flood["/dev/null"]["p99"]
    assert len(events(sandbox, jvm, "File")) < 20_000 < jvm.api("getStatus")["eventTotals"]["File"]

    def bytes_charted():
        points = report(sandbox, jvm.pid, "telemetry", "--series", "io.files")["points"]
        return sum(point["value"] * point["span"] for point in points) / 1e6

    wait_until(lambda: "io.files" in json.dumps(report(sandbox, jvm.pid, "telemetry")))
    wait_until(lambda: 199_000 < bytes_charted() < 300_000, bytes_charted)  # class files are read too

    def leaks():
        jvm.ask("files data")
        return {re.sub(r":\d+", "", each["title"]): each["severity"]
                for each in findings(sandbox, jvm, "leftOpen")}

    wanted = {"Probed.hoard left 25 files open": "notice", "Probed.abandon left 1 file open": "warning"}
    wait_until(lambda: leaks() == wanted, leaks, interval=0.5)
    jvm.api("clearEventTables", tables=["File"])
    assert subjects(sandbox, jvm.pid, "Files") == {} and findings(sandbox, jvm, "leftOpen") == []


def test_modes_and_own_probes(default_jdk, sandbox):
    jvm = start(sandbox, default_jdk, agent="probe_disable=*,probe_auto=com.yourkit.probes.builtin.Processes,"
                                            "probe_keep=arguments", flags=["-Xlog:class+load:file=loaded"])
    assert jvm.api("getProbeActivityModes") == {"Processes": "auto"}
    jvm.ask("spawn")
    assert "Jspike" not in (sandbox.folder / "loaded").read_text() and "rewriting" not in jvm.api("getStatus")
    jvm.api("startSampling")
    jvm.ask("spawn")
    jvm.api("stopCpuProfiling")
    jvm.ask("spawn")
    assert [row[:2] for row in events(sandbox, jvm, "Process")] == [
        ("sh -c exit 3 classified", "start"), ("sh -c exit 3 classified", "exit 3")]
    assert "Jspike" in (sandbox.folder / "loaded").read_text()

    assert jvm.api("addProbe", name="Descents", methods="Probed.descend", argument=0) == {"methods": 1}
    jvm.api("addProbe", name="Depths", methods="Probed.descend", argument=1)
    jvm.api("addProbe", name="Calls", methods="Probed.descend, Probed.recurse")
    assert [jvm.ask(f"recurse {label}") for label in ("a", "b", "a")] == 3 * ["thrown"]
    descents = subjects(sandbox, jvm.pid, "Descents")
    assert {name: row["count"] for name, row in descents.items()} == {"a": 10, "b": 5}
    assert set(subjects(sandbox, jvm.pid, "Depths")) == set("01234")
    assert Counter(row[:2] for row in events(sandbox, jvm, "Calls")) == {
        ("Probed.descend", "java.lang.IllegalArgumentException"): 15, ("Probed.recurse", ""): 3}

    before = jvm.api("getProbeActivityModes")
    for command, parameters, named in [
            ("setProbeActivityModes", {"Processes": "on", "Flies": "on"}, "Flies"),
            ("setProbeActivityModes", {"Processes": "disabled"}, "disabled"),
            ("setProbeActivityModes", {"Files": "on"}, "probe_off=Files"),
            ("addProbe", {"name": "New", "methods": "Probed..descend"}, "Probed..descend"),
            ("addProbe", {"name": "New", "methods": "java.lang.ThreadLocal.get"}, "ThreadLocal"),
            ("addProbe", {"name": "New", "methods": "Probed.*", "mode": "loud"}, "loud"),
            ("addProbe", {"name": "New", "methods": "Probed.*", "argument": 16}, "argument"),
            ("addProbe", {"name": "two words", "methods": "Probed.*"}, "two words"),
            ("addProbe", {"name": "calls", "methods": "Probed.*"}, "Calls"),
            ("addProbe", {"name": "GC", "methods": "Probed.*"}, "GC")]:
        status, answer = jvm.agent.post(command, **parameters)
        assert status == 400 and named in answer["error"]
    assert jvm.api("getProbeActivityModes") == before
    assert [jvm.agent.post("addProbe", name=f"P{number}", methods="Absent", mode="off")[0]
            for number in range(14)] == 13 * [200] + [400]


@pytest.mark.long
def test_a_thousand_toggles_leave_metaspace_flat(jdk, sandbox):
    jvm = start(sandbox, jdk, agent="probe_on=Files")

    def metaspace_after(toggles):
        for number in range(toggles):
            jvm.api("setProbeActivityModes", Files="on" if number % 2 else "off")
        jvm.api("forceGc")
        return int(jvm.ask("metaspace"))

    metaspace_after(10)
    before, rewritten = metaspace_after(10), jvm.api("getStatus")["rewriting"]["classesRetransformed"]
    assert metaspace_after(1000) - before < 64 << 10
    assert jvm.api("getStatus")["rewriting"]["classesRetransformed"] == rewritten
    check_files(sandbox, jvm)
