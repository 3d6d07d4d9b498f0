"""Writing a file so that a reader sees either the old one or the whole new one."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# Control characters in UTF-8, but for tabs and the ends of lines.
CONTROL = rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\xc2[\x80-\x9f]|\r(?!\n)"


def write_stream(file: BinaryIO, chunks: Iterable[bytes]) -> None:
    """Text from a page must not drive a terminal. A pipe or a file gets it as it is."""
    file.writelines((re.sub(CONTROL, b" ", chunk) for chunk in chunks) if file.isatty() else chunks)
    file.flush()


def is_stream(path: Path) -> bool:
    """A pipe, a device or an open descriptor: written in place, since a rename would replace it."""
    if str(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")):
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


def replace_file(path: Path, chunks: Iterable[bytes], *, durable: bool = True) -> None:
    temporary = path.with_name(f".gluecrawl-{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            with suppress(FileNotFoundError):
                _copy_access(path.stat(), temporary)
            file.writelines(chunks)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def _copy_access(old: os.stat_result, new: Path) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # only root may give a file away
            os.chown(new, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
    new.chmod(stat.S_IMODE(old.st_mode))


def file_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(1 << 16):
            yield chunk


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Take turns with other processes that read, change and write back a file in this folder."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network disks have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
