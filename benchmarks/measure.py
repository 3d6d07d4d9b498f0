"""Timing whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the largest process's peak. Linux counts the caller's own as a floor, so keep that small


def measure(command: Sequence[object], folder: Path, stdout: Path | None = None, **environment: str) -> Cost:
    """Run the command in `folder`, with its database there."""
    env = {
        **os.environ,
        "GLUECRAWL_DB": str(folder / "gluecrawl.db"),
        **({"SCRAPY_SETTINGS_MODULE": "gluecrawl.settings"} if command[:2] == [BIN / "scrapy", "crawl"] else {}),
        **environment,
    }
    with tempfile.TemporaryFile() as errors, Path(stdout or os.devnull).open("wb") as output:
        started = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], cwd=folder, env=env, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(f"{command} exited {process.returncode}:\n{errors.read().decode()[-2000:]}")
    return Cost(seconds, usage.ru_maxrss / 1024)
