from tests.support.service import make_server, server  # noqa: F401
