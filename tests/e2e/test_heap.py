"""Memory snapshots, HPROF dumps and histograms of real JVMs, against what their heaps are known to hold."""

import gzip
import json
import re
import stat
from pathlib import Path
from urllib.parse import quote

import pytest

from harness import JSPIKE, error_line, needs_root

BOOK = "HeapShapes$Book"
ORDER = "HeapShapes$Order"


def start(java, jdk, *flags, agent=""):
    jvm = java(jdk, "HeapShapes", agent=f"dir=dumps,{agent}".rstrip(","), flags=["-Xmx256m", *flags])
    jvm.expect("ready")
    return jvm


def report(jspike, path, *flags):
    return json.loads(jspike("report", "heap", path, "--json", *flags).stdout)


def named(rows, name, key="name"):
    return next(row for row in rows if row[key] == name)


def steps(retainer):
    return [step.get("field") or step["root"] for step in retainer["path"]]


def check_known_answers(jvm, jspike, reference_size):
    """Shallow sizes are the JVM's own, from its histogram; retained sizes follow from the program."""
    truth = jvm.api("captureClassHistogram")["classes"]
    heap = report(jspike, jvm.api("captureMemorySnapshot")["path"])
    assert heap["referenceSize"] == reference_size
    for name in (ORDER, BOOK, "HeapShapes$Customer", "HeapShapes$Customer[]", "HeapShapes$Mayfly[]"):
        ours, theirs = named(heap["classes"], name), named(truth, name)
        assert (ours["count"], ours["shallow"]) == (theirs["count"], theirs["bytes"]), name

    def size(name):
        row = named(truth, name)
        return row["bytes"] // row["count"]

    array_header = size("HeapShapes$Customer[]") - 500 * reference_size
    orders = 1000 * (size(ORDER) + array_header + 1000)
    assert named(heap["classes"], ORDER)["retained"] == orders
    first = heap["retainers"][0]
    assert (first["object"], first["owner"]) == ("java.util.ArrayList", f"{BOOK}.pending")
    assert steps(first) == ["class", "BOOK", "pending"] and first["path"][1]["static"]
    assert first["retained"] == size("java.util.ArrayList") + array_header + 2000 * reference_size + orders
    assert first["objects"] == 2002

    shared = named(heap["retainers"], "int[70000]", "object")
    assert shared["path"][-2]["retained"] < 100, "neither of two holders retains what they share"
    assert steps(named(heap["retainers"], "float[50000]", "object"))[1:] == ["softCache", "referent (weak)"]
    local = named(heap["retainers"], "double[60000]", "object")["owner"]
    assert local.startswith("local variable in HeapShapes.work:") and local.endswith(", thread worker")


def test_known_answers(java, jspike, jdk):
    check_known_answers(start(java, jdk, "-XX:+UseG1GC"), jspike, 4)


# Flags, the first release that has them, and the size of a reference.
LAYOUTS = [
    ("-XX:+UseG1GC -XX:-UseCompressedOops", 8, 8),
    ("-XX:+UseZGC", 15, 8),
    pytest.param("-XX:+UseParallelGC", 8, 4, marks=pytest.mark.long),
    pytest.param("-XX:+UseParallelGC -XX:-UseCompressedOops", 8, 8, marks=pytest.mark.long),
    pytest.param("-XX:+UseSerialGC -XX:-UseCompressedClassPointers", 8, 4, marks=pytest.mark.long),
    pytest.param("-XX:+UseG1GC -XX:+UseCompactObjectHeaders", 25, 4, marks=pytest.mark.long),
]


@pytest.mark.parametrize("flags, since, reference_size", LAYOUTS)
def test_known_answers_in_other_layouts(java, jspike, jdk, flags, since, reference_size):
    if jdk.release < since:
        pytest.skip(f"needs JDK {since}")
    check_known_answers(start(java, jdk, *flags.split()), jspike, reference_size)


