"""jspike-api.jar: a program that profiles itself with the agent, without it, and with a late one."""

import json
import re
import subprocess
import zipfile

import pytest

from harness import BUILD, JDKS, JSPIKE, ROOT
from harness.controlled import jni_checks

JAR = BUILD / "jspike-api.jar"


@pytest.fixture(scope="module")
def classpath(tmp_path_factory):
    folder = tmp_path_factory.mktemp("self-profiler")
    newest = max(JDKS, key=lambda each: each.release)
    release = ["--release", "8"] if newest.release > 8 else []
    subprocess.run([newest.home / "bin/javac", *release, "-nowarn", "-cp", JAR, "-d", folder,
                    ROOT / "tests/clients/SelfProfiler.java"], check=True, capture_output=True)
    return [JAR, folder]


def test_jar_is_for_java_8():
    with zipfile.ZipFile(JAR) as jar:
        assert {jar.read(name)[7] for name in jar.namelist() if name.endswith(".class")} == {52}


def test_program_profiles_itself(sandbox, jdk, classpath):
    jvm = sandbox.java(jdk, "SelfProfiler", agent="", classpath=classpath, flags=jni_checks(jdk))
    assert jvm.expect("available") == "true" and jvm.expect("triggers") == "true"
    assert "nearest is startSampling" in jvm.expect("refused")
    assert json.loads(jvm.expect("status"))["pid"] == jvm.pid
    snapshot = jvm.expect("saved")
    assert jvm.wait() == 0 and jvm.stderr == "" and "WARNING" not in jvm.stdout
    assert sandbox.collapsed(snapshot, "--kind", "trace", "--count").leaves()["SelfProfiler.spin"] == 7
    listed = sandbox.jspike("report", "events", snapshot, "--table", "Spans").stdout
    assert all(name in listed for name in ("whole run", 'load "é😀"', "crunch"))

    screen = sandbox.terminal(JSPIKE, snapshot, size=(300, 40))
    screen.wait_for(re.compile("├load .*crunch─"))
    screen.keys("{")
    screen.wait_for(lambda text: "Span crunch" in text and "r.crunch" in text and "r.load" not in text)
    screen.keys("{", "{")
    screen.wait_for("Span whole run")
    screen.click(*screen.find("load "))
    screen.wait_for(lambda text: "Span load" in text and "r.load" in text and "r.crunch" not in text)


def test_without_the_agent_spans_do_nothing_and_commands_say_why(java, default_jdk, classpath):
    jvm = java(default_jdk, "SelfProfiler", classpath=classpath)
    assert jvm.expect("available") == "false"
    assert "-agentpath" in jvm.expect("absent") and jvm.wait() == 0


def test_agent_that_is_attached_later_is_found(sandbox, default_jdk, classpath):
    jvm = sandbox.java(default_jdk, "SelfProfiler", "wait", classpath=classpath)
    assert jvm.expect("available") == "false"
    sandbox.jspike("attach", jvm.pid)
    assert jvm.ask("") == "available true"
    assert jvm.expect("saved").endswith(".snapshot")
