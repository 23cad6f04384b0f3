"""Remakes the pictures: runs the demo in tmux, presses keys, and draws what tmux holds."""

import argparse
import re
import time
from pathlib import Path

from harness import JSPIKE, Sandbox
from picture import picture, with_few_colours

SIZE = (120, 36)
SPIKE = re.compile(r"Spike to \d+%: Coupons\.validate")
# The name, the keys that lead there from the one before, and what shows that it is there.
TABS = [
    ("cpu", ["Escape", "2", "Tab", "Tab", "u"], "Callees hang"),
    ("threads", ["u", "3"], "Allocates"),
    ("memory", ["4"], "Allocated in"),
    ("leaks", ["Tab"], "Orders.place"),
    ("locks", ["5"], "wait for each other"),
    ("contention", ["Tab"], "Holders"),
    ("exceptions", ["6"], "NumberFormatException"),
    ("probes", ["7", "Tab"], "LIKE"),
    ("findings", ["8"], "are deadlocked"),
]
NOT_IN_THE_TOUR = ("leaks", "contention", "exceptions")


class Film:
    def __init__(self, terminal, size, theme):
        self.terminal, self.size, self.theme = terminal, size, theme
        self.frames = []

    def shoot(self, seconds):
        """Adds the screen as it is now, to be shown for that long."""
        self.frames.append((self.terminal.text(colour=True), seconds))

    def press(self, keys, wanted, seconds=None):
        for key in keys:
            self.terminal.keys(key)
            time.sleep(0.15)  # Esc is a key only once nothing has followed it
        self.terminal.wait_for(wanted)
        if seconds:
            self.shoot(seconds)

    def save_still(self, path):
        still = picture(self.terminal.text(colour=True), self.size, self.theme)
        with_few_colours([still])[0].save(path, optimize=True)

    def save(self, path):
        first, *rest = with_few_colours([picture(text, self.size, self.theme) for text, _ in self.frames])
        first.save(path, save_all=True, append_images=rest, loop=0, optimize=False,
                   duration=[int(seconds * 1000) for _, seconds in self.frames])


def select_coupon_spike(film):
    for _ in range(10):
        film.press([","], "Spike to")
        if SPIKE.search(film.terminal.text()):
            return
    raise AssertionError(f"the demo's spike was not found:\n{film.terminal.text()}")


def main():
    parser = argparse.ArgumentParser(prog="./dev screenshots")
    parser.add_argument("--folder", type=Path, default=Path(__file__).parent)
    parser.add_argument("--theme", choices=["dark", "light"], default="dark")
    parser.add_argument("--size", type=int, nargs=2, default=SIZE, metavar=("COLUMNS", "ROWS"))
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    with Sandbox() as sandbox:
        terminal = sandbox.terminal(JSPIKE, "demo", size=options.size, env={"JSPIKE_THEME": options.theme})
        film = Film(terminal, options.size, options.theme)
        terminal.wait_for("DEADLOCK", timeout=60)
        time.sleep(4)
        for _ in range(5):
            film.shoot(0.6)
            time.sleep(1)
        select_coupon_spike(film)
        film.shoot(3)
        film.save_still(options.folder / "overview.png")
        film.press(["Enter"], "what it calls", 2)
        film.press(["Tab"], "Callees hang", 2)
        film.press(["Tab", "Tab"], "Hot spot")
        for name, keys, wanted in TABS:
            film.press(keys, wanted, None if name in NOT_IN_THE_TOUR else 2)
            film.save_still(options.folder / f"{name}.png")
        terminal.keys("q")
        terminal.wait_exit()
    film.save(options.folder / "tour.gif")


main()
