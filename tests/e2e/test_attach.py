"""Attach works, or says why not; and either way the target lives on, with nothing added to its output."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from harness import AGENT, JSPIKE, NOBODY, WORKLOADS, Jvm, error_line, needs_root, wait_until

UNSHARE = ["unshare", "--pid", "--mount", "--net", "--fork", "--mount-proc", "--kill-child"]


def can_unshare():
    return subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0


needs_namespaces = pytest.mark.skipif(not can_unshare(), reason="creating namespaces takes CAP_SYS_ADMIN")


@pytest.fixture
def puppet(java):
    def start(jdk, **options):
        jvm = java(jdk, "Puppet", **options)
        jvm.expect("ready")
        return jvm
    return start


@pytest.fixture
def contained(sandbox):
    """Starts a JVM as pid 1 of its own namespaces, after a shell has run `setup` in them."""
    def start(jdk, setup="", tmp="rw", flags=()):
        # The new /tmp hides the sandbox and perhaps the checkout. Only a relative path still leads there.
        command = sandbox.java_command(jdk, "Puppet", flags=flags, classpath=["/tmp/classes"])
        shutil.copy(WORKLOADS / "Puppet.class", sandbox.folder)
        script = " && ".join([
            "ip link set lo up", "mount -t tmpfs none /tmp", "install -D Puppet.class -t /tmp/classes",
            f"mount -o remount,{tmp} /tmp", setup or "true", 'exec "$@"'])
        outer = sandbox.start(*UNSHARE, "sh", "-c", script, "sh", *command, kind=Jvm)
        outer.expect("ready")
        return outer, int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text())
    return start


def assert_unharmed(jvm):
    assert jvm.ask("say alive") == "alive"
    assert not Path(f"/tmp/.attach_pid{jvm.pid}").exists()


def agent_files(pid):
    mappings = Path(f"/proc/{pid}/maps").read_text().splitlines()
    return {line.split(maxsplit=5)[5] for line in mappings if "libjspike" in line}


def assert_profiles(sandbox, jvm, pid=None):
    assert jvm.ask("burn 150") == "burnt"
    wait_until(lambda: sandbox.collapsed(pid or jvm.pid).through("Puppet.burn"), "samples of Puppet.burn")


def test_attach_and_again(jdk, puppet, jspike, sandbox):
    jvm = puppet(jdk)
    first = jspike("attach", jvm.pid, env={"PATH": "/nowhere"})
    assert f"port {jvm.agent.port}" in first.stdout
    assert_profiles(sandbox, jvm)
    assert jspike("attach", jvm.pid).stdout == first.stdout
    assert_unharmed(jvm)
    assert jvm.finish() == 0


def test_options_reach_an_agent_loaded_from_another_path(jdk, puppet, jspike, sandbox):
    jvm = puppet(jdk, agent="")
    jspike("attach", jvm.pid, "--agent", f"onexit=snapshot,dir={sandbox.folder}")
    assert agent_files(jvm.pid) == {str(AGENT)}
    assert jvm.finish() == 0
    assert len(list(sandbox.folder.glob("*-shutdown.snapshot"))) == 1


def test_a_replaced_agent_file_is_not_loaded_beside_the_old_one(default_jdk, puppet, jspike, sandbox):
    copy = Path(shutil.copy(AGENT, sandbox.folder))
    jvm = puppet(default_jdk, flags=[f"-agentpath:{copy}"])
    copy.unlink()
    shutil.copy(AGENT, copy)
    assert "replaced on disk" in error_line(jspike("attach", jvm.pid, "--agent", "sampling", status=1))
    jspike("attach", jvm.pid)
    assert len(agent_files(jvm.pid)) == 1


def test_several_clients_at_once(jdk, puppet, sandbox):
    jvm = puppet(jdk)
    clients = [sandbox.start(JSPIKE, "attach", jvm.pid) for _ in range(4)]
    assert [client.wait() for client in clients] == [0] * 4, [client.stderr for client in clients]
    assert len({client.stdout for client in clients}) == 1
    assert_unharmed(jvm)


def test_a_jvm_that_is_still_starting(jdk, java, jspike, sandbox):
    jvm = java(jdk, "Puppet")
    wait_until(lambda: Path(f"/proc/{jvm.pid}/comm").read_text() == "java\n", interval=0.001)
    jspike("attach", jvm.pid)
    assert jvm.read_line() == "ready"
    assert_profiles(sandbox, jvm)


@pytest.mark.parametrize("flag", ["-Xrs", "-XX:-UsePerfData", "-XX:+PerfDisableSharedMem"])
def test_flags_that_do_not_prevent_it(jdk, puppet, jspike, flag):
    jvm = puppet(jdk, flags=[flag])
    jspike("attach", jvm.pid)
    assert_unharmed(jvm)


def test_xrs_without_its_socket_gets_no_signal(jdk, puppet, jspike):
    jvm = puppet(jdk, flags=["-Xrs"])
    listener = Path(f"/tmp/.java_pid{jvm.pid}")
    wait_until(listener.exists)
    listener.unlink()
    assert "-Xrs" in error_line(jspike("attach", jvm.pid, status=1))
    assert_unharmed(jvm)


def test_a_socket_that_was_cleaned_away(default_jdk, puppet, jspike):
    jvm = puppet(default_jdk)
    jspike("attach", jvm.pid)
    Path(f"/tmp/.java_pid{jvm.pid}").unlink()
    jspike("attach", jvm.pid, "--agent", "sampling")
    assert_unharmed(jvm)


@pytest.mark.parametrize("way", ["argument", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "file"])
def test_attach_disabled(jdk, puppet, jspike, sandbox, way):
    flag = "-XX:+DisableAttachMechanism"
    if way == "file":
        (sandbox.folder / "flags").write_text("+DisableAttachMechanism\n")
        jvm = puppet(jdk, flags=["-XX:Flags=flags"])
    elif way == "argument":
        jvm = puppet(jdk, flags=["-XX:-UsePerfData", flag])
    else:
        jvm = puppet(jdk, flags=["-XX:-UsePerfData"], env={way: flag})
    assert f"runs with {flag}" in error_line(jspike("attach", jvm.pid, status=1))
    assert_unharmed(jvm)


def test_the_last_flag_counts_and_the_programs_arguments_do_not(default_jdk, java, jspike):
    disable = "-XX:+DisableAttachMechanism"
    jvm = java(default_jdk, "Puppet", f"say {disable}", flags=["-XX:-DisableAttachMechanism"],
               env={"JAVA_TOOL_OPTIONS": disable})
    jvm.expect("ready")
    jspike("attach", jvm.pid)


@pytest.mark.parametrize("hidden", [False, True], ids=["visible", "hidden"])
def test_dynamic_agents_disabled(jdk, puppet, jspike, sandbox, hidden):
    if jdk.release < 11:
        pytest.skip("JDK 8 has no such flag")
    flag = "-XX:-EnableDynamicAgentLoading"
    (sandbox.folder / "arguments").write_text(f"{flag} -XX:-UsePerfData")
    jvm = puppet(jdk, flags=["@arguments" if hidden else flag])
    assert f"runs with {flag}" in error_line(jspike("attach", jvm.pid, status=1))
    assert not agent_files(jvm.pid)
    assert_unharmed(jvm)


def test_a_stopped_jvm(default_jdk, puppet, jspike):
    jvm = puppet(default_jdk)
    jvm.signal(signal.SIGSTOP)
    wait_until(lambda: "(stopped)" in Path(f"/proc/{jvm.pid}/status").read_text())
    assert "kill -CONT" in error_line(jspike("attach", jvm.pid, status=1))
    jvm.signal(signal.SIGCONT)
    assert_unharmed(jvm)


def test_what_is_not_a_jvm(sandbox, jspike):
    cat = sandbox.start("cat")
    assert cat.ask("before") == "before"
    assert "(cat) is not a JVM" in error_line(jspike("attach", cat.pid, status=1))
    assert cat.ask("after") == "after"
    cat.finish()
    assert f"no process {cat.pid}" in error_line(jspike("attach", cat.pid, status=1))


@pytest.mark.long
def test_a_program_that_links_libjvm_and_quits_on_the_signal(default_jdk, sandbox, jspike):
    libjvm = next(default_jdk.home.rglob("server/libjvm.so"))
    host = sandbox.start(sys.executable, "-uc", f"""
