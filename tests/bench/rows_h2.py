"""Sampling H2 by itself, on one busy thread."""

from sampling_cost import cost_rows

from harness.tomcat import JARS

SECONDS = 15


def rows(bench):
    def run(flags, env):
        command = bench.sandbox.java_command(
            bench.jdk, "SqlLoop", "jdbc:h2:mem:", SECONDS, flags=flags, classpath=JARS
        )
        bench.sandbox.run(*command, env=env)

    yield from cost_rows(bench, "H2", run, "java", "main")
