import time

# Generous, because it is only ever reached by a failing test or on a very busy machine.
TIMEOUT = 40


def wait_until(condition, what="the condition", timeout=TIMEOUT, interval=0.05):
    """Returns the first true value of condition(). `what` may be a function, to describe the last state."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what() if callable(what) else what}")
        time.sleep(interval)
    return value
