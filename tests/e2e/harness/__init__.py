"""What the end-to-end tests share. The fixtures in conftest.py are the usual way in."""

from .agent import Agent
from .collapsed import Stacks, parse_collapsed
from .jdks import JDKS, Jdk
from .paths import AGENT, BUILD, JSPIKE, ROOT, WORKLOADS
from .process import Jvm, Process, is_running
from .sandbox import NOBODY, Sandbox, error_line, needs_root
from .terminal import Terminal
from .waiting import TIMEOUT, wait_until

__all__ = [
    "AGENT", "BUILD", "JDKS", "JSPIKE", "NOBODY", "ROOT", "TIMEOUT", "WORKLOADS",
    "Agent", "Jdk", "Jvm", "Process", "Sandbox", "Stacks", "Terminal",
    "error_line", "is_running", "needs_root", "parse_collapsed", "wait_until",
]
