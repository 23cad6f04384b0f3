"""Judges the stacks of the Churn workload, whose every generated class has only one possible caller."""

import re
from collections import Counter

FLAGS = ["-XX:ReservedCodeCacheSize=6m", "-Xmx64m"]
FINEST = "time=wall\nsampling_period_ms=1"


def judge(stacks):
    """Weights of the stacks in generated code: "right", "wrong", and "unnamed" for those that were lost."""
    verdicts = Counter()
    for stack, weight in stacks.items():
        if "Churn.exercise" not in stack:
            verdicts["wrong"] += weight if any(".inner" in frame and "Churn$Gen" in frame for frame in stack) else 0
            continue
        at = stack.index("Churn.exercise")
        caller, above = re.fullmatch(r"Churn\.via(\d)", stack[at - 1]), stack[at + 1:]
        generated = [re.fullmatch(r"Churn\$Gen(\d+)\.(applyAsLong|inner)", frame) for frame in above if "Gen0" in frame]
        if "[unloaded code]" in stack:
            verdicts["unnamed"] += weight
        elif not caller or not all(generated) or len({match[1] for match in generated}) > 1:
            verdicts["wrong"] += weight
        elif generated:
            verdicts["right" if int(generated[0][1]) % 4 == int(caller[1]) else "wrong"] += weight
    return verdicts
