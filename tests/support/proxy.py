"""An HTTP proxy on loopback, for sites on loopback."""

import re
import select
import socket
import socketserver
import threading


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Tunnel)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.passwords = []  # the Proxy-Authorization of each request, or None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Tunnel(socketserver.StreamRequestHandler):
    def handle(self):
        method, target, version = self.rfile.readline().decode().split()
        headers = dict(line.decode().strip().split(": ", 1) for line in iter(self.rfile.readline, b"\r\n"))
        self.server.passwords.append(headers.pop("Proxy-Authorization", None))
        port, path = re.search(r"127\.0\.0\.1:(\d+)(.*)", target).groups()
        with socket.create_connection(("127.0.0.1", int(port))) as site:
            if method == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                lines = [f"{method} {path} {version}", *map(": ".join, (headers | {"Connection": "close"}).items())]
                site.sendall("\r\n".join([*lines, "", ""]).encode())
                answer = b"".join(iter(lambda: site.recv(65536), b""))
                self.wfile.write(answer.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
                return
            ends = {site: self.connection, self.connection: site}
            while data := (source := select.select(ends, [], [])[0][0]).recv(65536):
                ends[source].sendall(data)
