"""Judges the stacks of the Churn workload, whose every generated class has only one possible caller."""

import re
from collections import Counter

FLAGS = ["-XX:ReservedCodeCacheSize=6m", "-Xmx64m"]
FINEST = "time=wall\nsampling_period_ms=1"


def _verdict(stack):
    generated = [frame for frame in stack if frame.startswith("Churn$Gen") and not frame.endswith("<init>")]
    if "[unloaded code]" in stack:
        return "unnamed"
    if not generated:
        return "elsewhere"
    if stack[0] == "[unwalkable]":
        return "unwalkable"
    route = re.match(r"Churn.main;Churn.runOnce;Churn.via(\d);Churn.exercise;(Churn\$Gen(\d+)).applyAsLong",
                     ";".join(stack))
    right = (route and int(route[3]) % 4 == int(route[1])
             and generated in ([f"{route[2]}.applyAsLong"], [f"{route[2]}.applyAsLong", f"{route[2]}.inner"]))
    return "right" if right else "wrong"


def judge(stacks):
    """Weights by verdict: "right" or "wrong" in generated code, "unnamed", "unwalkable" or "elsewhere"."""
    verdicts = Counter()
    for stack, weight in stacks.items():
        verdicts[_verdict(stack)] += weight
    return verdicts
