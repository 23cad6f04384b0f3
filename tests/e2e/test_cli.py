"""Help, wrong usage, targets, `ps`, `agent-path`, and the subcommands that open the screen."""

import json
import os
import re
import shutil
import signal
import uuid
import zipfile
from pathlib import Path

import pytest

from harness import JSPIKE, NOBODY, WORKLOADS, error_line, is_running, needs_root, wait_until


def listed(jspike, pid, **options):
    return next(jvm for jvm in json.loads(jspike("ps", "--json", **options).stdout) if jvm["pid"] == pid)


@pytest.fixture
def stem():
    """Part of a name that no other JVM on this machine has."""
    return f"app{uuid.uuid4().hex[:8]}"


@pytest.fixture
def start_jar(sandbox, default_jdk):
    def start(name, *flags):
        with zipfile.ZipFile(sandbox.folder / name, "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", "Main-Class: Puppet\n")
            jar.write(WORKLOADS / "Puppet.class", "Puppet.class")
        jvm = sandbox.start(default_jdk.java, *flags, "-jar", f"./{name}")
        jvm.expect("ready")
        return jvm
    return start


def test_every_subcommand_has_help(jspike):
    names = re.findall(r"^  ([a-z-]+)  +[a-z]", jspike("--help").stdout.split("usage:")[0], re.M)
    assert {"ps", "attach", "run", "demo", "ctl", "record", "report", "export", "agent-path"} <= set(names)
    for name in names:
        text = jspike(name, "--help").stdout
        assert text.startswith(f"usage: jspike {name}") and text == jspike("help", name).stdout


def test_version(jspike):
    assert re.fullmatch(r"jspike \d+\.\d+\.\d+\n", jspike("--version").stdout)


@pytest.mark.parametrize("arguments, message", [
    (["atach", "1"], "no subcommand 'atach'"),
    (["--wrong"], "unknown option --wrong"),
    (["ps", "-x"], "unknown option -x"),
    (["ps", "--json=yes"], "--json takes no value"),
    (["ps", "more"], "unexpected argument 'more'"),
    (["attach"], "too few arguments"),
    (["attach", "1", "--agent"], "--agent needs its OPTIONS"),
    (["run", "--"], "too few arguments"),
])
def test_wrong_usage(jspike, arguments, message):
    done = jspike(*arguments, status=2)
    assert message in error_line(done) and "--help" in done.stderr and done.stdout == ""


@pytest.mark.parametrize("target, message", [
    ("", "empty"),
    ("4294967297", "no process 4294967297"),
    ("missing.snapshot", "cannot open missing.snapshot"),
    ("nothing\x1b[2J\nlike it", "no JVM or file"),
    ("/etc/passwd", "is a file"),
])
def test_wrong_targets(jspike, target, message):
    line = error_line(jspike("attach", target, status=1))
    assert message in line and "\x1b" not in line


def test_a_full_disk_fails_and_a_closed_pipe_does_not(sandbox):
    assert "No space left" in error_line(sandbox.run("sh", "-c", f"{JSPIKE} --help >/dev/full", status=1))
    reader, writer = os.pipe()
    os.close(reader)
    pid = os.posix_spawn(JSPIKE, [JSPIKE, "--help"], {}, file_actions=[(os.POSIX_SPAWN_DUP2, writer, 1)],
                         setsigdef=[signal.SIGPIPE])
    os.close(writer)
    assert os.waitpid(pid, 0)[1] == 0


@pytest.mark.parametrize("flag", ["-XX:+UsePerfData", "-XX:-UsePerfData"])
def test_ps(jdk, java, jspike, flag):
    jvm = java(jdk, "Puppet", "say Other", flags=[flag])
    jvm.expect("ready")
    row = listed(jspike, jvm.pid)
    assert (row["name"], row["agent"]) == ("Puppet", False)
    assert row["jdk"].startswith(jdk.version)
    assert 10e6 < row["rss_bytes"] < 1e9
    jvm.send("burn 60000")
    wait_until(lambda: 10 < listed(jspike, jvm.pid)["cpu_percent"] < 120, "the JVM to look busy")
    assert re.search(rf"^ *{jvm.pid} .* no +Puppet$", jspike().stdout, re.M)


def test_ps_shows_the_agents_port(default_jdk, java, jspike):
    jvm = java(default_jdk, "Puppet", agent="")
    port = jvm.agent.port
    row = listed(jspike, jvm.pid)
    assert row["agent"] and row["port"] == port


