"""The content of files that are no web pages: PDF, Word, markdown and plain text."""

import os
import re
import sys
import warnings
from collections.abc import Callable
from html import unescape
from io import BytesIO
from pathlib import Path
from threading import Lock

from gluecrawl.pages.urls import absolute_url, without_fragment

PDF = "application/pdf"
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
MOST_MEGABYTES, MOST_SECONDS = 256, 60  # for reading one file
_PDFIUM = Lock()  # PDFium is not thread-safe, even across documents
_CODE = r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]+`"
_TARGET = r"<[^<>\n]+>|(?:[^\s()]|\([^\s()]*\))+"
_TEXT_LINK = (
    rf"(?m)!\[[^\]\n]{{0,500}}\]\([^)\n]{{0,2000}}\)"
    rf"|\]\(\s*({_TARGET})|^ {{0,3}}\[[^\]^\n]{{1,200}}\]:[ \t]*({_TARGET})"
    r"""|<a\s[^<>]{0,200}?href=["']([^"']+)|(https?://(?:[^\s<>()"\]]|\([^\s()]*\))*[^\s<>(\]".,;:!?'*_)])"""
)


def text_links(text: str, url: str) -> list[str]:
    """Where a markdown or text page leads, in order and each once. Pictures and addresses in code are no links."""
    targets = ("".join(groups).strip("<>") for groups in re.findall(_TEXT_LINK, re.sub(_CODE, "", text)))
    found = (absolute_url(unescape(target) if "&amp;" in target else target, url) for target in targets if target)
    return list({without_fragment(link): None for link in found if link})


def pdf_text(body: bytes) -> str:
    """Pages are separated by a blank line. Raises ValueError, with the reason, if there is no text to give."""
    import pypdfium2

    def read() -> str:
        pages = []
        try:
            with pypdfium2.PdfDocument(body) as document:
                for page in document:
                    pages.append(page.get_textpage().get_text_bounded().strip())
                    page.close()
        except pypdfium2.PdfiumError as error:
            locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
            raise ValueError("the PDF needs a password" if locked else "the PDF is damaged") from error
        if not any(pages):
            raise ValueError("the PDF holds no text (it may be a scan)")
        # PDFium writes U+0002 for the hyphen of a word broken across lines.
        return "\n\n".join(filter(None, pages)).replace("\r\n", "\n").replace("\x02", "")

    with _PDFIUM:
        return _within_bounds(read, "the PDF")


def word_html(body: bytes) -> str:
    """A .docx file as HTML, without its pictures. Raises ValueError, with the reason."""
    import mammoth

    def read() -> str:
        try:
            return str(mammoth.convert_to_html(BytesIO(body), convert_image=lambda _: []).value)
        except MemoryError:
            raise
        except Exception as error:  # mammoth passes on whatever the zip and XML readers raise
            raise ValueError("the Word file is damaged, or needs a password") from error

    return _within_bounds(read, "the Word file")


def _within_bounds(read: Callable[[], str], what: str) -> str:
    """A small file can unpack to gigabytes. Linux holds a process to a limit, so there it is read in one of its own."""
    if sys.platform != "linux":
        return read()
    import faulthandler
    import resource

    receiving, sending = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # the child needs no other thread
        child = os.fork()
    if child == 0:
        try:
            held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
            limits = {resource.RLIMIT_AS: held + MOST_MEGABYTES * 2**20, resource.RLIMIT_CPU: MOST_SECONDS}
            for kind, most in (limits | {resource.RLIMIT_CORE: 0}).items():
                allowed = resource.getrlimit(kind)[1]
                resource.setrlimit(kind, (most if allowed == resource.RLIM_INFINITY else min(most, allowed),) * 2)
            faulthandler.disable()  # PDFium aborts at the limit, which is no fault to report
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            try:
                answer = "+" + read()
            except ValueError as error:
                answer = f"-{error}"
            with os.fdopen(sending, "wb") as pipe:
                pipe.write(answer.encode(errors="replace") + b"\0")
        finally:
            os._exit(0)
    os.close(sending)
    with os.fdopen(receiving, "rb") as pipe:
        sent = pipe.read()
    os.waitpid(child, 0)
    if not sent.endswith(b"\0"):
        raise ValueError(f"{what} takes over {MOST_MEGABYTES} MB or {MOST_SECONDS} seconds to read")
    if sent.startswith(b"-"):
        raise ValueError(sent[1:-1].decode())
    return sent[1:-1].decode()
