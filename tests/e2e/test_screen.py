"""The screen on a live JVM, in a real terminal."""

import re
import unicodedata

import pytest

from harness import JSPIKE, wait_until
from harness.wire import Relay

RANGE = re.compile(r"(\d\d:\d\d:\d\d\.\d) to (\d\d:\d\d:\d\d\.\d)")


@pytest.fixture
def watch(java, terminal):
    """watch(jdk) starts a JVM without the agent, and opens the screen on it."""
    def start(jdk, size=(120, 40)):
        jvm = java(jdk, "Incidents")
        jvm.expect("ready")
        screen = terminal(JSPIKE, jvm.pid, size=size)
        screen.wait_for("● live")
        return jvm, screen
    return start


def top_hot_spot(text):
    lines = text.splitlines()
    heading = next((row for row, line in enumerate(lines) if "Share" in line and "Hot spot" in line), None)
    return "" if heading is None else lines[heading + 1]


def wait_seconds_on_screen(screen, seconds):
    """Waits until the recording on show has grown by that much."""
    def uptime(text):
        return int((re.search(r"  up (\d+) s", text) or (0, 0))[1])
    start = uptime(screen.text())
    screen.wait_for(lambda text: uptime(text) >= start + seconds)


def test_a_drag_over_a_past_spike_finds_its_method(watch, jdk, sandbox):
    jvm, screen = watch(jdk)
    wait_seconds_on_screen(screen, 3)
    own_clock = int(jvm.ask("spike"))
    wait_seconds_on_screen(screen, 3)
    screen.keys("Space")
    lines = screen.wait_for("■ frozen").splitlines()

    # The last columns of the CPU chart that rise above its lowest row, and a margin on either side.
    bottom = next(row for row, line in enumerate(lines) if line.startswith("├ Heap")) - 1
    raised = [column for column, glyph in enumerate(lines[bottom - 1]) if "⠀" < glyph <= "⣿"]
    last = raised[-1]
    first = min(column for column in raised if column > last - 12)
    screen.drag(first - 3, last + 3, bottom)
    text = screen.wait_for(lambda text: RANGE.search(text) and "Incidents.spike" in top_hot_spot(text))
    assert re.search(r"\d+ samples", text)

    start, end = RANGE.search(text).groups()
    exported = sandbox.jspike("export", jvm.pid, "--format", "collapsed", "--from", start, "--to", end).stdout
    weight = sum(int(line.rsplit(" ", 1)[1]) for line in exported.splitlines() if "Incidents.spike" in line)
    assert weight == pytest.approx(own_clock, rel=0.1)

    screen.keys("Enter")
    screen.wait_for(re.compile(r"what it calls.*\n.*Incidents\.main.*\n.*Incidents\.spike"))


def test_a_deadlock_raises_the_banner(watch, jdk):
    jvm, screen = watch(jdk, size=(80, 24))
    assert "DEADLOCK" not in screen.text()
    jvm.ask("deadlock")
    screen.wait_for(re.compile("DEADLOCK +(left ⇄ right|right ⇄ left)"), timeout=3)
    screen.keys("5")
    text = screen.wait_for("left in Incidents.takeBoth")
    assert "waits for right to release the monitor" in text


def test_two_keys_from_the_picker_explain_a_spike(java, terminal, default_jdk):
    jvm = java(default_jdk, "Incidents", agent="")
    jvm.expect("ready")
    wait_until(lambda: jvm.api("getJvmTelemetry")["uptime"] > 6_000_000, "the JVM's start to be over")
    jvm.ask("spike")
    screen = terminal(JSPIKE, size=(80, 40))
    own_row = re.compile(rf"\b{jvm.pid} +Incidents")
    # Other JVMs come and go on this machine, so the row is chosen by its pid, which no other one has.
    screen.wait_for(own_row)
    screen.keys("/")
    screen.type(f"{jvm.pid}")
    screen.wait_for(lambda text: own_row.search(text) and "1 of " in text)
    screen.keys("Enter")
    screen.wait_for(re.compile(r"▼ (Incidents\.)?spike|spike ▼"))
    screen.keys(",")
    screen.wait_for(re.compile(r"Spike to \d+%: Incidents\.spike"))


