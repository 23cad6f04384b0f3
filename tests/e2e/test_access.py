"""Both sides of each rule in docs/access.md."""

import hashlib
import json
import os
import socket
import ssl
import threading
from pathlib import Path

import pytest

from harness import JSPIKE, NOBODY, error_line, needs_root, wait_until
from harness.wire import connect, credentials, exchange, head, read_reply, stream_status


@pytest.fixture
def jvm(java, default_jdk):
    return java(default_jdk, "Puppet", agent="")


def bearer(token):
    return f"Authorization: Bearer {token}"


def curl(sandbox, url, *headers, prefix=(), **options):
    """Returns the HTTP status."""
    done = sandbox.run(*prefix, "curl", "-ks", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}",
                       "-X", "POST", "-H", "@-", f"{url}/api/getStatus", input="\n".join(headers),
                       status=None, **options)
    return int(done.stdout)


@needs_root
def test_another_user_needs_the_token(sandbox, jvm):
    token = credentials(sandbox, jvm)["token"]
    assert curl(sandbox, jvm.agent.url) == 200
    assert curl(sandbox, jvm.agent.url, user=NOBODY) == 401
    for wrong in token[:-1], token + "0", token.upper():
        assert curl(sandbox, jvm.agent.url, bearer(wrong), user=NOBODY) == 401
    assert curl(sandbox, jvm.agent.url, bearer(token), user=NOBODY) == 200
    done = sandbox.jspike("token", jvm.pid, user=NOBODY, status=1)
    assert token not in done.stdout + error_line(done)


@needs_root
def test_root_is_another_user_but_can_read_the_token(sandbox, java, default_jdk):
    jvm = java(default_jdk, "Puppet", agent="", user=NOBODY)
    assert curl(sandbox, jvm.agent.url, user=NOBODY) == 200
    assert curl(sandbox, jvm.agent.url) == 401
    assert json.loads(sandbox.jspike("ctl", jvm.pid, "getStatus").stdout)["pid"] == jvm.pid


def test_the_jvms_own_sockets_need_the_token(sandbox, java, jdk):
    jvm, other = (java(jdk, "SelfCaller", agent="") for _ in range(2))
    token = credentials(sandbox, jvm)["token"]
    assert jvm.ask(jvm.agent.port) == "401"
    assert jvm.ask(f"{jvm.agent.port} {token}") == "200"
    assert other.ask(jvm.agent.port) == "200"


def test_an_origin_is_refused_even_with_the_token(sandbox, jvm):
    port, token = jvm.agent.port, credentials(sandbox, jvm)["token"]
    for header in "Origin: null", "Origin:", "Origin: ":
        assert exchange(port, head(header))[0] == 403
    assert exchange(port, head("origin: https://localhost", bearer(token)))[0] == 403
    assert stream_status(port, origin="https://localhost", header=[bearer(token)]) == 403
    assert stream_status(port) == 101


def test_auth_token_demands_it_of_all_and_for_every_request(sandbox, java, default_jdk):
    (sandbox.folder / "token").write_bytes(b"\xef\xbb\xbf\r\n open-sesame \r\n\r\n")
    jvm = java(default_jdk, "Puppet", agent="auth=token,token_file=token")
    port = jvm.agent.port
    assert (stream_status(port), stream_status(port, header=[bearer("open-sesame")])) == (401, 101)
    assert exchange(port, head(line="GET /no/such/path HTTP/1.1"))[0] == 401
    with connect(port) as connection:
        connection.sendall(head("Content-Length: 0", "authorization: bearer open-sesame"))
        assert read_reply(connection)[0] == 200
        connection.sendall(head("Content-Length: 0"))
        assert read_reply(connection)[0] == 401
    assert sandbox.jspike("token", "--bare", jvm.pid).stdout == "open-sesame\n"


def test_a_later_attach_demands_the_token_and_says_what_it_cannot_change(sandbox, jvm):
    port = jvm.agent.port
    assert exchange(port, head())[0] == 200
    sandbox.jspike("attach", jvm.pid, "--agent", "auth=token,listen=127.0.0.2")
    wait_until(lambda: "the port is open already" in jvm.stderr, lambda: f"a warning in {jvm.stderr!r}")
    assert exchange(port, head())[0] == 401
    assert exchange(port, head(bearer(credentials(sandbox, jvm)["token"])))[0] == 200


def test_a_token_file_that_never_answers_does_not_hold_up_the_exit(sandbox, java, default_jdk):
    os.mkfifo(sandbox.folder / "token")
    jvm = java(default_jdk, "Puppet", agent="token_file=token")
    with open(sandbox.folder / "token", "w"):  # returns once the agent has opened it too
        assert jvm.finish() == 0


@pytest.mark.parametrize("name", ["missing", "empty"])
def test_an_unusable_token_file_widens_nothing(sandbox, java, default_jdk, name):
    (sandbox.folder / "empty").write_text("\n")
    jvm = java(default_jdk, "Puppet", agent=f"auth=token,token_file={name}")
    assert exchange(jvm.agent.port, head())[0] == 401
    assert exchange(jvm.agent.port, head(bearer("")))[0] == 401
    assert exchange(jvm.agent.port, head(bearer(credentials(sandbox, jvm)["token"])))[0] == 200
    wait_until(lambda: "random token" in jvm.stderr, lambda: f"a warning in {jvm.stderr!r}")
    assert name in jvm.stderr


