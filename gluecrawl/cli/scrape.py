"""gluecrawl scrape URL [GOAL]"""

import argparse

from gluecrawl.cli import flags, running
from gluecrawl.errors import UsageError
from gluecrawl.jobs.inputs import placeholders


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "gluecrawl scrape URL [GOAL] [options]"
    parser.add_argument(
        "words", nargs="*", metavar="URL [GOAL]", help='a goal such as "name and price of each product"'
    )
    parser.add_argument(
        "--columns",
        metavar="LIST",
        help="name,price:number,isbn? (types: text, number, array, url, date; ? is optional)",
    )
    parser.add_argument("--name", metavar="JOB", help="what to call the job")
    parser.add_argument("--preview", action="store_true", help="map the site, show the first rows and stop")
    flags.add_url_file(parser)
    flags.add_quiet(parser)
    flags.add_options(parser, "scrape")


def main(args: argparse.Namespace) -> int:
    words = args.words
    if len(words) < (not args.url_file) + (not args.columns):
        words += flags.take_back_positionals(args)
    # With --from, the URL may be left out.
    urls = words[:1] if not args.url_file or any("://" in word or placeholders([word]) for word in words[:1]) else []
    goal = words[len(urls) :]
    if len(goal) > 1 or any(word.startswith(("http://", "https://")) for word in goal):
        raise UsageError('Give one URL, then the goal in quotes: URL "name and price". For many URLs use --from.')
    return running.ask(args, "scrape", urls, *goal)
