"""`jspike run` is the program itself to its caller, and leaves a snapshot."""

import os
import signal
from pathlib import Path

import pytest

from harness import JSPIKE, NOBODY, error_line, is_running, needs_root, wait_until


@pytest.fixture
def puppet(sandbox, default_jdk):
    return lambda *orders, jdk=default_jdk: sandbox.java_command(jdk, "Puppet", *orders)


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def files(sandbox):
    return sorted(os.listdir(sandbox.folder))


def only_child(process):
    return int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())


def test_keeps_streams_and_status(jdk, puppet, jspike, sandbox):
    temporary = sandbox.make_folder("temporary")
    done = jspike("run", "-o", "out.snapshot", "--", *puppet("burn 200", jdk=jdk), env={"TMPDIR": temporary},
                  input="say one\nwarn two\nenv JAVA_TOOL_OPTIONS\nexit 7\n", status=7)
    assert done.stdout == "ready\nburnt\none\nnull\n"
    assert done.stderr.startswith("two\n") and "Puppet.burn" in done.stderr
    assert files(sandbox) == ["out.snapshot"] and not os.listdir(temporary) and not os.listdir(sandbox.home)
    assert (sandbox.folder / "out.snapshot").stat().st_mode & 0o777 == 0o600
    assert 120_000 < sandbox.collapsed("out.snapshot").through("Puppet.burn") < 500_000


def test_each_run_gets_a_new_name(puppet, jspike, sandbox):
    reports = [jspike("run", *puppet()).stderr for _ in range(2)]
    names = files(sandbox)
    assert len(names) == 2 and all(name.startswith("Puppet") and name in "".join(reports) for name in names)


def test_an_existing_file_is_replaced_only_on_request(puppet, jspike, sandbox):
    old = sandbox.folder / "old"
    old.write_text("precious")
    refused = jspike("run", "-o", old, *puppet(), status=1)
    assert "--force" in error_line(refused) and refused.stdout == "" and old.read_text() == "precious"
    jspike("run", "--force", "-o", old, *puppet("burn 100"))
    assert sandbox.collapsed(old).through("Puppet.burn")


def test_a_file_that_appears_meanwhile_is_kept(puppet, sandbox):
    run = sandbox.start(JSPIKE, "run", "-o", "out.snapshot", *puppet())
    run.expect("ready")
    (sandbox.folder / "out.snapshot").write_text("precious")
    assert run.finish() == 0
    assert (sandbox.folder / "out.snapshot").read_text() == "precious"
    assert files(sandbox) == ["out-2.snapshot", "out.snapshot"] and "out-2.snapshot" in run.stderr


@pytest.mark.parametrize("output", ["missing/out", "/proc/out", ".", "new/", ""])
def test_an_unwritable_output_is_refused_before_the_start(puppet, jspike, output):
    done = jspike("run", "-o", output, *puppet(), status=1)
    assert error_line(done) and done.stdout == ""


@needs_root
def test_an_unwritable_current_folder(jspike):
    assert "cannot write" in error_line(jspike("run", "true", user=NOBODY, cwd="/", status=1))


def test_the_snapshot_outlives_its_folder(puppet, sandbox):
    doomed = sandbox.make_folder("doomed")
    run = sandbox.start(JSPIKE, "run", "-o", doomed / "out", *puppet("burn 100"),
                        env={"TMPDIR": sandbox.folder})
    run.expect("burnt")
    doomed.rmdir()
    assert run.finish() == 0
    (kept,) = sandbox.folder.rglob("*.snapshot")
    assert f"stays at {kept}" in run.stderr and sandbox.collapsed(kept).through("Puppet.burn")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP], ids=lambda each: each.name)
def test_signals_reach_the_program(puppet, sandbox, number):
    run = sandbox.start(JSPIKE, "run", "-o", "out", *puppet("burn 100"))
    run.expect("burnt")
    run.signal(number)
    assert run.wait() == 128 + number
    assert sandbox.collapsed("out").through("Puppet.burn")


def test_the_program_inherits_our_callers_signal_settings(sandbox):
    show = ["grep", "-E", "SigBlk|SigIgn", "/proc/self/status"]
    assert sandbox.run(JSPIKE, "run", *show).stdout == sandbox.run(*show).stdout


