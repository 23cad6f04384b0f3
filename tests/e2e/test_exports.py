"""Each export, read by the program that it is for."""

import csv
import io
import json
import re
import zipfile

import jsonschema
import pytest

from harness import JDKS, JSPIKE, WORKLOADS, Sandbox, error_line, wait_until
from harness.consumers import SPEEDSCOPE_SCHEMA, Page, pprof_top, program

ODD_NAMES = ["a;b \"c\", 'd' \\e\nf 注文", "</script><!--<script><img src=x onerror=\"document.title='ran'\">",
             "=1+2"]
ON_ONE_LINE = [name.replace("\n", " ") for name in ODD_NAMES]
PRICE, TAX, RECEIPT = "exported.Till.price", "exported.Till.tax", "exported.Till$Receipt"


def record(sandbox, name, command, script):
    path = sandbox.folder / name
    sandbox.jspike("run", "-o", path, "--", *command, input=script)
    return path


@pytest.fixture(scope="module")
def snapshot():
    with Sandbox() as box:
        jdk = max(JDKS, key=lambda each: each.release)
        yield record(box, "till.snapshot", box.java_command(jdk, "exported.Till"), "work 800\nodd\n")


@pytest.fixture
def export(sandbox, snapshot):
    def run(name, *query):
        sandbox.jspike("export", snapshot, "-o", name, *query)
        return sandbox.folder / name

    return run


@pytest.fixture
def stacks(sandbox, snapshot):
    stacks = sandbox.collapsed(snapshot)
    assert 0.6 < stacks.through(PRICE) / (stacks.through(PRICE) + stacks.through(TAX)) < 0.9
    return stacks


def test_go_reads_pprof(export, sandbox, snapshot, stacks):
    path = export("cpu.pb.gz")
    assert path.read_bytes()[:2] == b"\x1f\x8b"
    top = pprof_top(sandbox, path, unit="us")
    assert top[PRICE][1] == stacks.through(PRICE)
    assert sum(flat for flat, _ in top.values()) == stacks.weight()
    assert any(re.fullmatch(PRICE + r" exported/Till.java:\d\d", name)
               for name in pprof_top(sandbox, path, "-lines"))
    assert set(ON_ONE_LINE) <= set(pprof_top(sandbox, export("threads.pprof", "--by", "thread")))
    difference = export("same.pb.gz", "--baseline", snapshot)
    assert "pprof::base" in sandbox.run(program("go"), "tool", "pprof", "-raw", difference).stdout
    assert not any(flat for flat, _ in pprof_top(sandbox, difference).values())


def test_speedscope_files_fit_its_schema(export, snapshot, stacks):
    def read(*query):
        file = json.loads(export("cpu.speedscope.json", *query).read_text())
        jsonschema.validate(file, json.loads(SPEEDSCOPE_SCHEMA.read_text()))
        names = [frame["name"] for frame in file["shared"]["frames"]]
        return [{tuple(names[frame] for frame in sample): weight
                 for sample, weight in zip(profile["samples"], profile["weights"], strict=True)}
                for profile in file["profiles"]]

    assert read() == [stacks]
    assert read("--baseline", snapshot) == [stacks, stacks]
    assert {(name,) for name in ODD_NAMES} <= set(read("--by", "thread")[0])
    assert read("--thread", "nobody") == [{}]


def test_csv_and_collapsed_keep_names_as_text(export, sandbox, snapshot, stacks):
    def read(*query):
        return {row["name"]: row
                for row in csv.DictReader(io.StringIO(export("cpu.csv", *query).read_text()))}

    rows = read()
    assert int(rows[PRICE]["total"]) == stacks.through(PRICE) and rows[PRICE]["unit"] == "us"
    assert sum(int(row["self"]) for row in rows.values()) == stacks.weight()
    assert read("--baseline", snapshot)[PRICE]["total_change"] == "0"
    assert {*ON_ONE_LINE[:2], "'=1+2"} <= set(read("--by", "thread"))
    threads = sandbox.collapsed(snapshot, "--by", "thread")
    assert all((name.replace(";", ":"),) in threads for name in ON_ONE_LINE)


