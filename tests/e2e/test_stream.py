"""The websocket stream, and `jspike record` on top of it."""

import signal

import pytest
import websocket

from harness import JSPIKE, NOBODY, error_line, needs_root, wait_until
from harness.wire import Relay, credentials, open_stream, stream_status

MAGIC = b"\x89JSPIKE\n"


@pytest.fixture
def jvm(java, default_jdk):
    started = java(default_jdk, "Puppet", agent="")
    started.expect("ready")
    started.api("getStatus")
    return started


def burn(jvm, milliseconds):
    assert jvm.ask(f"burn {milliseconds}") == "burnt"


def burnt(sandbox, target):
    """The milliseconds of CPU time that a target shows in Puppet.burn; 0 for a file that is not there yet."""
    lines = sandbox.jspike("export", target, "--format", "collapsed", status=None).stdout.splitlines()
    return sum(int(line.rsplit(" ", 1)[1]) for line in lines if "Puppet.burn" in line) / 1000


def wait_for_burn(sandbox, target, milliseconds):
    wait_until(lambda: burnt(sandbox, target) > 0.8 * milliseconds, f"the burn in {target}", interval=0.2)


def test_the_streams_bytes_are_a_snapshot_and_end_with_a_goodbye(sandbox, jvm):
    stream = open_stream(jvm.agent.port)
    assert stream.getheaders()["x-jspike-agent"].startswith(f"{jvm.pid}-")
    jvm.send("burn 400")
    jvm.send("exit 0")
    data = b""
    while (frame := stream.recv_data())[0] == websocket.ABNF.OPCODE_BINARY:
        data += frame[1]
    assert frame == (websocket.ABNF.OPCODE_CLOSE, (1001).to_bytes(2, "big"))
    assert data.startswith(MAGIC)
    (sandbox.folder / "streamed.snapshot").write_bytes(data)
    assert burnt(sandbox, "streamed.snapshot") == pytest.approx(400, rel=0.2)
    assert jvm.wait() == 0


def test_bad_stream_requests(jvm):
    paths = ["/api/stream?from=7", "/api/stream?from=x", "/api/stream?from=-1", "/api/streams"]
    assert [stream_status(jvm.agent.port, path) for path in paths] == [101, 400, 400, 404]


def test_a_stalled_reader_holds_up_neither_others_nor_the_exit(sandbox, jvm):
    stalled = open_stream(jvm.agent.port)
    burn(jvm, 300)
    wait_for_burn(sandbox, jvm.pid, 300)
    assert jvm.finish() == 0
    stalled.shutdown()


def test_record_covers_the_history(sandbox, jspike, jvm):
    burn(jvm, 400)
    assert "wrote out.snapshot" in jspike("record", jvm.pid, "-d", "1.5s", "-o", "out.snapshot").stderr
    assert (sandbox.folder / "out.snapshot").stat().st_mode & 0o777 == 0o600
    assert jspike("report", "hotspots", "out.snapshot").stderr == ""
    assert burnt(sandbox, "out.snapshot") == pytest.approx(400, rel=0.2)


@pytest.mark.parametrize("ending", ["JVM exits", "JVM is killed", "Ctrl-C", "recorder is killed"])
def test_record_attaches_and_keeps_what_it_has(sandbox, java, default_jdk, ending):
    jvm = java(default_jdk, "Puppet")
    jvm.expect("ready")
    recorder = sandbox.start(JSPIKE, "record", jvm.pid, "-o", "out.snapshot")
    wait_until(lambda: "Ctrl-C stops" in recorder.stderr, lambda: f"the start: {recorder.stderr}")
    burn(jvm, 400)
    wait_for_burn(sandbox, "out.snapshot", 400)
    {
        "JVM exits": jvm.finish,
        "JVM is killed": lambda: jvm.signal(signal.SIGKILL),
        "Ctrl-C": lambda: recorder.signal(signal.SIGINT),
        "recorder is killed": lambda: recorder.signal(signal.SIGKILL),
    }[ending]()
    assert recorder.wait() == (-signal.SIGKILL if ending == "recorder is killed" else 0)
    assert ("has ended" in recorder.stderr) == ending.startswith("JVM"), recorder.stderr
    assert burnt(sandbox, "out.snapshot") == pytest.approx(400, rel=0.2)


def test_record_resumes_with_nothing_lost_or_doubled(sandbox, jvm):
    with Relay(jvm.agent.port) as relay:
        recorder = sandbox.start(JSPIKE, "record", relay.address, "-o", "out.snapshot")
        burn(jvm, 400)
        wait_for_burn(sandbox, "out.snapshot", 400)
        relay.cut()
        wait_until(lambda: "trying again" in recorder.stderr, lambda: f"the break: {recorder.stderr}")
        burn(jvm, 600)
        relay.target = jvm.agent.port
        wait_for_burn(sandbox, "out.snapshot", 1000)
        jvm.finish()
        assert recorder.wait() == 0
    assert burnt(sandbox, "out.snapshot") == pytest.approx(1000, rel=0.2)


@needs_root
def test_record_never_resumes_on_another_jvm(sandbox, java, default_jdk, jvm):
    secrets = credentials(sandbox, jvm)
    other = java(default_jdk, "Puppet", agent="")
    with Relay(jvm.agent.port) as relay:
        recorder = sandbox.start(sandbox.readable(JSPIKE, NOBODY), "record", relay.address, "-o", "out",
                                 "--fingerprint", secrets["fingerprint"], user=NOBODY,
                                 env={"JSPIKE_TOKEN": secrets["token"]})
        wait_until(lambda: "Ctrl-C stops" in recorder.stderr, lambda: f"the start: {recorder.stderr}")
        relay.cut()
        relay.target = other.agent.port
        assert recorder.wait() == 0
    assert "another certificate" in recorder.stderr


def test_a_failed_record_leaves_files_alone(sandbox, jspike, jvm):
    older = sandbox.folder / "older.snapshot"
    older.write_text("precious")
    with Relay(None) as relay:
        error_line(jspike("record", relay.address, "--force", "-o", older, status=1))
    assert "--force" in error_line(jspike("record", jvm.pid, "-o", older, status=1))
    assert "no/such" in error_line(jspike("record", jvm.pid, "-o", "no/such/out.snapshot", status=1))
    assert "not a regular file" in error_line(jspike("record", jvm.pid, "-o", ".", status=1))
    error_line(jspike("record", jvm.pid, "-d", "soon", "-o", older, status=2))
    assert list(sandbox.folder.iterdir()) == [older] and older.read_text() == "precious"
    jspike("record", jvm.pid, "-d", "0", "--force", "-o", older)
    assert older.read_bytes().startswith(MAGIC)
