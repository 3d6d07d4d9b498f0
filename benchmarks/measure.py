"""Timing whole processes."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent
WEIGH_EVERY = 0.05  # seconds


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the whole process tree, if it was weighed


def tree_bytes(pid: int) -> int:
    """By proportional set size, so that pages which a fork shares count once."""
    total = 0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def measure(command: Sequence[object], folder: Path, weigh: bool = False, **environment: str) -> Cost:
    """Run the command in `folder`, with its database there. Weighing takes time from the command."""
    env = {**os.environ, "GLUECRAWL_DB": str(folder / "gluecrawl.db"), **environment}
    if Path(str(command[0])).name == "scrapy" and command[1] == "crawl":
        env["SCRAPY_SETTINGS_MODULE"] = "gluecrawl.settings"
    peak, ended = 0, threading.Event()

    def keep_weighing(pid: int) -> None:
        nonlocal peak
        while not ended.wait(WEIGH_EVERY):
            peak = max(peak, tree_bytes(pid))

    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=errors
        )
        if weigh:
            threading.Thread(target=keep_weighing, args=[process.pid], daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(f"{command} exited {process.returncode}:\n{errors.read().decode()[-2000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, peak / 2**20)
