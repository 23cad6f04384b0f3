"""The agent's HTTPS API, reached without the client's connection code."""

import contextlib
import http.client
import json
import os
import ssl
from pathlib import Path

from .waiting import TIMEOUT, wait_until


def read_endpoint(pid):
    """What the agent has announced so far, or {}."""
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(OSError, ValueError):
            if os.readlink(link).startswith("/memfd:jspike-endpoint"):
                return json.loads(link.read_text())
    return {}


class Agent:
    """Sends no token by itself."""

    def __init__(self, pid):
        def listening():
            endpoint = read_endpoint(pid)
            assert "error" not in endpoint, endpoint["error"]
            return "port" in endpoint and endpoint

        endpoint = wait_until(listening, f"the agent in process {pid}", interval=0.02)
        self.port, self.token, self.fingerprint = endpoint["port"], endpoint["token"], endpoint["fingerprint"]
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
