"""Fixtures for the end-to-end tests. What they start ends with the test, and a JVM crash fails it."""

import pytest

from harness import JDKS, Sandbox


@pytest.fixture(params=JDKS, ids=str)
def jdk(request):
    """Runs the test once on each JDK."""
    return request.param


@pytest.fixture
def default_jdk():
    """The newest JDK, for tests whose subject does not depend on the release."""
    return max(JDKS, key=lambda each: each.release)


@pytest.fixture
def sandbox():
    with Sandbox() as box:
        yield box


@pytest.fixture
def java(sandbox):
    """java(jdk, "MainClass", *arguments, agent=None, flags=()) starts a workload; see Sandbox.java."""
    return sandbox.java


@pytest.fixture
def jspike(sandbox):
    """jspike("ps", "--json") runs the client to its end; see Sandbox.jspike."""
    return sandbox.jspike


@pytest.fixture
def terminal(sandbox):
    """terminal(JSPIKE, pid, size=(120, 40)) runs a command in tmux; see Terminal."""
    return sandbox.terminal
