"""The JDKs to test on: the homes in JSPIKE_TEST_JDKS, separated by colons, or else the one on the PATH."""

import os
import re
import shutil
from pathlib import Path


class Jdk:
    def __init__(self, home):
        self.home = Path(home).resolve()
        self.version = re.search(r'^JAVA_VERSION="(.*)"', (self.home / "release").read_text(), re.M)[1]
        self.release = int(re.match(r"(?:1\.)?(\d+)", self.version)[1])
        self.java = self.tool("java")

    def tool(self, name):
        return self.home / "bin" / name

    def __repr__(self):
        return f"jdk{self.release}"


def _homes():
    named = [home for home in os.environ.get("JSPIKE_TEST_JDKS", "").split(":") if home]
    return named or [Path(shutil.which("javac")).resolve().parents[1]]


JDKS = [Jdk(home) for home in _homes()]
