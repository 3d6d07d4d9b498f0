"""gluecrawl edit JOB"""

import argparse
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from w3lib.encoding import html_to_unicode

from gluecrawl.cli import running
from gluecrawl.cli.display import say
from gluecrawl.columns import parse_columns
from gluecrawl.errors import UsageError
from gluecrawl.extract.config import load_config
from gluecrawl.jobs.spec import Action
from gluecrawl.store import configs, jobs
from gluecrawl.store.database import connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("job", metavar="JOB")
    parser.add_argument("--file", type=Path, help="take the config from this file instead of opening $EDITOR")


def main(args: argparse.Namespace) -> int:
    db = connect(args.db)
    job = jobs.resolve(db, args.job)
    current = configs.get(db, job).config if job.config_version or not args.file or job.kind == "crawl" else ""
    path = args.file or _edited(job.name, current)
    try:
        _, text = html_to_unicode(None, path.read_bytes())
        config = load_config(text)
        parse_columns([{"name": column.name} for column in config.output_columns])
        if current and config == load_config(current):
            say("Nothing changed.")
            code = 0
        else:
            code = running.run_action(db, job, job.options, Action("verify", {"config": text, "answers_doubts": True}))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UsageError as error:
        say(str(error))
        code = error.exit_code
    if code:
        again = shlex.join(["gluecrawl", "edit", job.name, "--file", str(path)])
        say(f"Nothing was saved. Correct {path}, then use: {again}")
    elif not args.file:
        path.unlink()
    return code


def _edited(name: str, config: str) -> Path:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix=f"{name}-", suffix=".json", delete=False) as file:
        file.write(config + "\n")
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        subprocess.run([*shlex.split(editor), file.name], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError):
        advice = f"Set EDITOR, or change {file.name} and give that to --file."
        raise UsageError(f"The editor {editor!r} failed, so nothing was saved. {advice}") from None
    return Path(file.name)
