"""A temporary home and working folder, and the owner of every process that a test starts."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from .collapsed import parse_collapsed
from .paths import AGENT, JSPIKE, WORKLOADS
from .process import Jvm, Process
from .terminal import Terminal
from .waiting import TIMEOUT

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


def error_line(done):
    """Checks that a run of jspike printed exactly one line on stderr, and returns it."""
    assert done.stderr.startswith("jspike: ") and done.stderr.count("\n") == 1, done.stderr
    return done.stderr.rstrip("\n")


class Sandbox:
    """`folder` is the working folder of all that is started, and `home` is its HOME. Both start empty."""

    def __init__(self):
        # Not pytest's tmp_path: other users could not enter it, and it is too long for a socket's name.
        self.root = Path(tempfile.mkdtemp(prefix="jspike-test-"))
        self.root.chmod(0o755)
        self.home = self.make_folder("home")
        self.folder = self.make_folder("work")
        self.env = {name: value for name, value in os.environ.items()
                    if not name.startswith(("XDG_", "JSPIKE_", "TMUX", "LC_", "NO_COLOR"))
                    and not name.endswith(("JAVA_OPTIONS", "JAVA_TOOL_OPTIONS"))}
        self.env.update(HOME=str(self.home), LANG="C.UTF-8")
        self._endings = []

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for end in reversed(self._endings):
            end()
        crashes = [report.read_text(errors="replace")[:6000] for report in self.root.rglob("hs_err_pid*")]
        shutil.rmtree(self.root)
        assert not crashes, f"a JVM crashed:\n{crashes[0]}"

    def make_folder(self, name):
        folder = self.root / name
        folder.mkdir()
        folder.chmod(0o1777)
        return folder

    def readable(self, path, user):
        """`path`, or for another user a copy of it, as the checkout may be closed to them."""
        if user is None:
            return path
        copy = self.root / path.name
        if not copy.exists():
            (shutil.copytree if path.is_dir() else shutil.copy)(path, copy)
        return copy

    def _settings(self, env, user, cwd):
        identity = {} if user is None else {"user": user, "group": user, "extra_groups": []}
        return {"env": {**self.env, **{name: str(value) for name, value in (env or {}).items()}},
                "cwd": cwd or self.folder, **identity}

    def start(self, *command, env=None, user=None, cwd=None, kind=Process):
        """Starts any program. `env` adds variables, and `user` is a uid."""
        process = kind(command, **self._settings(env, user, cwd))
        self._endings.append(process.kill)
        return process

    def run(self, *command, status=0, input="", env=None, user=None, cwd=None, timeout=TIMEOUT):
        """Runs any program to its end, and checks its exit status unless `status` is None."""
        done = subprocess.run(list(map(str, command)), input=input, capture_output=True, encoding="utf-8",
                              errors="replace", timeout=timeout, start_new_session=True,
                              **self._settings(env, user, cwd))
        assert status in (None, done.returncode), f"status {done.returncode}: {done.stdout}{done.stderr}"
        return done

    def java_command(self, jdk, main, *arguments, agent=None, flags=(), classpath=(), user=None):
        """`agent` is None for no -agentpath, else its options, which may be empty."""
        if agent is not None:
            flags = [f"-agentpath:{self.readable(AGENT, user)}{'=' if agent else ''}{agent}", *flags]
        classpath = ":".join(map(str, [self.readable(WORKLOADS, user), *classpath]))
        return [jdk.java, f"-XX:ErrorFile={self.home}/hs_err_pid%p.log", *flags, "-cp", classpath, main,
                *arguments]

    def java(self, jdk, main, *arguments, env=None, user=None, cwd=None, prefix=(), **options):
        """Starts a workload, without waiting for it. `prefix` is a command that executes java in turn."""
        command = self.java_command(jdk, main, *arguments, user=user, **options)
        return self.start(*prefix, *command, env=env, user=user, cwd=cwd, kind=Jvm)

    def jspike(self, *arguments, user=None, **options):
        """Like run. The result has stdout, stderr and returncode."""
        return self.run(self.readable(JSPIKE, user), *arguments, user=user, **options)

    def collapsed(self, target, *query):
        """The Stacks that `jspike export` gives for a pid or a file."""
        return parse_collapsed(self.jspike("export", target, "--format", "collapsed", *query).stdout)

    def flushed(self, jvm, *query):
        """The same for a Jvm, with all that it has done so far, however busy the machine."""
        jvm.api("flush")
        return self.collapsed(jvm.pid, *query)

    def terminal(self, *command, size=(120, 40), env=None):
        """Runs a command in tmux. The terminal outlives the command, for a look at what it left."""
        folder = Path(tempfile.mkdtemp(prefix="tmux-", dir=self.root))
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        terminal = Terminal(["env", *variables, *command], folder, self.folder, self.env, size)
        self._endings.append(terminal.close)
        return terminal