def test_inspections_and_the_difference_between_two_dumps(java, jspike, jdk):
    jvm = start(java, jdk)
    before = jvm.api("captureHprofSnapshot")["path"]
    jvm.ask("order")
    heap = report(jspike, jvm.api("captureMemorySnapshot")["path"], "--baseline", before, "--inspect")
    assert named(heap["classes"], ORDER)["countChange"] == 500
    first = heap["retainers"][0]
    assert (first["owner"], first["retainedChange"]) == (f"{BOOK}.pending", 500 * 1040)
    assert named(heap["retainers"], "int[70000]", "object")["retainedChange"] == 0

    def found(inspection, text):
        row = named(heap["inspections"][inspection]["suspects"], text, "text")
        return row["count"], row["bytes"]

    assert found("duplicateStrings", '"Zürich 注"')[0] >= 499
    assert found("duplicateArrays", "int[3] {7, -8, 9}") == (499, 499 * 32)
    assert found("emptyCollections", "HashMap in HeapShapes$Customer.notes") == (500, 500 * 48)
    assert found("sparseCollections", "ArrayList in HeapShapes$Customer.tags") == (500, 500 * 99 * 4)
    window = "HeapShapes$Window"
    assert found("innerClasses", f"{window}$Listener alone holds its {window}") == (1, 160_032)
    assert found("threadLocals", "HeapShapes$Session") == (1, 60_032)
    (loader,) = heap["inspections"]["classLoaders"]["suspects"]
    assert loader["text"] == "java.net.URLClassLoader, closed; held by static HeapShapes.plugin"
    assert loader["bytes"] > 80_000


def test_a_memory_snapshot_is_a_recording_and_a_heap(java, jspike, default_jdk, sandbox):
    jvm = start(java, default_jdk)
    path = Path(jvm.api("captureMemorySnapshot")["path"])
    assert list(path.parent.iterdir()) == [path] and path.suffix == ".snapshot"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert jvm.api("getStatus")["generation"] == 2
    assert path.stat().st_size <= jvm.api("estimateHeapDump")["bytes"]
    done = jspike("report", "events", path)
    assert "memory snapshot" in done.stdout and not done.stderr
    text = jspike("report", "heap", path).stdout
    assert f"java.util.ArrayList in {BOOK}.pending" in text and "static BOOK" in text

    whole = report(jspike, path)
    hprof = path.read_bytes()[whole["hprofOffset"]:]
    half = len(hprof) // 2
    packed = gzip.compress(hprof[:half], 1) + gzip.compress(hprof[half:], 1)
    (sandbox.folder / "a.hprof.gz").write_bytes(packed)
    assert report(jspike, "a.hprof.gz")["retainers"] == whole["retainers"]

    for content, cause in [
        (hprof[:half], "the dump is cut short"), (hprof[:-9], "the dump is cut short"),
        (path.read_bytes()[:-1000], "the dump is cut short"), (packed[:-1000], "the gzip file is cut short"),
        (b"", "the file is empty"), (b"PK\3\4" + bytes(100), "not an HPROF heap dump"),
        (gzip.compress(b"a log\n"), "not an HPROF heap dump"),
        (hprof.replace(b"1.0.2", b"1.0.3", 1), "hprof-conv"),
        (Path(jvm.api("capturePerformanceSnapshot")["path"]).read_bytes(), "holds no heap"),
    ]:
        (sandbox.folder / "bad.hprof").write_bytes(content)
        assert cause in error_line(jspike("report", "heap", "bad.hprof", status=1))
    assert "captureMemorySnapshot" in error_line(jspike("report", "heap", jvm.pid, status=1))
    assert "report heap" in error_line(jspike("report", "hotspots", "a.hprof.gz", status=1))


