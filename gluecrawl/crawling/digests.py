"""Short texts that are equal for equal content."""

import re
from hashlib import blake2b

LINK_QUERY = re.compile(r"\?[^)\s]*\)")
IMAGE = re.compile(r"!\[[^\]]{0,500}\]\([^)\s]*")


def digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def content_digest(content: str) -> str:
    """Links often echo the page's own query, so theirs do not count. Those of images do: they are content."""
    if "?" in content:
        content = LINK_QUERY.sub(")", content) + "".join(IMAGE.findall(content))
    return digest(content)
