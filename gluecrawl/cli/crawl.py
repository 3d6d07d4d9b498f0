"""gluecrawl crawl URL"""

import argparse

from gluecrawl.cli import flags, running
from gluecrawl.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "gluecrawl crawl URL [options]"
    parser.add_argument("urls", nargs="*", metavar="URL")
    parser.add_argument("--name", metavar="JOB", help="what to call the job")
    parser.set_defaults(columns=None, preview=False)
    flags.add_url_file(parser)
    flags.add_quiet(parser)
    flags.add_options(parser, "crawl")


def main(args: argparse.Namespace) -> int:
    urls = args.urls or ([] if args.url_file else flags.take_back_positionals(args))
    if any("://" not in word for word in urls[1:]):
        raise UsageError('A crawl takes a URL and no goal. To say which pages you want, use --instructions "...".')
    return running.ask(args, "crawl", urls)
