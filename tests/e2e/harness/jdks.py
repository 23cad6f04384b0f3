"""The JDKs to test on: the homes in JSPIKE_TEST_JDKS, separated by colons, or else the one on the PATH."""

import os
import re
import shutil
import subprocess
from pathlib import Path


class Jdk:
    def __init__(self, home):
        self.home = (Path(home) / "bin/javac").resolve().parents[1]
        self.java = self.tool("java")
        banner = subprocess.run([self.java, "-fullversion"], capture_output=True, text=True, check=True)
        self.version = re.search(r'version "([\d._]+)', banner.stderr)[1]
        self.release = int(re.match(r"(?:1\.)?(\d+)", self.version)[1])

    def tool(self, name):
        return self.home / "bin" / name

    def __repr__(self):
        return f"jdk{self.release}"


def _homes():
    named = [home for home in os.environ.get("JSPIKE_TEST_JDKS", "").split(":") if home]
    return named or [Path(shutil.which("javac")).resolve().parents[1]]


JDKS = [Jdk(home) for home in _homes()]
