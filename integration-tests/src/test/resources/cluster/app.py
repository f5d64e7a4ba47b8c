"""An HTTP app on port 8080 that dies the instant it gets SIGTERM."""

import os
import signal
import ssl
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class App(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    healthy = True

    def do_GET(self):
        url = urlsplit(self.path)
        seconds = float(parse_qs(url.query).get("seconds", [0])[0])
        if url.path == "/break":
            App.healthy = False
        if url.path == "/slow":
            time.sleep(seconds)
        body = self.client_address[0].encode() if url.path == "/caller" else b"done\n"
        self.send_response(500 if url.path == "/health" and not App.healthy else 200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        if url.path == "/slow-body":
            time.sleep(seconds)
        self.wfile.write(body)

    def log_message(self, *_):
        pass


signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
ThreadingHTTPServer.request_queue_size = 128
server = ThreadingHTTPServer(("", 8080), App)
if folder := os.environ.get("TLS_FOLDER"):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder + "/tls.crt", folder + "/tls.key")
    server.socket = tls.wrap_socket(server.socket, server_side=True)
print("listening", flush=True)
server.serve_forever()
