"""The agent's HTTPS API, reached without the client's connection code."""

import http.client
import json
import ssl
import subprocess

from .paths import JSPIKE
from .waiting import TIMEOUT, wait_until


def _find_port(pid):
    listing = subprocess.run([JSPIKE, "ps", "--json"], capture_output=True, check=True).stdout
    return next((jvm["port"] for jvm in json.loads(listing) if jvm["pid"] == pid), None)


class Agent:
    def __init__(self, pid):
        self.port = wait_until(lambda: _find_port(pid), f"the agent in process {pid}")
        self.url = f"https://127.0.0.1:{self.port}"

    def request(self, method, path, body=None, headers=None):
        """Returns the status and the body, as bytes."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=TIMEOUT, context=context)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def post(self, command, **parameters):
        """Returns the status and the parsed answer."""
        status, body = self.request("POST", f"/api/{command}", json.dumps(parameters))
        return status, json.loads(body)

    def call(self, command, **parameters):
        status, answer = self.post(command, **parameters)
        assert status == 200, f"{command} answered {status}: {answer}"
        return answer
