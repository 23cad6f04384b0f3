"""Prints the rows of each rows_NAME.py, or of the NAMEs given. See docs/performance.md."""

import argparse
import importlib
from pathlib import Path

from method import Bench

from harness import Sandbox


def main():
    names = sorted(path.stem.removeprefix("rows_") for path in Path(__file__).parent.glob("rows_*.py"))
    parser = argparse.ArgumentParser(prog="./dev bench")
    parser.add_argument("--runs", type=int, default=5, help="of each measurement")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(names):
        parser.error(f"no rows are named {', '.join(unknown)}; choose from {', '.join(names)}")
    for name in arguments.names or names:
        print(f"\n{name}", flush=True)
        with Sandbox() as sandbox:
            for row in importlib.import_module(f"rows_{name}").rows(Bench(sandbox, arguments.runs)):
                print(" ", row, flush=True)


main()
