"""A command in a real terminal: tmux, on a socket of its own. Columns and rows count from 0."""

import re
import shlex
import subprocess

from .waiting import TIMEOUT, wait_until

CONFIGURATION = """
set -g status off
set -g remain-on-exit on
set -g escape-time 0
set -g default-terminal tmux-256color
set -g default-shell /bin/sh
"""


class Terminal:
    def __init__(self, command, folder, cwd, env, size=(120, 40)):
        self._socket = folder / "socket"
        self._env = env
        configuration = folder / "tmux.conf"
        configuration.write_text(CONFIGURATION)
        self.tmux("-f", configuration, "new-session", "-d", "-x", size[0], "-y", size[1], "-c", cwd,
                  "exec " + shlex.join(map(str, command)))
        self.pid = int(self.show("pane_pid"))

    def tmux(self, *arguments, check=True):
        done = subprocess.run(["tmux", "-u", "-S", self._socket, *map(str, arguments)], env=self._env,
                              capture_output=True, encoding="utf-8", errors="replace", timeout=TIMEOUT)
        assert done.returncode == 0 or not check, f"tmux {arguments}: {done.stderr}"
        return done.stdout

    def show(self, variable):
        """One of tmux's format variables, such as alternate_on, cursor_flag or mouse_any_flag."""
        return self.tmux("display-message", "-p", "#{%s}" % variable).strip()

    def keys(self, *names):
        """Presses keys by tmux's names for them: "q", "Enter", "Left", "Escape", "C-c"."""
        self.tmux("send-keys", "--", *names)

    def type(self, text):
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in text.encode()))

    def mouse(self, button, column, row, release=False):
        """One SGR mouse report."""
        self.type(f"\x1b[<{button};{column + 1};{row + 1}{'m' if release else 'M'}")

    def click(self, column, row):
        self.mouse(0, column, row)
        self.mouse(0, column, row, release=True)

    def drag(self, from_column, to_column, row):
        self.mouse(0, from_column, row)
        self.mouse(32, (from_column + to_column) // 2, row)
        self.mouse(32, to_column, row)
        self.mouse(0, to_column, row, release=True)

    def wheel(self, column, row, up):
        self.mouse(64 if up else 65, column, row)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def text(self, colour=False):
        """The screen; with `colour`, including its escape sequences."""
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if colour else []))

    def scrollback(self):
        """The screen and all that has scrolled off it, with wrapped lines joined."""
        return self.tmux("capture-pane", "-p", "-J", "-S", "-")

    def lines(self):
        return self.text().splitlines()

    def find(self, text):
        """The column and row where `text` first appears, or None. A wide character counts as one column."""
        return next(((line.index(text), row) for row, line in enumerate(self.lines()) if text in line), None)

    def wait_for(self, wanted, timeout=TIMEOUT):
        """Waits for a text, a compiled pattern, or a true function of the screen. Returns that screen."""
        def screen_if_wanted():
            screen = self.text()
            if isinstance(wanted, re.Pattern):
                return wanted.search(screen) and screen
            return (wanted(screen) if callable(wanted) else wanted in screen) and screen

        return wait_until(screen_if_wanted, lambda: f"{wanted!r} on the screen:\n{self.text()}", timeout, 0.1)

    def wait_exit(self, timeout=TIMEOUT):
        """Returns the command's exit status, or minus the fatal signal."""
        def ending():
            if self.show("pane_dead") == "1":
                self.tmux("run-shell", "true")  # tmux 3.3 can miss a SIGCHLD; another one makes it look
            status, signal = self.show("pane_dead_status"), self.show("pane_dead_signal")
            return status or (signal and f"-{signal}")

        return int(wait_until(ending, lambda: f"the command to end:\n{self.text()}", timeout))

    def close(self):
        self.tmux("kill-server", check=False)
