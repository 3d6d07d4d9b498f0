"""The text of a PDF."""

from threading import Lock

_PDFIUM = Lock()  # PDFium is not thread-safe, even across documents


def pdf_text(body: bytes) -> str:
    """Pages are separated by a blank line. Raises ValueError, with the reason, if there is no text to give."""
    import pypdfium2

    try:
        with _PDFIUM, pypdfium2.PdfDocument(body) as document:
            pages = [page.get_textpage().get_text_bounded().strip() for page in document]
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        raise ValueError("the PDF needs a password" if locked else "the PDF is damaged") from error
    if not any(pages):
        raise ValueError("the PDF holds no text (it may be a scan)")
    # PDFium writes U+0002 for the hyphen of a word broken across lines.
    return "\n\n".join(filter(None, pages)).replace("\r\n", "\n").replace("\x02", "")
