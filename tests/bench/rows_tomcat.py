"""Sampling Tomcat, with H2 behind it, under load."""

import time

from sampling_cost import cost_rows

from harness.tomcat import Load, start_tomcat

SECONDS = 15


def rows(bench):
    def run(flags, env):
        server = start_tomcat(bench.sandbox, bench.jdk, flags=flags, env=env)
        with Load(server, rate=2000) as load:
            time.sleep(SECONDS)
        assert not load.failures and server.finish() == 0

    yield from cost_rows(bench, "Tomcat", run, "http-nio-.*", "http-nio-*")
