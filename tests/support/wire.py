"""Servers on loopback that speak raw bytes: any response, however broken, and a SOCKS proxy."""

import socket
import struct
import threading
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

NOT_FOUND = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


def response(body, *headers, status=200):
    lines = [f"HTTP/1.1 {status} X", "Content-Type: text/html", *headers, "", ""]
    return "\r\n".join(lines).encode() + body


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


@contextmanager
def _serving(handle):
    handler = type("Handler", (StreamRequestHandler,), {"handle": handle})
    with ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def raw_site(replies):
    """Sends the bytes in `replies` for each path, and hangs up. Yields its host and port."""

    def handle(self):
        path = self.rfile.readline().split()[1].decode()
        while self.rfile.readline().strip():
            pass
        self.wfile.write(replies.get(path, NOT_FOUND))

    return _serving(handle)


def socks_proxy(ports, asked):
    """A SOCKS5 proxy that takes each name in `ports` to that port on loopback, and no other."""

    def relay(source, target):
        with suppress(OSError):
            while data := source.recv(2**16):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        is_name = self.rfile.read(4)[3] == 3
        raw = self.rfile.read(self.rfile.read(1)[0] if is_name else 4)
        asked.append(host := raw.decode() if is_name else socket.inet_ntoa(raw))
        self.rfile.read(2)
        self.wfile.write(struct.pack("4B6x", 5, 0 if host in ports else 4, 0, 1))
        if host in ports:
            with socket.create_connection(("127.0.0.1", ports[host])) as server:
                threading.Thread(target=relay, args=(server, self.request), daemon=True).start()
                relay(self.request, server)

    return _serving(handle)
