"""gluecrawl keys create|list|revoke"""

import argparse

from gluecrawl.cli.display import print_json, print_table, say, short_time
from gluecrawl.errors import UsageError
from gluecrawl.store import keys
from gluecrawl.store.database import connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "gluecrawl keys create [NAME] | list [--json] | revoke ID|NAME"
    parser.add_argument("action", choices=("create", "list", "revoke"))
    parser.add_argument("key", nargs="?", metavar="NAME|ID", help="a name for the new key, or the key to revoke")
    parser.add_argument("--name", help="the same as NAME")
    parser.add_argument("--json", action="store_true", help="list as JSON")


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    name = args.key or args.name or ""
    if args.action == "create":
        print(keys.create(db, name))
        say("Keep this key: it cannot be shown again.")
    elif args.action == "revoke":
        if not name:
            raise UsageError("Give the id or name of the key to revoke. `gluecrawl keys list` shows them.")
        say(keys.revoke(db, name))
    elif args.json:
        print_json(keys.list_keys(db))
    elif found := keys.list_keys(db):
        print_table(("id", "name", "created (UTC)"), [(key.id, key.name, short_time(key.created_at)) for key in found])
    else:
        say("There are no keys. Make one with: gluecrawl keys create")
    return 0
