"""A sampler's cost on one workload: its handler timed from outside, and its own threads' CPU time."""

import re
from types import SimpleNamespace

from method import PROGRAMS, Row

from harness import AGENT

BROKEN = {
    "ours": ("[unwalkable]", "[unloaded code]", "[lost]"),
    "peer": (
        "[unknown",
        "[not_walkable",
        "[break_",
        "[no_Java_frame]",
        "[skipped]",
        "[GC_active]",
        "[deopt]",
    ),
}


def _flags(bench):
    output = bench.sandbox.folder
    flags = {
        "ours": f"-agentpath:{AGENT}=onexit=snapshot,quiet,dir={output}",
        "bare": f"-agentpath:{PROGRAMS}/libbare_asgct.so",
    }
    if bench.async_profiler:
        flags["peer"] = (
            f"-agentpath:{bench.async_profiler}/lib/libasyncProfiler.so"
            f"=start,event=cpu,interval=10ms,collapsed,threads,file={output}/peer.collapsed"
        )
    return flags


def _broken_share(stacks, markers):
    return (
        100
        * sum(weight for stack, weight in stacks if any(marker in stack for marker in markers))
        / sum(weight for _, weight in stacks)
    )


def _measure(bench, sampler, flag, run, kernel_name, java_name):
    sandbox = bench.sandbox
    times = sandbox.root / "handler-times"
    for old in sandbox.folder.glob("*.snapshot"):
        old.unlink()
    run([flag], {"LD_PRELOAD": PROGRAMS / "libhandler_timer.so", "HANDLER_TIMES": times})
    threads = [line.split(" ", 3) for line in times.read_text().splitlines()]
    busy = [thread for thread in threads if re.fullmatch(kernel_name, thread[3])]
    result = SimpleNamespace(
        handler=sum(int(thread[1]) for thread in busy) / sum(int(thread[0]) for thread in busy) / 1000
    )
    if sampler == "ours":
        snapshot = next(sandbox.folder.glob("*.snapshot")).rename(sandbox.root / "last.snapshot")
        samples = sandbox.collapsed(snapshot, "--count").weight()
        own_cpu = sum(int(thread[2]) for thread in threads if thread[3].startswith("jspike-")) / 1000
        result.all_cpu = result.handler + own_cpu / samples
        result.bytes = snapshot.stat().st_size / samples
        result.samples = samples
        stacks = sandbox.collapsed(snapshot, "--count", "--thread", java_name)
        result.broken = _broken_share(
            [(";".join(stack), count) for stack, count in stacks.items()], BROKEN["ours"]
        )
    elif sampler == "peer":
        lines = (line.rsplit(" ", 1) for line in (sandbox.folder / "peer.collapsed").read_text().splitlines())
        prefix = "[" + java_name.split("*")[0]
        result.broken = _broken_share(
            [(stack, int(count)) for stack, count in lines if stack.startswith(prefix)], BROKEN["peer"]
        )
    return result


def cost_rows(bench, title, run, kernel_name, java_name, targets=False):
    """run(flags, env) runs the workload to its end. Its busy threads match the regular expression
    `kernel_name`, and in the JVM the glob `java_name`. Leaves last.snapshot in the sandbox's root.
    """
    results = bench.interleave(
        **{
            sampler: lambda sampler=sampler, flag=flag: _measure(
                bench, sampler, flag, run, kernel_name, java_name
            )
            for sampler, flag in _flags(bench).items()
        }
    )

    def of(sampler, figure):
        return [getattr(result, figure) for result in results.get(sampler, [])]

    yield Row(f"{title}: handler time", "us", of("ours", "handler"), of("bare", "handler"), "bare ASGCT", 0.4)
    yield Row(
        f"{title}: all CPU per sample", "us", of("ours", "all_cpu"), of("bare", "handler"), "bare ASGCT", 0.8
    )
    if "peer" in results:
        yield Row(
            f"{title}: all CPU per sample",
            "us",
            of("ours", "all_cpu"),
            of("peer", "handler"),
            "async-profiler",
            0.5,
        )
        yield Row(f"{title}: broken stacks, async-profiler", "%", of("peer", "broken"))
    yield Row(f"{title}: broken stacks", "%", of("ours", "broken"), target=0.15)
    yield Row(f"{title}: samples", "", of("ours", "samples"))
    yield Row(f"{title}: snapshot bytes per sample", "B", of("ours", "bytes"), target=26 if targets else None)
