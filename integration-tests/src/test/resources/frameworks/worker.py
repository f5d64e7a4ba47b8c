"""A queue worker that dies on SIGTERM. Arguments: its control port, seconds per message."""

import itertools
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

stopping = threading.Event()
stopped = threading.Event()


class Control(BaseHTTPRequestHandler):
    def do_POST(self):  # /stop
        stopping.set()
        self.do_GET()

    def do_GET(self):  # /busy
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"0" if stopped.is_set() else b"1")


def consume():
    for message in itertools.count(1):
        if stopping.is_set():
            break
        print("message accepted", message, flush=True)
        time.sleep(float(sys.argv[2]))
        print("message finished", message, flush=True)
    stopped.set()


control = HTTPServer(("127.0.0.1", int(sys.argv[1])), Control)
threading.Thread(target=consume, daemon=True).start()
control.serve_forever()