def test_a_killed_program(puppet, sandbox):
    run = sandbox.start(JSPIKE, "run", *puppet())
    run.expect("ready")
    os.kill(only_child(run), signal.SIGKILL)
    assert run.wait() == -signal.SIGKILL
    assert "no snapshot" in error_line(run) and not files(sandbox)


def test_the_program_does_not_outlive_a_killed_jspike(puppet, sandbox):
    run = sandbox.start(JSPIKE, "run", *puppet(), env={"TMPDIR": sandbox.folder})
    run.expect("ready")
    jvm = only_child(run)
    run.signal(signal.SIGKILL)
    wait_until(lambda: not is_running(jvm), "the JVM to end")
    assert list(sandbox.folder.rglob("*.snapshot"))


def test_ctrl_c_on_a_terminal(puppet, terminal, sandbox):
    screen = terminal(JSPIKE, "run", "-o", "out", *puppet("burn 100"))
    screen.wait_for("burnt")
    screen.keys("C-c")
    assert screen.wait_exit() == 130
    assert "Puppet.burn" in screen.scrollback() and files(sandbox) == ["out"]


def test_commands_that_cannot_run(jspike, sandbox):
    assert "cannot run no-such-program" in error_line(jspike("run", "no-such-program", status=127))
    assert "Permission denied" in error_line(jspike("run", sandbox.home, status=126))
    assert "no snapshot" in error_line(jspike("run", "sh", "-c", "exit 5", status=5))
    assert "use -o" in error_line(jspike("run", "--agent", "sampling,dir=/tmp", "true", status=2))
    assert not files(sandbox)


@pytest.mark.parametrize("name, variable", [("mvn", "MAVEN_OPTS"), ("gradlew", "GRADLE_OPTS")])
def test_known_wrappers_stay_quiet(puppet, jspike, sandbox, name, variable):
    java, *arguments = puppet("burn 100", f"env {variable}")
    wrapper = script(sandbox.home / name, f'exec {java} ${variable} "$@"')
    done = jspike("run", "-o", "out", wrapper, *arguments, env={variable: "-Dkept=yes"})
    assert "Picked up" not in done.stderr and "-Dkept=yes" in done.stdout
    assert sandbox.collapsed("out").through("Puppet.burn")


def test_prefix_commands_stay_quiet(puppet, jspike, sandbox):
    done = jspike("run", "-o", "out", "env", "A=/bin/java", "nice", "-n", "1", *puppet("burn 100"))
    assert "Picked up" not in done.stderr and sandbox.collapsed("out").through("Puppet.burn")


def test_any_script_with_spaces_in_the_paths(jdk, puppet, jspike, sandbox):
    wrapper = script(sandbox.home / "start", '"$@"; exit 4')
    jspike("run", "-o", "my run", wrapper, *puppet("burn 100", jdk=jdk), status=4,
           env={"TMPDIR": sandbox.make_folder("with space")})
    assert sandbox.collapsed("my run").through("Puppet.burn")


def test_child_jvms_are_left_alone_by_default(puppet, jspike, sandbox):
    jspike("run", "-o", "out", *puppet("fork 10"))
    assert files(sandbox) == ["out"]


def test_children_and_the_busiest_gets_the_name(puppet, jspike, sandbox):
    done = jspike("run", "--children", "-o", "out", *puppet("fork 1500"))
    assert len(files(sandbox)) == 2 and "also saved" in done.stderr
    assert sandbox.collapsed("out").through("Puppet.burn") > 1_000_000


def test_the_screen_and_then_the_output(puppet, terminal, sandbox):
    java, *arguments = puppet("burn 200")
    os.mkfifo(sandbox.home / "orders")
    orders = os.open(sandbox.home / "orders", os.O_RDWR)
    wrapper = script(sandbox.home / "start", f'exec {java} "$@" <"$HOME/orders"')
    screen = terminal(JSPIKE, "run", "--ui", "-o", "out", wrapper, *arguments)
    assert "burnt" not in screen.wait_for("Overview")
    screen.keys("q")
    screen.wait_for(lambda text: "burnt" in text and "still running" in text)
    os.write(orders, b"say later\nexit 3\n")
    assert screen.wait_exit() == 3
    os.close(orders)
    assert "later" in screen.scrollback() and sandbox.collapsed("out").through("Puppet.burn")
