"""HTTP as real clients speak it, the limits, and the choice of port."""

import contextlib
import json
import os
import signal
import socket
import ssl

import pytest

from harness import JDKS, TIMEOUT, Sandbox, error_line, wait_until
from harness.wire import connect, exchange, head, open_stream, read_reply, stream_status

MEGABYTE = 1 << 20


@pytest.fixture(scope="module")
def port():
    with Sandbox() as box:
        yield box.java(JDKS[-1], "Puppet", agent="").agent.port


def post(body, *headers):
    return head(f"Content-Length: {len(body)}", *headers) + body


def chunked(body, size):
    pieces = [body[at:at + size] for at in range(0, len(body), size)] + [b""]
    return head("Transfer-Encoding: chunked") + b"".join(b"%x\r\n%s\r\n" % (len(p), p) for p in pieces)


def padded(length):
    return b"{" + b" " * (length - 2) + b"}"


REQUESTS = {
    "no length": (head(), 200),
    "empty": (post(b""), 200),
    "blank": (post(b" \r\n"), 200),
    "byte order mark": (post(b"\xef\xbb\xbf{}\r\n"), 200),
    "stray line end": (post(b"{}") + b"\r\n", 200),
    "HTTP/1.0": (head("Content-Length: 2", line="POST /api/getStatus HTTP/1.0") + b"{}", 200),
    "vendor's v1": (head(line="POST /yjp/api/v1/getStatus HTTP/1.1"), 200),
    "vendor's v2": (head(line="POST /yjp/api/v2/getStatus HTTP/1.1"), 200),
    "long headers": (head("X-Trace: " + "a" * 7000), 200),
    "chunked": (chunked(b"{ }", 1), 200),
    "at the limit": (post(padded(MEGABYTE)), 200),
    "past the limit": (post(padded(MEGABYTE + 1)), 413),
    "far past the limit, unsent": (head("Content-Length: 99999999999", "Expect: 100-continue"), 413),
    "chunked at the limit": (chunked(padded(MEGABYTE), 50000), 200),
    "chunked past the limit": (chunked(padded(MEGABYTE + 1), 50000), 413),
    "negative length": (head("Content-Length: -5"), 400),
    "bad JSON": (post(b"{nope"), 400),
    "not an object": (post(b"[1]"), 400),
    "unknown command": (head(line="POST /api/getStatuz HTTP/1.1"), 404),
    "path that is not text": (head(line="POST /api/%ff%1b HTTP/1.1"), 404),
    "unknown path": (head(line="GET / HTTP/1.1"), 404),
    "GET": (head(line="GET /api/getStatus HTTP/1.1"), 405),
    "DELETE": (head(line="DELETE /api/getStatus HTTP/1.1"), 405),
    "stream without upgrade": (head(line="GET /api/stream HTTP/1.1"), 426),
}


@pytest.mark.parametrize("name", REQUESTS)
def test_request(port, name):
    request, expected = REQUESTS[name]
    status, answer = exchange(port, request)
    assert (status, "error" in answer) == (expected, expected != 200), answer


def test_headers_past_the_limit_close_the_connection(port):
    with pytest.raises((ConnectionError, ssl.SSLEOFError)):
        exchange(port, head("X-Trace: " + "a" * 9000))


def test_continue_is_sent_before_the_body(port):
    with connect(port) as connection:
        connection.sendall(head("Content-Length: 2", "Expect: 100-continue"))
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(b"{}")
        assert read_reply(connection)[0] == 200


def test_connection_is_kept_alive(port):
    requests = [(post(b"{}"), 200), (post(b""), 200), (post(b"?"), 400), REQUESTS["GET"]]
    with connect(port) as connection:
        for request, expected in requests * 50:
            connection.sendall(request)
            assert read_reply(connection)[0] == expected


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=lambda v: v.name)
def test_tls_versions(port, version):
    with connect(port, version) as connection:
        assert connection.version() == version.name.replace("_", ".")
        connection.sendall(head())
        assert read_reply(connection)[0] == 200


def is_closed(connection):
    try:
        return connection.recv(4096, socket.MSG_DONTWAIT) == b""
    except BlockingIOError:
        return False
    except ConnectionResetError:
        return True


