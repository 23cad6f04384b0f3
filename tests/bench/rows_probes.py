"""What a probe adds to a call, in the calling thread's CPU time: when off, in a flood, and with a stack."""

import time

from method import Row

JARS = [f"/usr/share/java/{name}.jar" for name in ("h2", "servlet-api")]
CALLS = {"Own": 300_000, "Files": 100_000, "Sockets": 10_000, "Databases": 100_000, "Servlets": 50_000,
         "HttpClient": 2_000, "Processes": 100_000, "Sync": 200_000, "exceptions": 50_000}
EVENTS_PER_CALL = {"Sockets": 2}


def rows(bench):
    def start():
        jvm = bench.sandbox.java(bench.jdk, "ProbeCost", agent="", classpath=JARS)
        jvm.expect("ready")
        return jvm

    def nanoseconds(jvm, name, count):
        return float(jvm.ask(f"{name} {count}"))

    def switch(name, on):
        if name == "exceptions":
            hooked.api("startExceptionProfiling" if on else "stopExceptionProfiling")
        else:
            hooked.api("setProbeActivityModes", **{name: "on" if on else "off"})

    def added(name, count):
        def measure(on):
            switch(name, on)
            return nanoseconds(hooked, name, count)

        for on in (True, False, True):
            switch(name, on)
            nanoseconds(hooked, name, count)
        runs = bench.interleave(on=lambda: measure(True), off=lambda: measure(False))
        return [(on - off) / EVENTS_PER_CALL.get(name, 1) for on, off in zip(runs["on"], runs["off"])]

    plain, hooked = start(), start()
    hooked.api("addProbe", name="Own", methods="ProbeCost.step")
    for name, count in CALLS.items():
        yield Row(f"{name} on, added to each event of a flood", "ns", added(name, count))

    # The JIT has seen the probe on, so its slow path is compiled in, as it would be in production.
    for jvm in 3 * (plain, hooked):
        nanoseconds(jvm, "Own", 50_000_000)
    runs = bench.interleave(off=lambda: nanoseconds(hooked, "Own", 100_000_000),
                            plain=lambda: nanoseconds(plain, "Own", 100_000_000))
    yield Row("a probe that is off, added to a call", "ns",
              [off - bare for off, bare in zip(runs["off"], runs["plain"])], target=1)

    switch("Files", True)
    with_stack = []
    for _ in range(3):
        time.sleep(2.5)  # until the flood is forgotten
        with_stack.append(nanoseconds(hooked, "Files", 300))
    switch("Files", False)
    bare = nanoseconds(hooked, "Files", CALLS["Files"])
    yield Row("Files on, added to an event with its stack and row", "ns",
              [each - bare for each in with_stack])
