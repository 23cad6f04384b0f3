from collections import Counter


class Stacks(Counter):
    """Weights by stack. A stack is a tuple of frames, the root first."""

    def weight(self):
        return sum(self.values())

    def through(self, frame):
        """The weight of the stacks that hold this very frame, such as "Burner.burn"."""
        return sum(weight for stack, weight in self.items() if frame in stack)

    def containing(self, text):
        """The weight of the stacks with this text in any frame."""
        return sum(weight for stack, weight in self.items() if any(text in frame for frame in stack))

    def leaves(self):
        """Self weight by frame."""
        leaves = Counter()
        for stack, weight in self.items():
            leaves[stack[-1]] += weight
        return leaves


def parse_collapsed(text):
    stacks = Stacks()
    for line in text.splitlines():
        frames, weight = line.rsplit(" ", 1)
        stacks[tuple(frames.split(";"))] += int(weight)
    return stacks
