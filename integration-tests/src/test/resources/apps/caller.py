"""Answers each GET with the caller's address. Arguments: host, port."""

import socket
import sys
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

host, port = sys.argv[1], int(sys.argv[2])


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.client_address[0].encode())


ThreadingTCPServer.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
server = ThreadingTCPServer((host, port), Handler)
print("listening", flush=True)
server.serve_forever()