@needs_root
def test_a_dump_that_might_not_fit_is_refused(java, default_jdk, sandbox):
    small = sandbox.make_folder("small")
    prefix = ["unshare", "--mount", "sh", "-c", f'mount -t tmpfs -o size=4m none {small} && exec "$@"', "-"]
    if sandbox.run(*prefix, "true", status=None).returncode:
        pytest.skip("cannot mount here")
    jvm = java(default_jdk, "HeapShapes", agent=f"dir={small}", prefix=prefix)
    jvm.expect("ready")
    for command in ("captureMemorySnapshot", "captureHprofSnapshot"):
        status, answer = jvm.agent.post(command)
        assert status == 500 and "has 4 MB free; make room" in answer["error"]
    assert not list(Path(f"/proc/{jvm.pid}/root{small}").iterdir())


@pytest.mark.parametrize("collector", ["G1", "Z"])
def test_a_memory_snapshot_at_exit(java, jspike, jdk, sandbox, collector):
    if collector == "Z" and jdk.release < 15:
        pytest.skip("needs JDK 15")
    jvm = start(java, jdk, f"-XX:+Use{collector}GC", agent="onexit=memory")
    assert jvm.finish() == 0
    (path,) = (sandbox.folder / "dumps").iterdir()
    assert path.name.endswith("-shutdown.snapshot")
    assert report(jspike, path)["retainers"][0]["owner"] == f"{BOOK}.pending"


def test_a_detached_agent_dumps_no_heap_at_exit(java, jspike, default_jdk, sandbox):
    jvm = start(java, default_jdk, agent="onexit=memory")
    jspike("detach", jvm.pid)
    assert jvm.finish() == 0
    assert not list(sandbox.folder.glob("dumps/*"))


def test_only_the_agents_own_files_can_be_downloaded(java, jspike, default_jdk, sandbox):
    jvm = start(java, default_jdk, agent="auth=token,sessionname=a%b+é")
    address, token = f"127.0.0.1:{jvm.agent.port}", {"Authorization": f"Bearer {jvm.agent.token}"}
    path = Path(json.loads(jspike("ctl", address, "captureMemorySnapshot").stdout)["path"])
    copies = [Path(jspike("download", address, path).stdout.strip()) for _ in range(2)]
    assert copies[0] == sandbox.folder / path.name and copies[1] != copies[0]
    assert all(copy.read_bytes() == path.read_bytes() for copy in copies)
    assert stat.S_IMODE(copies[0].stat().st_mode) == 0o600

    def get(name, headers=token):
        return jvm.agent.request("GET", f"/api/files/{name}", headers=headers)

    assert get(quote(path.name)) == (200, path.read_bytes())
    assert get(quote(path.name), {})[0] == 401
    (path.parent / "other.snapshot").write_text("another JVM's")
    own = quote(path.name)
    for name in ("other.snapshot", "", f"../{own}", f"..%2f{own}", quote(str(copies[0]))):
        assert get(name)[0] == 404, name
    path.unlink()
    path.symlink_to(copies[0])
    assert "wrote no file of that name" in error_line(jspike("download", address, path, status=1))


@pytest.mark.parametrize("collector", ["G1", "Z", *(pytest.param(name, marks=pytest.mark.long)
                                                    for name in ("Serial", "Parallel", "Shenandoah"))])
def test_a_histogram_is_what_its_label_says(java, jspike, sandbox, jdk, collector):
    flags = [f"-XX:+Use{collector}GC", "-Xmn128m"]
    if sandbox.run(jdk.java, flags[0], "-version", status=None).returncode:
        pytest.skip("this JDK lacks the collector")
    jvm = start(java, jdk, *flags)

    def take(*options):
        return json.loads(jspike("report", "histogram", jvm.pid, "--json", *options).stdout)

    assert "bytesChange" not in take()
    jvm.ask("hatch")
    unswept = take("--garbage")
    assert unswept["live"] == (collector in ("Z", "Shenandoah"))
    assert named(unswept["classes"], "HeapShapes$Mayfly")["count"] == (1000 if unswept["live"] else 10_000)
    jvm.ask("order")
    swept = take()
    assert swept["live"] and named(swept["classes"], "HeapShapes$Mayfly")["count"] == 1000
    orders = named(swept["classes"], ORDER)
    assert (orders["count"], orders["countChange"]) == (1500, 500)
    assert sum(row["bytes"] for row in swept["classes"]) == swept["bytes"]
    saved = jspike("report", "histogram", jvm.api("capturePerformanceSnapshot")["path"]).stdout
    assert "objects, live, at" in saved and ORDER in saved


