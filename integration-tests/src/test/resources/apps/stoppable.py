"""An app that says how it is stopped. Arguments: port, and the seconds that its shutdown takes."""

import os
import signal
import socket
import sys
import time

port, shutdown_seconds = int(sys.argv[1]), float(sys.argv[2])


def shut_down(number, _frame):
    print("got", signal.Signals(number).name, flush=True)
    time.sleep(shutdown_seconds)
    print("shutdown finished", flush=True)
    os._exit(0)


for name in (signal.SIGTERM, signal.SIGQUIT, signal.SIGUSR1):
    signal.signal(name, shut_down)

listener = socket.create_server(("127.0.0.1", port), backlog=8)
is_worker = "--with-worker" in sys.argv and os.fork() == 0
if is_worker:
    signal.signal(
        signal.SIGTERM, lambda *_: print("the worker was signalled", flush=True)
    )
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(0.05)
    os._exit(0)

print("started", flush=True)
if "--hung" in sys.argv:
    time.sleep(600)
while True:
    listener.accept()[0].close()