import ctypes, os, signal, threading
signal.signal(signal.SIGQUIT, lambda *_: os._exit(3))
ctypes.CDLL({str(libjvm)!r})
threading.Thread(target=threading.Event().wait, daemon=True).start()
while True: print(input())""")
    assert host.ask("before") == "before"
    assert "could kill it" in error_line(jspike("attach", host.pid, status=1))
    assert host.ask("after") == "after"


def test_a_threads_id(default_jdk, puppet, jspike):
    jvm = puppet(default_jdk)
    thread = next(task for task in os.listdir(f"/proc/{jvm.pid}/task") if int(task) != jvm.pid)
    assert f"a thread of process {jvm.pid}" in error_line(jspike("attach", thread, status=1))


def test_options_past_the_protocols_limit(default_jdk, puppet, jspike):
    jvm = puppet(default_jdk)
    longest = "quiet," * 169 + "sampling,"
    assert len(longest) == 1023
    assert "1024 bytes" in error_line(jspike("attach", jvm.pid, "--agent", longest + ",", status=1))
    jspike("attach", jvm.pid, "--agent", longest)


def test_a_mistyped_option_is_reported_to_its_typist(default_jdk, puppet, jspike):
    jvm = puppet(default_jdk)
    assert "sampling" in error_line(jspike("attach", jvm.pid, "--agent", "samplng"))
    assert "onexit" in error_line(jspike("attach", jvm.pid, "--agent", "onexot=snapshot"))
    assert jspike("attach", jvm.pid, "--agent", "sampling").stderr == ""


def test_a_taken_port_and_then_a_free_one(default_jdk, puppet, jspike):
    jvm = puppet(default_jdk)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert str(port) in error_line(jspike("attach", jvm.pid, "--agent", f"port={port}", status=1))
    assert f"port {port}" in jspike("attach", jvm.pid, "--agent", f"port={port}").stdout
    assert_unharmed(jvm)


def test_a_runtime_with_only_java_base(jdk, sandbox, puppet, jspike):
    if jdk.release < 9:
        pytest.skip("JDK 8 has no modules")
    jvm = puppet(jdk, flags=["--limit-modules", "java.base"])
    jspike("attach", jvm.pid)
    wait_until(lambda: sandbox.collapsed(jvm.pid, "--kind", "wall", "--state", "all").through("Puppet.main"))


@needs_root
def test_root_attaches_to_another_users_jvm(jdk, puppet, jspike, sandbox):
    jvm = puppet(jdk, user=NOBODY)
    jspike("attach", jvm.pid)
    (library,) = map(Path, agent_files(jvm.pid))
    assert library.stat().st_uid == library.parent.stat().st_uid == NOBODY
    assert not library.parent.stat().st_mode & 0o022
    assert_profiles(sandbox, jvm)


@needs_root
def test_a_user_cannot_attach_to_anothers_jvm(default_jdk, puppet, jspike):
    jvm = puppet(default_jdk)
    assert "belongs to root" in error_line(jspike("attach", jvm.pid, user=NOBODY, status=1))
    assert_unharmed(jvm)


@needs_root
def test_a_user_attaches_to_their_own_jvm(jdk, puppet, jspike):
    jvm = puppet(jdk, user=NOBODY)
    jspike("attach", jvm.pid, user=NOBODY)
    assert_unharmed(jvm)


@needs_namespaces
def test_a_container(jdk, contained, jspike, sandbox):
    jvm, pid = contained(jdk)
    jspike("attach", pid)
    assert_profiles(sandbox, jvm, pid)


@needs_namespaces
def test_a_noexec_tmp(default_jdk, contained, jspike):
    jvm, pid = contained(default_jdk, "mount -t tmpfs none /var/tmp", tmp="noexec")
    jspike("attach", pid)
    assert all(path.startswith("/var/tmp/") for path in agent_files(pid))
    assert_unharmed(jvm)


@needs_namespaces
def test_no_folder_to_run_the_agent_from(default_jdk, contained, jspike):
    mounts = ("-o ro none /var/tmp", "-o noexec none /dev/shm", "none /mnt")
    jvm, pid = contained(default_jdk, " && ".join(f"mount -t tmpfs {each}" for each in mounts), tmp="noexec")
    line = error_line(jspike("attach", pid, status=1))
    assert "/tmp: mounted noexec" in line and "/var/tmp: Read-only" in line and "JSPIKE_STAGING_DIR" in line
    jspike("attach", pid, env={"JSPIKE_STAGING_DIR": "/mnt"})
    assert_unharmed(jvm)


@needs_namespaces
def test_a_read_only_tmp(default_jdk, contained, jspike):
    jvm, pid = contained(default_jdk, tmp="ro")
    assert "Read-only file system" in error_line(jspike("attach", pid, status=1))
    assert_unharmed(jvm)


@needs_namespaces
@pytest.mark.parametrize("name, status", [(".attach_pid1", 1), (".java_pid1", 1), (".jspike-0", 0)])
def test_planted_links_are_not_followed(default_jdk, contained, jspike, name, status):
    jvm, pid = contained(default_jdk, "mount -t tmpfs none /var/tmp && mkdir /tmp/bait")
    tmp = Path(f"/proc/{pid}/root/tmp")
    (tmp / name).symlink_to("bait" if status == 0 else "bait/file")
    done = jspike("attach", pid, status=status)
    assert status == 0 or name in error_line(done)
    assert not list((tmp / "bait").iterdir())
    assert_unharmed(jvm)
