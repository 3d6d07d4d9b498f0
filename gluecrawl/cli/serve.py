"""gluecrawl serve"""

import argparse
import logging
import socket
from contextlib import closing, suppress

import uvicorn

from gluecrawl.cli.display import say
from gluecrawl.environment import page_cap, whole_number
from gluecrawl.errors import GluecrawlError, UsageError
from gluecrawl.server.app import create_app
from gluecrawl.server.service import Service
from gluecrawl.store import keys, locks, sign_ins
from gluecrawl.store.database import connect

MOST_WORKERS = 256
MAX_HEADER_BYTES = 1 << 16
HANDOVER_SECONDS = 2  # for the server before this one to end
FINISH_SECONDS = 5  # for requests that are being answered when the server is stopped


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="0 is any free one (default: 8000)")
    parser.add_argument("--workers", type=int, default=4, metavar="N", help="runs at once; 0 starts none (default: 4)")
    parser.add_argument(
        "--rate-factor", type=float, default=1, metavar="X", help="multiply the API's rate limits; 0 lifts them"
    )
    parser.add_argument("--redis", metavar="URL", help="have workers fetch the pages")


def main(args: argparse.Namespace) -> int:
    if not (0 <= args.workers <= MOST_WORKERS and 0 <= args.rate_factor <= 10**6):
        raise UsageError(f"--workers must be from 0 to {MOST_WORKERS}, and --rate-factor from 0 to a million.")
    page_cap(), whole_number("GLUECRAWL_MAX_WEBHOOKS")  # a slip in these is the operator's to hear of, not a caller's
    if args.redis:
        from gluecrawl.downloads.cluster.link import check_url

        check_url(args.redis)
    db = connect(args.db)
    lock = locks.acquire(db.path, "service", HANDOVER_SECONDS)
    if lock is None:
        raise GluecrawlError(f"Another `gluecrawl serve` is using {db.path}. Stop it, or name another --db.")
    with closing(lock), _listen(args.host, args.port) as listener:
        host, port = listener.getsockname()[:2]
        address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        service = Service(db.path, args.workers, args.redis)
        link = sign_ins.new_link(db, address.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:"))
        print(address, flush=True)
        say(f"Dashboard: {link}", f"API: {address}/v1, described at {address}/openapi.json")
        if not keys.list_keys(db):
            say("The API needs a key. Make one with: gluecrawl keys create")
        logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
        config = uvicorn.Config(
            create_app(service, args.rate_factor),
            log_config=None,
            access_log=False,
            server_header=False,
            http="h11",  # unlike httptools, it bounds the headers, which come before any key is checked
            h11_max_incomplete_event_size=MAX_HEADER_BYTES,
            ws="none",
            timeout_keep_alive=75,  # clients poll every 5 s, and must not meet a connection that is just closing
            timeout_graceful_shutdown=FINISH_SECONDS,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    return 0


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        raise UsageError(f"Cannot listen on {host} port {port}: {error}. Choose another --port or --host.") from None
