"""Carrying out an order: in this process, which can do it once, or in a process of its own."""

import os
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from gluecrawl.engine import Watcher, run_engine
from gluecrawl.environment import log_level
from gluecrawl.errors import GluecrawlError
from gluecrawl.jobs.orders import Order, Result, failure
from gluecrawl.store import jobs
from gluecrawl.store.database import connect
from gluecrawl.store.publishing import check_outputs, from_cache, outputs_of


def run_here(order: Order, watch: Watcher | None = None) -> Result:
    return _without_engine(order) or run_engine(order, watch)


def run_apart(order: Order) -> Result:
    return _without_engine(order) or wait_for(spawn(order))


def spawn(order: Order) -> "subprocess.Popen[bytes]":
    # -P: a file in the working directory must not stand in for a module.
    command = [sys.executable, "-P", "-m", "gluecrawl.runner"]
    # The child finds Gluecrawl wherever this process found it.
    folders = [*filter(None, sys.path[1:]), str(Path(__file__).parents[1])]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(folders)}
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
    assert process.stdin
    process.stdin.write(msgspec.json.encode(order) + b"\n")  # not in the command line, where secrets would show
    process.stdin.flush()
    return process


def wait_for(process: "subprocess.Popen[bytes]") -> Result:
    assert process.stdout
    with process:
        try:
            answer = process.stdout.readline()
        except BaseException:
            process.terminate()
            raise
    if not answer:
        return Result(exit_code=1, error="The run's process died. Run the job again to resume.")
    return msgspec.json.decode(answer, type=Result)


def _without_engine(order: Order) -> Result | None:
    """A bad output or setting is refused, and a cached crawl answered, before Scrapy is even imported."""
    outputs = outputs_of(order.options)
    try:
        log_level()
        with closing(connect(order.db)) as db:
            job = jobs.get(db, order.job_id)
            check_outputs(job.kind, order.options)
            return from_cache(db, job, order, outputs)
    except GluecrawlError as error:
        return failure(error)


def _serve_parent() -> None:
    import signal
    import threading

    order = msgspec.json.decode(sys.stdin.buffer.readline(), type=Order)

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)  # returns when the parent is gone, however it went
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=end_with_parent, daemon=True).start()
    answer = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nothing that a library prints may pass for the answer
    result = run_engine(order)
    with suppress(BrokenPipeError):
        answer.write(msgspec.json.encode(result) + b"\n")
        answer.flush()
    os._exit(0)  # all is written, and a mapper's thread may still be waiting for a page


if __name__ == "__main__":
    _serve_parent()
