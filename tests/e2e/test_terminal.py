"""The screen under many kinds of terminal, and what it leaves behind."""

import os
import pty
import re
import shlex
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from harness import JDKS, JSPIKE, Sandbox, error_line, wait_until
from harness.consumers import FOLDER as UNPACKED


@pytest.fixture(scope="module")
def snapshot():
    with Sandbox() as box:
        path = box.folder / "burn.snapshot"
        box.jspike("run", "-o", path, "--", *box.java_command(JDKS[-1], "Puppet", "burn 600", "exit 0"))
        yield path


def exercise(screen):
    """Draws, and takes arrows and the mouse. Returns the first screen."""
    first = screen.wait_for("Puppet.burn")
    screen.keys("v", "Left", "Enter")
    screen.wait_for("Esc clear")
    screen.click(*screen.find("Threads"))
    screen.wait_for("Allocates")
    return first


def assert_restored(screen):
    wait_until(lambda: [screen.show(flag) for flag in ("alternate_on", "mouse_any_flag", "cursor_flag")]
               == ["0", "0", "1"], lambda: f"the terminal's modes to be restored:\n{screen.text()}")


def in_shell(terminal, snapshot):
    """Runs the screen from an interactive shell, and returns its terminal, its pid and the shell's modes."""
    screen = terminal("PS1=ready>", "sh", "-i")
    screen.wait_for("ready>")
    modes = modes_of(screen)
    screen.type(f"{JSPIKE} {snapshot}\r")
    screen.wait_for("Puppet.burn")
    assert modes_of(screen) != modes and screen.show("mouse_any_flag") == "1"
    return screen, int(Path(f"/proc/{screen.pid}/task/{screen.pid}/children").read_text()), modes


def modes_of(screen):
    return subprocess.check_output(["stty", "-g", "-F", screen.show("pane_tty")])


@pytest.mark.parametrize("term", ["xterm-256color", "tmux-256color", "screen", "vt100", "unheard-of", ""])
def test_any_term_works(terminal, snapshot, term):
    screen = terminal(JSPIKE, snapshot, env={"TERM": term}, size=(80, 24))
    lines = exercise(screen).splitlines()
    assert all(len(line) == 80 and line[-1] in "│┃╮╯┤" for line in lines[2:23]), "\n".join(lines)
    screen.keys("q")
    assert screen.wait_exit() == 0


def test_without_utf8_all_is_ascii(terminal, snapshot):
    text = exercise(terminal(JSPIKE, snapshot, env={"LANG": "C"}))
    assert text.isascii() and "###" in text and "+ CPU" in text


@pytest.mark.parametrize("no_color", ["", "1"])
def test_no_color_leaves_only_attributes(terminal, snapshot, no_color):
    screen = terminal(JSPIKE, snapshot, env={"NO_COLOR": no_color})
    exercise(screen)
    codes = {int(code) for codes in re.findall(r"\x1b\[([\d;]+)m", screen.text(colour=True))
             for code in codes.split(";")}
    assert bool(codes - {0, 1, 2, 4, 7, 39, 49}) == (not no_color)


def test_the_layout_follows_the_window(terminal, snapshot):
    screen = terminal(JSPIKE, snapshot)
    screen.wait_for("Puppet.burn")
    screen.resize(20, 5)
    screen.wait_for("too small")
    screen.resize(260, 60)
    screen.wait_for(re.compile(r"^╭ CPU.{254}╮$", re.MULTILINE))
    screen.drag(230, 250, 5)
    screen.wait_for("Esc clear")


@pytest.mark.parametrize("ending", ["q", "C-c", signal.SIGTERM, signal.SIGHUP, signal.SIGABRT], ids=str)
def test_every_exit_restores_the_terminal(terminal, snapshot, ending):
    screen, pid, modes = in_shell(terminal, snapshot)
    if isinstance(ending, str):
        screen.keys(ending)
    else:
        os.kill(pid, ending)
    screen.wait_for(lambda text: text.count("ready>") == 2)
    assert_restored(screen)
    assert modes_of(screen) == modes


def test_ctrl_z_gives_the_terminal_back_until_fg(terminal, snapshot):
    screen, _, modes = in_shell(terminal, snapshot)
    screen.keys("C-z")
    screen.wait_for("Stopped")
    assert_restored(screen)
    assert modes_of(screen) == modes
    screen.type("fg\r")
    exercise(screen)
    assert screen.show("mouse_any_flag") == "1" and screen.show("cursor_flag") == "0"


def test_the_client_ends_when_its_terminal_goes(sandbox, snapshot):
    # No controlling terminal, so no SIGHUP: as under sudo when the SSH link drops.
    master, slave = pty.openpty()
    client = subprocess.Popen([JSPIKE, snapshot], stdin=slave, stdout=slave, stderr=slave,
                              env={**sandbox.env, "TERM": "xterm"}, start_new_session=True)
    try:
        os.close(slave)
        drawn = b""
        while b"quit" not in drawn:
            drawn += os.read(master, 65536)
        os.close(master)
        assert client.wait(timeout=1) == 0
    finally:
        client.kill()


def test_without_a_terminal_it_points_to_report(jspike, snapshot):
    assert "jspike report" in error_line(jspike(snapshot, status=1))


def test_over_ssh(sandbox, terminal, snapshot):
    keys = sandbox.make_folder("ssh")
    for name in ("host", "user"):
        sandbox.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", keys / name)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (keys / "known").write_text(f"[127.0.0.1]:{port} {(keys / 'host.pub').read_text()}")
    # The server is unpacked, not installed, so its accounts come from a file of its own.
    (keys / "passwd").write_text(f"visitor:x:{os.getuid()}:{os.getgid()}::{sandbox.home}:/bin/sh\n"
                                 "sshd:x:65534:65534::/run/sshd:/bin/false\n")
    accounts = {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_PASSWD": keys / "passwd",
                "NSS_WRAPPER_GROUP": "/etc/group"}
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    settings = [f"ListenAddress=127.0.0.1:{port}", f"AuthorizedKeysFile={keys}/user.pub", "PidFile=none",
                "AuthenticationMethods=publickey", "StrictModes=no",
                *(f"Sshd{part.name[5:]}Path={part}" for part in UNPACKED.glob("usr/lib/openssh/sshd-*"))]
    server = sandbox.start(UNPACKED / "usr/sbin/sshd", "-D", "-e", "-f", "/dev/null", "-h", keys / "host",
                           *(f"-o{setting}" for setting in settings), env=accounts)
    wait_until(lambda: "listening" in server.stderr, lambda: f"sshd to listen: {server.stderr}")

    screen = terminal("ssh", "-t", "-F", "none", "-p", port, "-i", keys / "user", "-oIdentitiesOnly=yes",
                      "-oIdentityAgent=none", "-oBatchMode=yes", f"-oUserKnownHostsFile={keys}/known",
                      "visitor@127.0.0.1",
                      shlex.join(["LANG=C.UTF-8", str(JSPIKE), str(snapshot)]))
    assert "⣿" in exercise(screen)
    screen.resize(90, 30)
    screen.wait_for(re.compile(r"^╭ Threads.{80}╮$", re.MULTILINE))
    screen.keys("q")
    assert screen.wait_exit() == 0
    assert screen.show("alternate_on") == "0" and screen.show("mouse_any_flag") == "0"
