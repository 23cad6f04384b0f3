"""The agent's port at the level of bytes: raw TLS, the websocket, and a relay that can break."""

import contextlib
import http.client
import json
import socket
import ssl
import threading

import websocket

from .waiting import TIMEOUT


def credentials(sandbox, jvm):
    """What `jspike token` prints, once the agent is up: port, token and fingerprint."""
    port = jvm.agent.port
    printed = dict(line.split() for line in sandbox.jspike("token", jvm.pid).stdout.splitlines())
    assert printed["port"] == str(port)
    return printed


def connect(port, version=None):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    if version:
        context.maximum_version = version
    return context.wrap_socket(socket.create_connection(("127.0.0.1", port), TIMEOUT))


def head(*headers, line="POST /api/getStatus HTTP/1.1"):
    return "\r\n".join([line, "Host: localhost", *headers, "", ""]).encode()


def read_reply(connection):
    """Returns the status and the parsed body."""
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    assert reply.getheader("Content-Type") == "application/json"
    return reply.status, json.loads(reply.read())


def exchange(port, request):
    with connect(port) as connection:
        connection.sendall(request)
        return read_reply(connection)


def open_stream(port, path="/api/stream", **options):
    options.setdefault("suppress_origin", "origin" not in options)
    url = f"wss://127.0.0.1:{port}{path}"
    return websocket.create_connection(url, TIMEOUT, socket=connect(port), **options)


def stream_status(port, path="/api/stream", **options):
    try:
        open_stream(port, path, **options).shutdown()
    except websocket.WebSocketBadStatusException as refusal:
        return refusal.status_code
    return 101


class Relay(contextlib.AbstractContextManager):
    """Forwards its own loopback port to `target`, which may be changed; None turns callers away."""

    def __init__(self, target):
        self.target = target
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._sockets = []
        self._lock = threading.Lock()
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with self._listener, contextlib.suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                with self._lock:
                    far = socket.socket()
                    if not self.target or far.connect_ex(("127.0.0.1", self.target)):
                        near.close()
                        far.close()
                        continue
                    self._sockets += [near, far]
                for ends in (near, far), (far, near):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    @staticmethod
    def _copy(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def cut(self):
        """Breaks all connections, and turns new ones away until `target` is set again."""
        with self._lock:
            self.target = None
            while self._sockets:
                with self._sockets.pop() as end, contextlib.suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)

    def __exit__(self, *exception):
        self._listener.shutdown(socket.SHUT_RDWR)
        self.cut()
