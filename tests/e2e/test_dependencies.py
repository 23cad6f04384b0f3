"""Both binaries run on a bare server, and the agent cannot clash with an application's libraries."""

import re

import pytest

from harness import AGENT, JSPIKE, ROOT

C_LIBRARY = re.compile(r"(libc|libm|libdl|librt|libpthread)\.so\.\d+|ld-linux.*")


@pytest.mark.parametrize("binary", [AGENT, JSPIKE], ids=lambda path: path.name)
def test_needs_only_the_c_library(sandbox, binary):
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", sandbox.run("readelf", "-d", binary).stdout)
    assert "libc.so.6" in needed
    assert [name for name in needed if not C_LIBRARY.fullmatch(name)] == []
    assert binary == JSPIKE or "libm.so.6" not in needed


def test_agent_exports_only_its_entry_points(sandbox):
    symbols = sandbox.run("nm", "-D", "--defined-only", AGENT).stdout
    exported = {line.split()[-1] for line in symbols.splitlines()}
    assert exported - {"Agent_OnUnload"} == {"Agent_OnLoad", "Agent_OnAttach", "Java_jspike_api_Agent_bind"}


def test_build_refuses_a_source_archive_with_another_hash(sandbox):
    (sandbox.folder / "mbedtls-3.6.6.tar.bz2").write_text("something else")
    done = sandbox.run(ROOT / "cmake/libraries.sh", env={"JSPIKE_SOURCES": sandbox.folder}, status=1)
    assert "is not the pinned release" in done.stderr
    assert not list(sandbox.home.rglob("complete"))