def test_a_dead_jvm_leaves_its_data_to_save_and_reopen(watch, default_jdk, sandbox, terminal):
    jvm, screen = watch(default_jdk)
    jvm.ask("spike")
    screen.wait_for(lambda text: "Incidents.spike" in top_hot_spot(text))
    jvm.kill()
    assert "Incidents.spike" in screen.wait_for("■ ended")
    screen.keys("r")
    screen.wait_for("That needs a running JVM")
    screen.keys("s")
    screen.wait_for("Saved ")
    screen.keys("q")
    assert screen.wait_exit() == 0

    (snapshot,) = sandbox.folder.glob("*.snapshot")
    reopened = terminal(JSPIKE, snapshot)
    reopened.wait_for(lambda text: "◆ snapshot" in text and "Incidents.spike" in top_hot_spot(text))


def test_a_broken_link_keeps_the_data_and_fills_the_gap(java, terminal, default_jdk):
    jvm = java(default_jdk, "Incidents", agent="")
    jvm.expect("ready")
    with Relay(jvm.agent.port) as relay:
        screen = terminal(JSPIKE, relay.address, "--fingerprint", jvm.agent.fingerprint,
                          env={"JSPIKE_TOKEN": jvm.agent.token})
        screen.wait_for(re.compile(r"Heap \d"))
        relay.cut()
        assert re.search(r"Heap \d", screen.wait_for("Reconnecting"))
        jvm.ask("spike")
        relay.target = jvm.agent.port
        screen.wait_for(lambda text: "● live" in text and "Incidents.spike" in text)


def test_the_menus_command_the_agent(watch, default_jdk, sandbox):
    jvm, screen = watch(default_jdk, size=(80, 24))
    screen.keys("p")
    screen.wait_for(re.compile(r"Databases +auto +○ idle"))
    for mode, activity in (("on", "● recording"), ("off", "○ idle"), ("auto", "○ idle")):
        screen.keys("Space")
        screen.wait_for(re.compile(rf"Databases +{mode} +{activity}"))
        assert jvm.api("getStatus")["probes"]["Databases"]["mode"] == mode
    screen.keys("Escape")
    screen.wait_for(lambda text: "Esc close" not in text)

    screen.keys("r", "Down", "Enter")
    screen.wait_for(re.compile(r"Sampling +● on"))
    screen.keys("Enter")
    screen.wait_for(re.compile(r"Sampling +○ off"))
    rows_down = screen.find("Collect garbage")[1] - screen.find("Sampling ")[1]
    screen.keys(*rows_down * ["Down"], "Enter")
    screen.wait_for("A full collection pauses")
    screen.keys("Down", "Enter")
    screen.wait_for("Garbage was collected")

    screen.keys("S")
    screen.wait_for("will pause for about")
    screen.keys("Enter")
    screen.wait_for(lambda text: "will pause" not in text)
    assert not list(sandbox.home.rglob("*.hprof"))
    screen.keys("S")
    screen.wait_for("will pause for about")
    screen.keys("Down", "Down", "Enter")
    screen.wait_for("The JVM wrote")
    assert len(list(sandbox.home.rglob("*.hprof"))) == 1


def test_odd_thread_names_keep_the_columns_straight(watch, default_jdk):
    jvm, screen = watch(default_jdk)
    jvm.ask("names")
    screen.keys("3", "/")
    screen.type("odd ")
    text = screen.wait_for(lambda text: len(re.findall(r"odd .*· waiting", text)) == 4)
    assert "odd 注文" in text and "odd 🔥 hot" in text and "[2J" in text
    starts = {sum(1 + (unicodedata.east_asian_width(glyph) == "W") for glyph in line.split("· waiting")[0])
              for line in text.splitlines() if "· waiting" in line}
    assert len(starts) == 1, text


def test_the_fallback_walker_is_named_even_at_80_columns(java, terminal, default_jdk):
    jvm = java(default_jdk, "Incidents", agent="walker=asgct")
    jvm.expect("ready")
    terminal(JSPIKE, jvm.pid, size=(80, 24)).wait_for("fallback walker")
