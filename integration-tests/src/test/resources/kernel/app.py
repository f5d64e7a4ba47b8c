"""An app on port 8080 that tells each client its address and port, and dies at once on SIGTERM."""

import socket
import socketserver
import time

BLOCK = b"x" * 65536
DOWNLOAD_BLOCKS = 1024


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        try:
            while line := self.rfile.readline():
                while self.rfile.readline().strip():
                    pass
                self.answer(line.split()[1].decode())
        except ConnectionError:
            pass

    def answer(self, path):
        if path == "/download":
            # The machine's own memory must last for hundreds of these.
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, len(BLOCK))
            self.wfile.write(head(len(BLOCK) * DOWNLOAD_BLOCKS))
            for _ in range(DOWNLOAD_BLOCKS):
                self.wfile.write(BLOCK)
            return
        host, port = self.client_address[:2]
        body = f"{host.removeprefix('::ffff:')} {port}".encode()
        if path.startswith("/sleep/"):
            time.sleep(float(path.removeprefix("/sleep/")))
        self.wfile.write(head(len(body)) + body)


def head(length):
    return b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % length


class Server(socketserver.ThreadingTCPServer):
    address_family = socket.AF_INET6
    request_queue_size = 1024
    daemon_threads = True


Server(("::", 8080), Handler).serve_forever()
