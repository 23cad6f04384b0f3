"""What the benchmark's rows share: interleaved runs, medians with their spread, and the javac workload."""

import os
import statistics
import sys
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))

from harness import BUILD, JDKS  # noqa: E402

PROGRAMS = BUILD / "bench"


def _figure(values, unit):
    spread = f" ({min(values):.3g}-{max(values):.3g})" if len(values) > 1 else ""
    middle = statistics.median(values)
    return f"{middle:.{3 if abs(middle) < 1000 else 6}g} {unit}{spread}"


@dataclass
class Row:
    """`target` is the most for the ratio to the peer, or without a peer, for our own figure."""

    name: str
    unit: str
    ours: list
    peer: list = None
    peer_name: str = ""
    target: float = None

    def __str__(self):
        judged = statistics.median(self.ours)
        text = f"{self.name:<52} {_figure(self.ours, self.unit):<26}"
        if self.peer:
            judged /= statistics.median(self.peer)
            text += f" {self.peer_name + ' ' + _figure(self.peer, self.unit):<46} {judged:.3f}x"
        if self.target is not None:
            verdict = "holds" if judged <= self.target else "MISSED"
            text += f"  target {self.target:g}{'x' if self.peer else ' ' + self.unit}: {verdict}"
        return text.rstrip()


class Bench:
    """`jdk` is the newest at hand. `async_profiler` is the folder with its lib/ and bin/, or None."""

    def __init__(self, sandbox, runs):
        self.sandbox = sandbox
        self.runs = runs
        self.jdk = max(JDKS, key=lambda each: each.release)
        home = os.environ.get("ASYNC_PROFILER_HOME")
        self.async_profiler = Path(home) if home else None

    def interleave(self, runs=None, **measures):
        """Calls each function in turn, again and again, and returns each one's results by its name."""
        results = {name: [] for name in measures}
        for _ in range(runs or self.runs):
            for name, measure in measures.items():
                results[name].append(measure())
        return results

    def milliseconds(self, *command, **options):
        """Runs a program to its end."""
        start = time.perf_counter()
        self.sandbox.run(*command, timeout=600, **options)
        return (time.perf_counter() - start) * 1000

    def javac_command(self, rounds, **options):
        """The JDK's compiler, compiling its own sources in one JVM. The options are those of Sandbox.java."""
        sources = self.sandbox.root / "javac"
        if not sources.exists():
            archive = self.jdk.home / "lib/src.zip"
            if not archive.exists():
                sys.exit(f"bench: the javac workload needs {archive}; use a JDK that comes with its sources")
            with zipfile.ZipFile(archive) as files:
                names = [
                    name
                    for name in files.namelist()
                    if name.startswith("jdk.compiler/")
                    and name.endswith(".java")
                    and "module-info" not in name
                ]
                files.extractall(sources, names)
            (sources / "list").write_text("\n".join(str(sources / name) for name in names))
        return self.sandbox.java_command(
            self.jdk,
            "CompileLoop",
            rounds,
            "--patch-module",
            f"jdk.compiler={sources / 'jdk.compiler'}",
            "-nowarn",
            "-proc:none",
            "-d",
            sources / "classes",
            f"@{sources / 'list'}",
            **options,
        )
