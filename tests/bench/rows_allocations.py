"""What heap sampling costs javac, beside JFR's `profile` settings, which sample allocations too."""

import os
import resource

from method import Row

ROUNDS = int(os.environ.get("JAVAC_ROUNDS", 8))


def rows(bench):
    def cpu_seconds(**options):
        command = bench.javac_command(ROUNDS, **options)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        bench.sandbox.run(*command, timeout=600)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    flight = f"-XX:StartFlightRecording=settings=profile,filename={bench.sandbox.root}/profile.jfr"
    options = f"alloc,onexit=snapshot,quiet,dir={bench.sandbox.root}"
    times = bench.interleave(bare=cpu_seconds, ours=lambda: cpu_seconds(agent=options),
                             jfr=lambda: cpu_seconds(flags=[flight]))
    yield Row("javac: all CPU, without a profiler", "s", times["bare"])
    yield Row("javac: all CPU, with heap sampling", "s", times["ours"], times["jfr"], "JFR profile", 1)
