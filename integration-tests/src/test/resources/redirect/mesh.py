"""Usage: mesh.py MESH SOURCE POD_ADDRESS DENIED_PORT

Stands in for a mesh's proxy. It relays what comes in on port 15006 to where it was going,
from SOURCE or in the client's name, and denies one port. For whatever goes out by port 15001
it chooses its own pod.
"""

import socket
import struct
import sys
import threading
from socketserver import BaseRequestHandler, ThreadingTCPServer

SO_ORIGINAL_DST = 80
AMBIENT_MARK = 0x539
TLS = b"\x16\x03 between two proxies\n"

mesh, source, pod, denied = sys.argv[1:]


def dial(address, port, source=None):
    upstream = socket.socket()
    if mesh == "AMBIENT":
        upstream.setsockopt(socket.SOL_SOCKET, socket.SO_MARK, AMBIENT_MARK)
        upstream.setsockopt(socket.SOL_IP, socket.IP_TRANSPARENT, 1)
    if source:
        upstream.bind((source, 0))
    upstream.connect((address, port))
    return upstream


def copy(reader, writer):
    try:
        while data := reader.recv(4096):
            writer.sendall(data)
        writer.shutdown(socket.SHUT_WR)
    except OSError:
        pass


class Relay(BaseRequestHandler):
    def handle(self):
        original = self.request.getsockopt(socket.SOL_IP, SO_ORIGINAL_DST, 16)
        (port,) = struct.unpack("!2xH12x", original)
        first = self.request.recv(4096)
        if port == int(denied):
            self.request.sendall(b"HTTP/1.0 403 Forbidden\r\n\r\ndenied")
            return
        try:
            if mesh == "ISTIO" and self.server.server_address[1] == 15001:
                upstream, first = dial(pod, port), TLS + first
            else:
                shown = self.client_address[0] if source == "client" else source
                upstream, first = dial(pod, port, shown), first.removeprefix(TLS)
        except ConnectionRefusedError:
            self.request.sendall(b"HTTP/1.0 503 Unavailable\r\n\r\nrefused")
            return
        with upstream:
            upstream.sendall(first)
            threading.Thread(target=copy, args=(self.request, upstream)).start()
            copy(upstream, self.request)


for listening in (15001, 15006):
    server = ThreadingTCPServer(("", listening), Relay)
    threading.Thread(target=server.serve_forever).start()
print("listening", flush=True)
threading.Event().wait()