def test_the_flame_graph_works_in_chromium(export, sandbox, snapshot, stacks):
    boxes = "[...document.querySelectorAll('#graph div')]"

    def widths():
        return dict(page.evaluate(boxes + ".reverse().map(box => [box.node.label.name, box.offsetWidth])"))

    page = Page(sandbox, export("cpu.html"))
    assert widths()[PRICE] / widths()["all"] == pytest.approx(stacks.through(PRICE) / stacks.weight(),
                                                              abs=0.01)
    page.click(f"{boxes}.find(box => box.textContent.endsWith('Till.tax'))")
    assert widths()[TAX] == widths()["all"] and PRICE not in widths() and page.text("name") == TAX
    page.press("ArrowDown")
    assert page.text("name") == "exported.Till.burn"
    page.press("Escape")
    page.press("/")
    page.call("Input.insertText", text="till.PRICE")
    shown = float(re.search(r"([\d.]+)%", page.text("matched"))[1])
    assert shown == pytest.approx(100 * stacks.through(PRICE) / stacks.weight(), abs=0.06)
    page.click("document.getElementById('callers')")
    hottest = page.evaluate(boxes + ".find(box => box.node.depth == 1 && !box.offsetLeft).textContent")
    assert hottest == "exported.Till.burn"

    page.open(export("threads.html", "--by", "thread"))
    assert set(ODD_NAMES) <= set(widths())
    page.click(f"{boxes}.find(box => box.node.label.name.startsWith('</script>'))")
    assert page.text("name") == ODD_NAMES[1]
    assert page.evaluate("document.images.length") == 0 and "CPU time" in page.evaluate("document.title")
    page.open(export("same.html", "--baseline", snapshot))
    assert "+0 µs from the baseline" in page.text("summary")
    page.open(export("empty.html", "--thread", "nobody"))
    assert page.text("summary") == "No samples match."
    assert page.problems() == []
    page.close()


def test_a_key_exports_what_the_screen_shows(sandbox, snapshot, terminal):
    screen = terminal(JSPIKE, snapshot)
    screen.wait_for("Till.burn")
    screen.type("tmain\r")
    screen.wait_for("threads main")
    screen.type("E")
    screen.wait_for("speedscope")
    screen.type("G\r")
    screen.wait_for("Exported")
    [path] = sandbox.folder.glob("*-cpu.collapsed")
    assert path.read_text() == sandbox.jspike("export", snapshot, "--thread", "main").stdout


def test_pprof_is_not_poured_on_a_terminal(snapshot, terminal):
    screen = terminal(JSPIKE, "export", snapshot, "--format", "pprof")
    assert screen.wait_exit() == 2 and "give -o FILE" in screen.scrollback()


def test_proguards_mapping_is_undone(default_jdk, jspike, sandbox, terminal):
    with zipfile.ZipFile(sandbox.folder / "plain.jar", "w") as jar:
        for file in (WORKLOADS / "exported").iterdir():
            jar.write(file, f"exported/{file.name}")
    sandbox.run(program("proguard"),
                "-injars plain.jar -outjars obscure.jar -printmapping mapping.txt -dontwarn",
                "-dontoptimize -dontshrink -keepattributes SourceFile,LineNumberTable",
                "-keep class exported.Till { public static void main(java.lang.String[]); }")
    jvm = sandbox.java(default_jdk, "-cp", "obscure.jar", "exported.Till", agent="")
    jvm.expect("ready")
    jvm.api("startAllocationRecording", mode="exactStacks", sizeLimit=0)
    screen = terminal(JSPIKE, jvm.pid, "--mapping", "mapping.txt")
    assert jvm.ask("work 400") == jvm.ask("allocate") == "done"
    screen.wait_for("Till.burn")

    assert not sandbox.collapsed(jvm.pid).containing("Till.price")
    mapped = ["--mapping", "mapping.txt"]
    restored = sandbox.collapsed(jvm.pid, *mapped)
    assert restored.through(PRICE) > restored.through(TAX) > 0
    kept = [*mapped, "--kind", "alloc", "--focus", "Till.keep", "--count"]
    wait_until(lambda: sandbox.collapsed(jvm.pid, *kept).through(f"[{RECEIPT}]") == 1000, "the receipts")
    assert PRICE in jspike("report", "tree", jvm.pid, *mapped).stdout
    assert RECEIPT in jspike("report", "histogram", jvm.pid, "-n0", *mapped).stdout
    heap = jspike("report", "heap", jvm.api("captureHprofSnapshot")["path"], "--json", *mapped).stdout
    assert f"{RECEIPT}[]" in heap and "KEPT" in heap

    (sandbox.folder / "wide.txt").write_text((sandbox.folder / "mapping.txt").read_text(), encoding="utf-16")
    for file, cause in ("wide.txt", "UTF-16"), ("absent.txt", "No such file"), ("plain.jar", "binary"):
        assert cause in error_line(jspike("report", "tree", jvm.pid, "--mapping", file, status=1))
