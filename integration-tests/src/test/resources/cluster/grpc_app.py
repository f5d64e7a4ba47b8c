"""A gRPC server on port 8080 that dies the instant it gets SIGTERM."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import grpc


def sleep(seconds, _):
    time.sleep(float(seconds))
    return seconds


signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
methods = {"Sleep": grpc.unary_unary_rpc_method_handler(sleep)}
service = grpc.method_handlers_generic_handler("App", methods)
server = grpc.server(ThreadPoolExecutor(32), [service])
server.add_insecure_port("0.0.0.0:8080")
server.start()
server.wait_for_termination()
