"""Programs that a test talks to line by line."""

import functools
import os
import queue
import signal
import subprocess
import threading
from pathlib import Path

from .agent import Agent
from .waiting import TIMEOUT


def is_running(pid):
    """False for a zombie too."""
    try:
        return Path(f"/proc/{pid}/stat").read_text(errors="replace").rsplit(") ", 1)[1][0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Process:
    """Leads a process group of its own. `stdout` and `stderr` hold all that it has printed so far."""

    def __init__(self, command, **popen_arguments):
        # A shell's background jobs inherit an ignored SIGQUIT and SIGINT, which would hide a fatal signal.
        command = ["env", "--default-signal", *map(str, command)]
        self.popen = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            encoding="utf-8", errors="replace", start_new_session=True, **popen_arguments)
        self.pid = self.popen.pid
        self.stdout = self.stderr = ""
        self._lines = queue.SimpleQueue()
        self._readers = [threading.Thread(target=read, daemon=True)
                         for read in (self._read_stdout, self._read_stderr)]
        for reader in self._readers:
            reader.start()

    def _read_stdout(self):
        with self.popen.stdout as lines:
            for line in lines:
                self.stdout += line
                self._lines.put(line.rstrip("\n"))
        self._lines.put(None)

    def _read_stderr(self):
        with self.popen.stderr as lines:
            for line in lines:
                self.stderr += line

    def send(self, line):
        print(line, file=self.popen.stdin, flush=True)

    def read_line(self, timeout=TIMEOUT):
        try:
            line = self._lines.get(timeout=timeout)
        except queue.Empty:
            raise AssertionError(f"no output within {timeout} s; stderr: {self.stderr}") from None
        assert line is not None, f"ended with status {self.wait()}: {self.stdout[-2000:]}{self.stderr}"
        return line

    def expect(self, prefix, timeout=TIMEOUT):
        """Skips to the next line that starts with `prefix`, and returns the rest of that line."""
        while not (line := self.read_line(timeout)).startswith(prefix):
            pass
        return line[len(prefix):].strip()

    def ask(self, line, timeout=TIMEOUT):
        """Sends a line and returns the next line of output."""
        self.send(line)
        return self.read_line(timeout)

    def signal(self, number):
        self.popen.send_signal(number)

    def running(self):
        return self.popen.poll() is None

    def wait(self, timeout=TIMEOUT):
        """Returns the exit status, or minus the fatal signal."""
        status = self.popen.wait(timeout)
        for reader in self._readers:
            reader.join(timeout)
        return status

    def finish(self, timeout=TIMEOUT):
        """Closes the input, and waits."""
        try:
            self.popen.stdin.close()
        except BrokenPipeError:
            pass
        return self.wait(timeout)

    def kill(self):
        """Ends the whole process group."""
        if self.running() or any(reader.is_alive() for reader in self._readers):
            try:
                os.killpg(self.pid, signal.SIGKILL)
            except ProcessLookupError:
                pass
        self.finish()


class Jvm(Process):
    @functools.cached_property
    def agent(self):
        """Waits until the agent, loaded in any way, has opened its port."""
        return Agent(self.pid)

    def api(self, command, **parameters):
        """Runs a command that must succeed, and returns its answer."""
        return self.agent.call(command, **parameters)

    def kill(self):
        """Also removes what a killed JVM leaves in /tmp, which would hinder another user's with this pid."""
        was_running = self.running()
        super().kill()
        if was_running:
            for path in (Path(f"/tmp/.java_pid{self.pid}"), *Path("/tmp").glob(f"hsperfdata_*/{self.pid}")):
                path.unlink(missing_ok=True)