def test_plain_http_gets_no_answer(port):
    with socket.create_connection(("127.0.0.1", port), TIMEOUT) as connection:
        connection.sendall(head())
        with contextlib.suppress(ConnectionResetError):
            assert b"HTTP" not in connection.recv(4096)
    assert exchange(port, head())[0] == 200


def test_idle_strangers_are_dropped_first(java, default_jdk):
    port = java(default_jdk, "Puppet", agent="").agent.port
    with contextlib.ExitStack() as stack:
        stream = stack.enter_context(contextlib.closing(open_stream(port)))
        idle = [stack.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in range(100)]
        assert exchange(port, head())[0] == 200
        assert all(map(is_closed, idle[:37])) and not is_closed(idle[-1])
        stream.ping()
        wait_until(lambda: stream.recv_frame().opcode == 10, "a pong", interval=0)


def test_the_65th_connection_is_told_why(java, default_jdk, jspike):
    jvm = java(default_jdk, "Puppet", agent="")
    streams = [open_stream(jvm.agent.port) for _ in range(64)]
    assert stream_status(jvm.agent.port) == 503
    assert "64 connections" in error_line(jspike("ctl", jvm.pid, "getStatus", status=1))
    streams.pop().shutdown()
    wait_until(lambda: exchange(jvm.agent.port, head())[0] == 200, "a free connection")
    for stream in streams:
        stream.shutdown()


def test_callers_that_hang_up_leave_nothing_behind(java, default_jdk):
    jvm = java(default_jdk, "Puppet", agent="", flags=["-Xcheck:jni"])

    def sockets():
        links = []
        for name in os.listdir(f"/proc/{jvm.pid}/fd"):
            with contextlib.suppress(FileNotFoundError):
                links.append(os.readlink(f"/proc/{jvm.pid}/fd/{name}"))
        return sum(link.startswith("socket:") for link in links)

    jvm.expect("ready")
    port, before = jvm.agent.port, sockets()
    for request in [b"", b"POST /ap", post(b"{}")[:-1], post(b"{}"), head(line="CONNECT / HTTP/1.1")] * 20:
        with connect(port) as connection:
            connection.sendall(request)
    for _ in range(20):
        open_stream(port).shutdown()
    wait_until(lambda: sockets() <= before, "the sockets to close")
    assert jvm.finish() == 0
    assert "SIGPIPE" not in jvm.stdout + jvm.stderr


def test_two_jvms_with_the_same_options_get_a_port_each(java, default_jdk):
    first, second = (java(default_jdk, "Puppet", agent="") for _ in range(2))
    assert first.agent.port != second.agent.port
    assert [jvm.api("getStatus")["pid"] for jvm in (first, second)] == [first.pid, second.pid]


def test_a_taken_port_is_explained_and_harms_nothing(java, default_jdk, jspike):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        number = taken.getsockname()[1]
        jvm = java(default_jdk, "Puppet", agent=f"port={number}")
        wait_until(lambda: f"port {number} is taken" in jvm.stderr, lambda: f"a message in {jvm.stderr!r}")
        assert f"port {number} is taken" in error_line(jspike("ctl", jvm.pid, "getStatus", status=1))
        assert jvm.finish() == 0


def test_ctl(java, default_jdk, jspike):
    jvm = java(default_jdk, "Puppet", agent="")
    address = f"localhost:{jvm.agent.port}"
    for target in jvm.pid, address:
        assert json.loads(jspike("ctl", target, "getStatus", "{}").stdout)["pid"] == jvm.pid
    assert "getStatus" in error_line(jspike("ctl", jvm.pid, "getStatuz", status=1))
    assert "JSON" in error_line(jspike("ctl", jvm.pid, "getStatus", "{", status=2))


def test_a_dead_agent_is_one_line(jspike):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        done = jspike("ctl", f"127.0.0.1:{reserved.getsockname()[1]}", "getStatus", status=1)
    assert "Connection refused" in error_line(done)
    assert "65535" in error_line(jspike("ctl", "127.0.0.1:70000", "getStatus", status=1))


def test_a_suspended_jvm_does_not_hang_the_client(java, default_jdk, jspike):
    jvm = java(default_jdk, "Puppet", agent="")
    address = f"127.0.0.1:{jvm.agent.port}"
    jvm.signal(signal.SIGSTOP)
    assert "does not answer" in error_line(jspike("ctl", address, "getStatus", status=1))
