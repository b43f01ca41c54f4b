"""Keeps every processor busy with a spinning process, for the length of one measurement.

Run as a program, this file is one such process.
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack

from programs import TIMEOUT_SECONDS, Failure

LIFETIME_SECONDS = TIMEOUT_SECONDS + 10


def spin(processor, driver):
    """Ends by itself when the driver dies, or when no measurement can still be running."""
    os.sched_setaffinity(0, {processor})
    deadline = time.monotonic() + LIFETIME_SECONDS
    print("spinning", flush=True)
    while os.getppid() == driver and time.monotonic() < deadline:
        for _ in range(100_000):  # keeps the system calls a negligible share
            pass


def start_spinner(processor):
    return subprocess.Popen([sys.executable, "-B", __file__, str(processor), str(os.getpid())],
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)


def measure(runner):
    """What `runner` returns, with a spinner on each processor from its start to its end."""
    with ExitStack() as stack:
        spinners = []
        for processor in os.sched_getaffinity(0):
            spinners.append(stack.enter_context(start_spinner(processor)))
            stack.callback(spinners[-1].kill)
        if not all(spinner.stdout.readline() for spinner in spinners):
            raise Failure("a spinning process did not start")
        figures = runner()
        if any(spinner.poll() is not None for spinner in spinners):
            raise Failure("a spinning process ended before the measurement did")
        return figures


if __name__ == "__main__":
    spin(*map(int, sys.argv[1:]))
