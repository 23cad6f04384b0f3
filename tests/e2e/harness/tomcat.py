"""A real server, Debian's Tomcat 10 with H2 (tests/tomcat), and a bounded load for it. It needs JDK 11."""

import contextlib
import http.client
import threading
import time
from pathlib import Path

from .paths import ROOT
from .waiting import TIMEOUT, wait_until

JARS = [Path("/usr/share/java") / name
        for name in ("tomcat10-embed-core.jar", "tomcat10-annotations-api.jar", "h2.jar")]
PAGES = ("search", "shelves", "buy")


def start_tomcat(sandbox, jdk, **options):
    """Returns the Jvm once it serves; its `http_port` says where. The options are those of Sandbox.java."""
    classes = sandbox.root / "tomcat-classes"
    if not classes.exists():
        sandbox.run(jdk.tool("javac"), "-J-XX:TieredStopAtLevel=1", "-proc:none",
                    "-cp", ":".join(map(str, JARS)), "-d", classes, ROOT / "tests/tomcat/Bookstore.java")
    server = sandbox.java(jdk, "Bookstore", classpath=[classes, *JARS], **options)
    server.http_port = int(server.expect("port"))
    return server


class Load:
    """In a `with` block, `clients` keep-alive connections send at most `rate` requests a second in all."""

    def __init__(self, server, clients=4, rate=200):
        self.latencies = []  # in seconds, one for each good answer
        self.failures = []
        self._port = server.http_port
        self._period = clients / rate
        self._stop = threading.Event()
        self._threads = [threading.Thread(target=self._browse, args=(first, clients))
                         for first in range(clients)]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *exception):
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def wait_for(self, requests, timeout=TIMEOUT):
        """Waits until so many more requests have been answered."""
        goal = len(self.latencies) + requests
        wait_until(lambda: self.failures or len(self.latencies) >= goal, f"{requests} answers", timeout)
        assert not self.failures

    def get(self, path):
        """One request beside the load."""
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=TIMEOUT)
        with contextlib.closing(connection):
            connection.request("GET", path)
            return connection.getresponse().read()

    def _browse(self, number, step):
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=TIMEOUT)
        while not self._stop.is_set():
            start = time.monotonic()
            try:
                connection.request("GET", f"/{PAGES[number % len(PAGES)]}?n={number}")
                response = connection.getresponse()
                if response.read().endswith(b"ok") and response.status == 200:
                    self.latencies.append(time.monotonic() - start)
                else:
                    self.failures.append(f"request {number}: status {response.status}")
            except (OSError, http.client.HTTPException) as error:
                self.failures.append(f"request {number}: {error!r}")
                connection.close()
            number += step
            self._stop.wait(start + self._period - time.monotonic())
        connection.close()