def test_the_token_stays_in_its_private_file(sandbox, jvm):
    token = credentials(sandbox, jvm)["token"]
    answers = json.dumps(jvm.api("getStatus")) + sandbox.jspike("ps", "--json").stdout
    snapshot = Path(jvm.api("capturePerformanceSnapshot")["path"]).read_bytes()
    files = [path for path in Path(f"/proc/{jvm.pid}/fd").iterdir()
             if "jspike-endpoint" in os.path.realpath(path)]
    assert [path.stat().st_mode & 0o777 for path in files] == [0o600]
    jvm.finish()
    assert token not in answers + jvm.stdout + jvm.stderr and token.encode() not in snapshot


@needs_root
@pytest.mark.parametrize("options, without_token, with_token", [("", 0, 0), ("listen=all", 401, 200)])
def test_addresses_in_a_network_namespace(sandbox, java, default_jdk, options, without_token, with_token):
    if sandbox.run("unshare", "--net", "true", status=None).returncode:
        pytest.skip("network namespaces are not permitted here")
    setup = 'ip link set lo up && ip address add 192.0.2.1/32 dev lo && exec "$@"'
    jvm = java(default_jdk, "Puppet", agent=options, prefix=["unshare", "--net", "sh", "-c", setup, "sh"])
    token = credentials(sandbox, jvm)["token"]
    assert json.loads(sandbox.jspike("ctl", jvm.pid, "getStatus").stdout)["pid"] == jvm.pid

    inside = ["nsenter", "--net", "--target", jvm.pid]
    assert curl(sandbox, jvm.agent.url, prefix=inside) == 200
    url = f"https://192.0.2.1:{jvm.agent.port}"
    assert curl(sandbox, url, prefix=inside) == without_token
    assert curl(sandbox, url, bearer(token), prefix=inside) == with_token


@needs_root
def test_a_remote_client_needs_trust_and_the_token(sandbox, jvm):
    secrets = credentials(sandbox, jvm)
    (sandbox.folder / "token").write_text(secrets["token"] + "\r\n")
    (sandbox.folder / "agent.pem").write_text(ssl.get_server_certificate(("127.0.0.1", jvm.agent.port)))
    pinned = ["--fingerprint", secrets["fingerprint"].upper()]

    def ctl(*flags, token="", status=1):
        return sandbox.jspike("ctl", f"localhost:{jvm.agent.port}", "getStatus", *flags, user=NOBODY,
                              env={"JSPIKE_TOKEN": token}, status=status)

    assert secrets["fingerprint"] in error_line(ctl(token=secrets["token"]))
    assert "needs a token" in error_line(ctl(*pinned))
    assert "refused the token" in error_line(ctl(*pinned, token="wrong"))
    assert "absent" in error_line(ctl(*pinned, "--token-file", "absent"))
    ctl(*pinned, token=secrets["token"], status=0)
    ctl("--cacert", "agent.pem", "--token-file", "token", status=0)


def test_the_certificate_verifies_for_localhost(sandbox, jvm):
    pem = ssl.get_server_certificate(("127.0.0.1", jvm.agent.port))
    fingerprint = hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem)).hexdigest()
    assert fingerprint == credentials(sandbox, jvm)["fingerprint"]
    (sandbox.folder / "agent.pem").write_text(pem)
    for host in "localhost", "127.0.0.1":
        sandbox.run("curl", "-fsS", "--noproxy", "*", "--cacert", "agent.pem", "-X", "POST",
                    f"https://{host}:{jvm.agent.port}/api/getStatus")


class Impostor:
    """A TLS server for "localhost", signed by ca.pem, that notes what it is sent and answers {}."""

    def __init__(self, sandbox):
        new = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        for name in "ca", "other-ca":
            sandbox.run(*new, "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem")
        sandbox.run(*new, "-subj", "/CN=localhost", "-CA", "ca.pem", "-CAkey", "ca.key", "-keyout", "own.key",
                    "-out", "own.pem")
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._context.load_cert_chain(sandbox.folder / "own.pem", sandbox.folder / "own.key")
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.requests = []
        self._open = True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self):
        # A thread left in accept() would be restarted on whichever socket gets the descriptor next.
        self._open = False
        self.listener.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        self.listener.close()

    def _serve(self):
        while self._open:
            try:
                with self._context.wrap_socket(self.listener.accept()[0], server_side=True) as connection:
                    if request := connection.recv(4096):
                        self.requests.append(request)
                        connection.recv(4096)
                        connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}")
            except OSError:
                pass


@pytest.fixture
def impostor(sandbox):
    server = Impostor(sandbox)
    yield server
    server.close()


def test_nothing_is_sent_to_an_untrusted_server(jspike, impostor):
    def ctl(host, *flags, status=1):
        return jspike("ctl", f"{host}:{impostor.port}", "getStatus", *flags, env={"JSPIKE_TOKEN": "s3cret"},
                      status=status)

    assert "is not known" in error_line(ctl("localhost"))
    assert "another fingerprint" in error_line(ctl("localhost", "--fingerprint", "0" * 64))
    assert "does not vouch" in error_line(ctl("localhost", "--cacert", "other-ca.pem"))
    assert "does not vouch" in error_line(ctl("127.0.0.1", "--cacert", "ca.pem"))
    ctl("localhost", "--cacert", "ca.pem", status=0)
    assert len(impostor.requests) == 1 and b"Bearer s3cret" in impostor.requests[0]


def test_the_user_is_asked_once(sandbox, terminal, jspike, impostor):
    command = ["ctl", f"localhost:{impostor.port}", "getStatus"]
    for answer, status in ("no", 1), ("yes", 0):
        assert not impostor.requests
        screen = terminal(JSPIKE, *command)
        screen.wait_for("Connect (yes/no")
        screen.keys(answer, "Enter")
        assert screen.wait_exit() == status
    jspike(*command)

    (sandbox.home / ".config/jspike/known_agents").write_text(f"localhost:{impostor.port} {'0' * 64}\r\n")
    assert "has changed" in error_line(jspike(*command, status=1))
