"""Imports aiohttp, which would stop twice to parse the system's certificates. That is a tenth of start-up.

Only its checking context needs them, and gets them from a thread while other modules are imported. Until then it
trusts less, never more.
"""

import os
import sys
from threading import Thread


def _import_aiohttp() -> Thread:
    if "aiohttp" in sys.modules:
        return Thread()
    usual = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        from aiohttp.connector import _SSL_CONTEXT_VERIFIED
    finally:
        del os.environ["SSL_CERT_FILE"]
        if usual is not None:
            os.environ["SSL_CERT_FILE"] = usual
    return Thread(target=_SSL_CONTEXT_VERIFIED.load_default_certs)


loading = _import_aiohttp()
loading.start()
