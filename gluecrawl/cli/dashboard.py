"""gluecrawl dashboard"""

import argparse

from gluecrawl.cli.display import say
from gluecrawl.errors import GluecrawlError
from gluecrawl.store import locks, sign_ins
from gluecrawl.store.database import connect
from gluecrawl.wording import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sign-out", action="store_true", help="instead, sign every browser out")


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    if args.sign_out:
        say(f"Ended {counted(sign_ins.end_all(db), 'sign-in')}.")
        return 0
    address = sign_ins.last_address(db)
    if not (address and locks.is_held(db.path, "service")):
        raise GluecrawlError(f"No server is using {db.path}. Start one with `gluecrawl serve`, which prints a link.")
    print(sign_ins.new_link(db, address))
    say("This link signs in once, as the owner.")
    return 0
