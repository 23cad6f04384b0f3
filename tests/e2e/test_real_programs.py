"""Programs that we did not write: Tomcat with H2, and javac."""

import pytest

from harness import ROOT, wait_until
from harness.tomcat import Load, start_tomcat


def test_attach_to_tomcat_under_load(jdk, sandbox, jspike):
    if jdk.release < 11:
        pytest.skip("Tomcat 10.1 needs Java 11")
    server = start_tomcat(sandbox, jdk)
    with Load(server) as load:
        load.wait_for(100)
        jspike("attach", server.pid)
        load.wait_for(400)
        wait_until(lambda: sandbox.collapsed(server.pid).through("Bookstore.doGet") > 200_000)
    assert not load.failures

    # These threads are older than the agent.
    stacks = sandbox.collapsed(server.pid, "--thread", "http-nio-*-exec-*")
    whole = sum(weight for stack, weight in stacks.items() if "java.lang.Thread.run" in stack[:2])
    assert whole > 0.7 * stacks.weight()
    assert stacks.containing("org.h2.") > 0.2 * stacks.weight()
    adapter = "org.apache.catalina.connector.CoyoteAdapter.service"
    assert stacks.through(adapter) > 0.9 * stacks.through("Bookstore.doGet")
    assert "org.h2." in jspike("report", "hotspots", server.pid).stdout
    assert server.finish() == 0


def test_run_javac(jdk, sandbox, jspike):
    sources = sorted((ROOT / "tui/demo").rglob("*.java")) + sorted((ROOT / "tests/workloads").glob("*.java"))
    plain, profiled = sandbox.make_folder("plain"), sandbox.make_folder("profiled")
    javac = [jdk.tool("javac"), "-encoding", "UTF-8", *sources, "-d"]
    sandbox.run(*javac, plain)
    done = jspike("run", "-o", "javac.snapshot", "--", *javac, profiled)

    def classes(folder):
        return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.class")}

    assert classes(profiled) == classes(plain) != {}
    assert done.stdout == "" and "Picked up" not in done.stderr
    stacks = sandbox.collapsed("javac.snapshot", "--thread", "main")
    assert stacks.through("com.sun.tools.javac.Main.main") > 0.5 * stacks.weight()
    assert stacks.containing("com.sun.tools.javac.comp.Attr") > 0