def test_the_browser_on_a_file(java, terminal, default_jdk):
    jvm = start(java, default_jdk)
    before = jvm.api("captureHprofSnapshot")["path"]
    jvm.ask("order")
    screen = terminal(JSPIKE, jvm.api("captureHprofSnapshot")["path"], "--baseline", before, size=(80, 24))
    text = screen.wait_for("Where memory grew most")
    assert re.search(r"\+508 KB .*ArrayList in HeapShapes\$Book.pending", text) and "static BOOK" in text
    screen.keys("2", "/", *"$Order", "Enter")
    screen.wait_for(re.compile(r"1,500 +\+500 +HeapShapes\$Order"))
    screen.keys("Enter")
    screen.wait_for("Instances of HeapShapes$Order")
    screen.keys("Enter")
    screen.wait_for(re.compile(r"payload byte\[1000\] \{"))
    screen.keys("4")
    screen.wait_for("Duplicate strings")
    screen.keys("Enter")
    screen.wait_for('"Zürich 注"')
    screen.keys("q")
    assert screen.wait_exit() == 0


def test_the_screen_takes_a_histogram_and_browses_a_memory_snapshot(java, terminal, default_jdk, sandbox):
    jvm = start(java, default_jdk)
    screen = terminal(JSPIKE, jvm.pid)
    screen.wait_for("live")
    screen.keys("4")
    screen.wait_for(" Histogram ")
    screen.click(*screen.find(" Histogram "))
    screen.wait_for("No class histogram")
    screen.keys("Enter")
    screen.wait_for("will pause for about")
    screen.keys("Down", "Enter")
    screen.wait_for(re.compile(r"MB, live .*byte\[\]", re.S))

    screen.keys("S")
    assert "will pause for about" in screen.wait_for("Memory snapshot")
    assert not list(sandbox.folder.glob("dumps/*"))
    screen.keys("Down", "Enter")
    screen.wait_for("Browse it")
    screen.keys("Enter")
    screen.wait_for(f"in {BOOK}.pending")
    screen.keys("Escape")
    screen.wait_for("● live")

    (path,) = sandbox.folder.glob("dumps/*")
    screen = terminal(JSPIKE, path)
    screen.wait_for("S opens its heap")
    screen.keys("S")
    screen.wait_for(f"in {BOOK}.pending")


@needs_root
def test_a_remote_screen_downloads_the_dump_to_browse_it(java, terminal, default_jdk, sandbox):
    elsewhere = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if sandbox.run(*elsewhere, "true", status=None).returncode:
        pytest.skip("cannot hide the JVM's process here")
    agent = start(java, default_jdk).agent
    screen = terminal(*elsewhere, JSPIKE, f"127.0.0.1:{agent.port}", "--fingerprint", agent.fingerprint,
                      env={"JSPIKE_TOKEN": agent.token})
    screen.wait_for("● live")
    screen.keys("S")
    screen.wait_for("HPROF dump")
    screen.keys("Down", "Down", "Enter")
    screen.wait_for("downloads it to this folder")
    screen.keys("Enter")
    screen.wait_for(f"in {BOOK}.pending")
    (original,), (copy,) = sandbox.folder.glob("dumps/*"), sandbox.folder.glob("*.hprof")
    assert copy.read_bytes() == original.read_bytes()


@pytest.mark.long
def test_a_list_of_ten_million_links(java, jspike, default_jdk):
    jvm = java(default_jdk, "BigHeap", "list", 10_000_000, agent="dir=dumps", flags=["-Xmx1g"])
    jvm.expect("ready")
    first = report(jspike, jvm.api("captureHprofSnapshot")["path"], "--inspect")["retainers"][0]
    assert (first["owner"], first["retained"]) == ("static BigHeap.head", 160_000_000)
