"""gluecrawl mcp"""

import argparse
import asyncio
from contextlib import closing
from importlib.util import find_spec

from gluecrawl.errors import MissingExtraError
from gluecrawl.store.database import connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It speaks on stdin and stdout, so it is for an MCP client to start."


def main(args: argparse.Namespace) -> int:
    if not find_spec("mcp"):
        raise MissingExtraError("The MCP server", "mcp")
    from gluecrawl.mcp.stdio import serve

    with closing(connect(args.db)) as db:
        asyncio.run(serve(db.path))
    return 0
