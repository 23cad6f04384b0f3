"""Other people's programs that read what jspike writes. ./dev fetches them."""

import json
import os
import re
import shutil
import urllib.request
from pathlib import Path

import websocket

from .waiting import TIMEOUT, wait_until

FOLDER = Path(os.environ.get("JSPIKE_CONSUMERS", Path.home() / ".cache/jspike/consumers"))
SPEEDSCOPE_SCHEMA = FOLDER / "speedscope-schema.json"


def program(name):
    path = shutil.which(name, path=f"{FOLDER}/usr/bin:{os.environ['PATH']}")
    assert path, f"{name} is missing; run the tests with ./dev e2e"
    return path


def local_json(port, path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}{path}", timeout=TIMEOUT) as answer:
        return json.load(answer)


def pprof_top(sandbox, source, *flags, unit="ms"):
    """What `go tool pprof -top` makes of a file or a URL: (flat, cumulative) by name."""
    text = sandbox.run(program("go"), "tool", "pprof", "-top", f"-unit={unit}", "-nodefraction=0", *flags,
                       source).stdout
    rows = re.findall(r"^ *(-?[\d.]+)\w* +\S+% +\S+% +(-?[\d.]+)\w* +\S+%  (.*)$", text, re.M)
    return {name: (float(flat), float(cumulative)) for flat, cumulative, name in rows}


class Page:
    """A file in headless Chromium, driven through its debugging port."""

    def __init__(self, sandbox, path):
        data = sandbox.make_folder("chromium")
        sandbox.start(
            program("chromium"), "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1280,720", "--remote-debugging-port=0",
            f"--user-data-dir={data}", *(["--no-sandbox"] if os.geteuid() == 0 else []), "about:blank",
            env={"TMPDIR": data})
        announced = data / "DevToolsActivePort"
        port = wait_until(lambda: announced.exists() and announced.read_text().split(),
                          "Chromium to start")[0]
        tab = wait_until(lambda: [tab for tab in local_json(port, "/json") if tab["type"] == "page"],
                         "a tab")[0]
        self._socket = websocket.create_connection(f"ws://127.0.0.1:{port}/devtools/page/{tab['id']}",
                                                   TIMEOUT,
                                                   suppress_origin=True, http_no_proxy=["127.0.0.1"])
        self.events = []
        for domain in "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.open(path)

    def call(self, method, **parameters):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        while "id" not in (message := json.loads(self._socket.recv())):
            self.events.append(message)
        return message["result"]

    def evaluate(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"].get("value")

    def open(self, path):
        self.call("Page.navigate", url=path.as_uri())
        wait_until(lambda: self.evaluate("location.href + document.readyState") == path.as_uri() + "complete",
                   "the page to load")

    def text(self, element):
        return self.evaluate(f"document.getElementById('{element}').textContent")

    def click(self, element):
        """`element` is a script that yields one."""
        x, y = self.evaluate(f"(box => [box.x + box.width / 2, box.y + box.height / 2])"
                             f"({element}.getBoundingClientRect())")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, key):
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key)

    def problems(self):
        """Errors, and requests for anything but a file."""
        return [event for event in self.events
                if event["method"] in ("Runtime.exceptionThrown", "Log.entryAdded")
                or not event["params"].get("request", {}).get("url", "file:").startswith("file:")]

    def close(self):
        self.call("Browser.close")
        self._socket.close()
