"""Runs one workload for one library in a fresh process, and returns its figures."""

import json
import os
import shutil
import statistics
import subprocess
import time
from functools import cache, partial
from pathlib import Path

TIMEOUT_SECONDS = 300

# The collector built for throughput, and a heap that need not grow during the timing.
JVM_OPTIONS = ("-XX:+UseParallelGC", "-Xms512m", "-Xmx512m")

SEARCH_TEXT = "noexcept"
SEARCH_PASSES = 3


class Failure(Exception):
    """A program crashed, hung or failed the check of its result."""


def read_manifest(path):
    """What CMake built and found. An empty value means that it is absent."""
    entries = (line.split("=", 1) for line in Path(path).read_text().splitlines())
    return {key: value for key, value in entries if value}


def output_of(command, environment=None):
    try:
        done = subprocess.run(command, capture_output=True, timeout=TIMEOUT_SECONDS,
                              stdin=subprocess.DEVNULL, env=environment, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    if done.returncode != 0:
        raise Failure(f"exit status {done.returncode}: {done.stderr.decode(errors='replace')}")
    return done.stdout


def run_native(program, name):
    report = output_of([program, f"--benchmark_filter=^{name}/", "--benchmark_format=json"])
    return json.loads(report)["benchmarks"][0]


def run_java(java, classes, workload):
    return {"ns": float(output_of([java, *JVM_OPTIONS, "-cp", classes, "Jdk", workload]))}


def search(command, directory):
    # The C locale is grep's fastest, and has it take any byte as text, as the others do.
    return output_of([*command, SEARCH_TEXT, directory], {**os.environ, "LC_ALL": "C"})


@cache
def lines_from_grep(directory):
    return sorted(search(["grep", "-rnFI"], directory).splitlines())


def run_search(command, directory):
    expected = lines_from_grep(directory)  # also brings the files into the page cache
    milliseconds = []
    for _ in range(SEARCH_PASSES):
        start = time.perf_counter()
        output = search(command, directory)
        milliseconds.append((time.perf_counter() - start) * 1000)
        if sorted(output.splitlines()) != expected:
            raise Failure("check failed: the search prints the same lines as grep")
    return {"ms": statistics.median(milliseconds)}


def find_runner(manifest, workload, library):
    """A function that takes one measurement, or None if the library is missing."""
    if workload == "search":
        command = {
            "rota": [manifest.get("search")],
            "grep": [shutil.which("grep"), "-rnFI"],
            "ripgrep": [shutil.which("rg"), "--no-config", "-uu", "-nF", "--no-heading"],
        }[library]
        return partial(run_search, command, manifest["boost-headers"]) if command[0] else None
    program = manifest.get("rota" if library.startswith("rota") else library.replace("-", "_"))
    if program is None:
        return None
    if library == "jdk":
        return partial(run_java, manifest["java"], program, workload)
    return partial(run_native, program, f"{library}/{workload}")
