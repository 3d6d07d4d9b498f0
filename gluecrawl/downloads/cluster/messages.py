"""What a run and its workers tell each other. It is all encrypted, since pages and a site's cookies may be private."""

import os
from typing import Self, TypeVar

import msgspec
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hpke import AEAD, KDF, KEM, Suite
from msgspec import Struct

from gluecrawl.crawling.request import Outcome, Request
from gluecrawl.downloads.cluster.cookies import SetCookie

HPKE = Suite(KEM.X25519, KDF.HKDF_SHA256, AEAD.AES_256_GCM)
NONCE_BYTES = 12
Content = TypeVar("Content")


class Message(Struct, omit_defaults=True):
    number: int  # new each time the request is sent, so that a late reply cannot pass for the current one
    context: int  # which of the run's contexts to read the page with
    request: Request
    cookies: list[SetCookie] = []


class Reply(Struct, omit_defaults=True):
    number: int
    outcome: Outcome | str  # text says why this worker cannot serve the run at all
    cookies: list[SetCookie] = []


class Seal:
    """A run's key. The run makes it, and hands it to each worker under that worker's public key."""

    def __init__(self, key: bytes | None = None) -> None:
        self._key = key or AESGCM.generate_key(256)
        self._cipher = AESGCM(self._key)

    def for_worker(self, public_key: str) -> bytes:
        return HPKE.encrypt(self._key, X25519PublicKey.from_public_bytes(bytes.fromhex(public_key)))

    @classmethod
    def from_run(cls, handed: bytes, private_key: X25519PrivateKey) -> Self:
        return cls(HPKE.decrypt(handed, private_key))

    def close(self, message: Struct) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, msgspec.msgpack.encode(message), None)

    def open(self, sealed: bytes, kind: type[Content]) -> Content:
        return msgspec.msgpack.decode(self._cipher.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], None), type=kind)
