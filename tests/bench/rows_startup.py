"""What the agent adds to hello world, and how soon a first attach gives data."""

from method import Row

from harness import AGENT, JSPIKE


def _hello(bench, flags):
    """Milliseconds, and the peak resident memory in MB."""
    # Not our own wait4: a child's peak starts at that of the process that forked it.
    peak = bench.sandbox.root / "peak"
    command = bench.sandbox.java_command(bench.jdk, "Hello", flags=flags)
    spent = bench.milliseconds("/usr/bin/time", "-f", "%M", "-o", peak, *command)
    return spent, int(peak.read_text()) / 1024


def _hello_rows(bench):
    folder = bench.sandbox.folder
    variants = {
        "plain": [],
        "ours": [f"-agentpath:{AGENT}=onexit=snapshot,quiet,dir={folder}"],
        "JFR": [f"-XX:StartFlightRecording=filename={folder}/hello.jfr"],
    }
    if bench.async_profiler:
        variants["async-profiler"] = [
            f"-agentpath:{bench.async_profiler}/lib/libasyncProfiler.so"
            f"=start,event=cpu,file={folder}/peer.jfr"
        ]
    results = bench.interleave(
        bench.runs * 3, **{name: lambda flags=flags: _hello(bench, flags) for name, flags in variants.items()}
    )

    def added(name, figure):
        return [each[figure] - plain[figure] for each, plain in zip(results[name], results["plain"])]

    for peer, target in (("async-profiler", 0.25), ("JFR", 0.07)):
        if peer in results:
            yield Row("added to hello world: time", "ms", added("ours", 0), added(peer, 0), peer, target)
    yield Row("added to hello world: memory", "MB", added("ours", 1), target=8)


def _first_attach(bench, command):
    """Ours ends when the stream has delivered the history, the peers' when they have started."""
    jvm = bench.sandbox.java(bench.jdk, "Puppet")
    jvm.expect("ready")
    spent = sum(bench.milliseconds(*each) for each in command(jvm.pid))
    jvm.kill()
    return spent


def rows(bench):
    yield from _hello_rows(bench)
    commands = {
        "ours": lambda pid: [[JSPIKE, "attach", pid], [JSPIKE, "report", "summary", pid]],
        "JFR": lambda pid: [[bench.jdk.tool("jcmd"), pid, "JFR.start"]],
    }
    if bench.async_profiler:
        commands["async-profiler"] = lambda pid: [[bench.async_profiler / "bin/asprof", "start", pid]]
    results = bench.interleave(
        **{name: lambda command=command: _first_attach(bench, command) for name, command in commands.items()}
    )
    for peer, target in (("async-profiler", 0.5), ("JFR", 0.2)):
        if peer in results:
            yield Row("first attach until data flows", "ms", results["ours"], results[peer], peer, target)