def test_ps_names(default_jdk, sandbox, start_jar, jspike):
    (sandbox.folder / "arguments").write_text(f"-cp {WORKLOADS} Puppet")
    hidden = sandbox.start(default_jdk.java, "@arguments", "say Other")
    renamed = sandbox.start("bash", "-c", f"exec -a service {default_jdk.java} -cp {WORKLOADS} Puppet")
    odd = start_jar("a \x1b[2J.jar", "--add-modules", "java.sql")
    hidden.expect("ready")
    renamed.expect("ready")
    assert [listed(jspike, jvm.pid)["name"] for jvm in (hidden, renamed)] == ["Puppet", "service"]
    assert listed(jspike, odd.pid)["name"].endswith("[2J.jar") and "\x1b" not in jspike("ps").stdout


@needs_root
def test_ps_lists_other_users_jvms(default_jdk, java, jspike):
    jvm = java(default_jdk, "Puppet")
    jvm.expect("ready")
    row = listed(jspike, jvm.pid, user=NOBODY)
    assert (row["name"], row["user"], row["agent"]) == ("Puppet", "root", None)


def test_targets_by_name(start_jar, jspike, stem):
    short, long = start_jar(f"{stem}.jar"), start_jar(f"second-{stem}.jar")
    line = error_line(jspike("attach", stem, status=1))
    assert f"{short.pid} {stem}.jar" in line and f"{long.pid} second-{stem}.jar" in line
    assert f"process {short.pid} " in jspike("attach", f"{stem}.jar").stdout
    assert f"process {long.pid} " in jspike("attach", f"COND-{stem}").stdout


def test_reading_commands_never_attach(default_jdk, java, jspike):
    jvm = java(default_jdk, "Puppet")
    jvm.expect("ready")
    for command in (["ctl", jvm.pid, "getStatus"], ["report", "hotspots", jvm.pid], [jvm.pid]):
        error_line(jspike(*command, status=1))
    assert not listed(jspike, jvm.pid)["agent"]


def test_agent_path(jdk, java, jspike, sandbox):
    env = {"JSPIKE_STAGING_DIR": sandbox.folder}
    path = Path(jspike("agent-path", env=env).stdout.strip())
    inode = path.stat().st_ino
    assert jspike("agent-path", env=env).stdout == f"{path}\n" and path.stat().st_ino == inode
    assert java(jdk, "Puppet", flags=[f"-agentpath:{path}"]).api("getStatus")


def test_a_staging_folder_that_others_can_write_is_refused(jspike, sandbox):
    sandbox.make_folder(f".jspike-{os.geteuid()}")
    done = jspike("agent-path", env={"JSPIKE_STAGING_DIR": sandbox.root}, status=1)
    assert "not ours alone" in error_line(done)


def test_the_screen_attaches(default_jdk, java, terminal, jspike):
    jvm = java(default_jdk, "Puppet")
    jvm.expect("ready")
    screen = terminal(JSPIKE, jvm.pid)
    screen.wait_for(re.compile(rf"Puppet.*{jvm.pid}"))
    screen.keys("q")
    assert screen.wait_exit() == 0 and listed(jspike, jvm.pid)["agent"]


def start_demo(sandbox, jdk):
    """Runs a copy of jspike, as one file is all that the demo may need."""
    screen = sandbox.terminal(shutil.copy(JSPIKE, sandbox.home), "demo", env={"JAVA_HOME": jdk.home})
    screen.wait_for("jspike.demo.Main")
    return screen, int(Path(f"/proc/{screen.pid}/task/{screen.pid}/children").read_text())


@pytest.mark.long
def test_the_demo_shows_its_faults(default_jdk, sandbox):
    screen, jvm = start_demo(sandbox, default_jdk)
    screen.wait_for("DEADLOCK", timeout=60)
    stacks = sandbox.collapsed(jvm)
    for method in ("Coupons.validate", "Catalog.search", "Recommendations.rebuild"):
        assert stacks.through(f"shop.{method}")
    screen.keys("q")
    assert screen.wait_exit() == 0 and not is_running(jvm)


def test_the_demo_ends_with_a_killed_client(jdk, sandbox):
    screen, jvm = start_demo(sandbox, jdk)
    os.kill(screen.pid, signal.SIGKILL)
    wait_until(lambda: not is_running(jvm), "the demo to end")


def test_the_demo_says_why_it_cannot_start(jspike, terminal):
    assert "terminal" in error_line(jspike("demo", status=1))
    for env, message in (({"PATH": "/nowhere", "JAVA_HOME": ""}, "needs Java"),
                         ({"JAVA_TOOL_OPTIONS": "-Xwrong"}, "-Xwrong")):
        screen = terminal(JSPIKE, "demo", env=env)
        assert screen.wait_exit() == 1 and message in screen.scrollback()
