"""Running the real commands, each in its own process."""

import csv
import json
import os
import pty
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parents[2]


class Commands:
    def __init__(self, folder):
        self.folder = folder
        self._started = []

    def __call__(self, *words, code=0, **options):
        """Run gluecrawl, and check its exit code unless `code` is None."""
        return self.run([BIN / "gluecrawl", *words], code, **options)

    def scrapy(self, *words, code=0, **options):
        env = {"SCRAPY_SETTINGS_MODULE": "gluecrawl.settings", **options.pop("env", {})}
        return self.run([BIN / "scrapy", "crawl", "gluecrawl", *words], code, env=env, **options)

    def json(self, *words, **options):
        return json.loads(self(*words, **options).stdout)

    def start(self, *words, env=None, **options):
        process = subprocess.Popen(
            [str(word) for word in (BIN / "gluecrawl", *words)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options},
        )
        self._started.append(process)
        return process

    def at_terminal(self, *words, typed=""):
        """The exit code, and all that a terminal was sent."""
        ours, theirs = pty.openpty()
        process = self.start(*words, stdin=theirs, stdout=theirs, stderr=theirs, env={"COLUMNS": "200"})
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "r+b", buffering=0) as terminal, suppress(OSError):  # which is how Linux ends it
            terminal.write(typed.encode())
            while chunk := terminal.read(65536):
                shown += chunk
        return process.wait(), shown.decode()

    def rows(self, name):
        with (self.folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file)) if name.endswith(".csv") else [json.loads(line) for line in file]

    def stop_all(self):
        for process in self._started:
            process.kill()
            process.wait()

    def run(self, command, code=0, env=None, input="", timeout=180, cwd=None, traceback=False):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=cwd or self.folder,
            env={**os.environ, **(env or {})},
            input=input,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert traceback or "Traceback" not in done.stderr, done.stderr
        assert code is None or done.returncode == code, f"exit {done.returncode}\n{done.stderr}"
        return done


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result
