"""Imports aiohttp on a thread. Half of that time it parses the system's certificates, which leaves Python free.

Wait for the thread before anything else imports aiohttp: two threads in one package can deadlock.
"""

from importlib import import_module
from threading import Thread

aiohttp_import = Thread(target=import_module, args=["aiohttp"])
aiohttp_import.start()
