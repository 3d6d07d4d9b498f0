"""gluecrawl demo"""

import argparse
import shlex
import tempfile
from pathlib import Path

from gluecrawl.cli import dispatch
from gluecrawl.cli.display import say
from gluecrawl.cli.shop import serve_shop
from gluecrawl.errors import UsageError

GOAL = "name, price, rating, SKU and link of each product"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", default="demo.csv", metavar="FILE", help="the file to write (default: demo.csv)"
    )
    parser.add_argument("--serve", action="store_true", help="only serve the shop, to try your own commands on it")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="the shop's port (default: any free one)")


def main(args: argparse.Namespace) -> int:
    try:
        server = serve_shop(args.port)
    except (OSError, OverflowError) as error:
        raise UsageError(f"The shop cannot listen on port {args.port}: {error}. Choose another --port.") from None
    if args.serve:
        print(server.url, flush=True)
        say("The demo shop is open. Stop it with Ctrl-C.")
        server.thread.join()
    command = ["scrape", server.url, GOAL, "-o", args.output]
    say(f"$ gluecrawl {shlex.join(command)}")
    # The shop closes when the demo ends, so its job is of no use in the real database.
    with tempfile.TemporaryDirectory() as folder:
        return dispatch([*command, "--name", "demo", "--db", args.db or str(Path(folder, "demo.db"))])
