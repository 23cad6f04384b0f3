"""The Controlled workload under the agent, and short ways to see what was recorded of it."""

import json

from .collapsed import parse_collapsed
from .waiting import wait_until


def jni_checks(jdk):
    """Before JDK 21 the checks print a warning whenever classes are retransformed."""
    return ["-Xcheck:jni"] if jdk.release >= 21 else []


class Controlled:
    def __init__(self, sandbox, jdk, options="", flags=()):
        self.sandbox = sandbox
        self.jvm = sandbox.java(jdk, "Controlled", agent=options, flags=flags)
        self.pid = self.jvm.pid
        self.jvm.expect("ready")
        self.api = self.jvm.api

    def do(self, *lines):
        """Returns what was printed meanwhile."""
        printed = []
        for line in lines:
            self.jvm.send(line)
            printed += iter(self.jvm.read_line, "done")
        return printed

    def status(self):
        return self.api("getStatus")

    def stacks(self, kind, target=None):
        """Empty if the kind has never been recorded."""
        return parse_collapsed(self.sandbox.jspike("export", target or self.pid, "--format", "collapsed",
                                                   "--kind", kind, status=None).stdout)

    def report(self, view, *query):
        return json.loads(self.sandbox.jspike("report", view, self.pid, "--json", *query).stdout)

    def total(self, table):
        """The rows that an event table has had since it was cleared."""
        self.api("flush")
        return self.status()["eventTotals"].get(table, 0)

    def trigger(self, index=0, firings=1):
        """Waits until a trigger's actions have run so often, and returns its description."""
        def fired():
            trigger = self.api("getTriggers")["list"][index]
            return trigger["firings"] >= firings and trigger["outcome"] and trigger

        return wait_until(fired, lambda: f"firing {firings} of {self.api('getTriggers')}")

    def snapshots(self, pattern="*"):
        return sorted((self.sandbox.home / "Snapshots").glob(pattern))
