"""Echoes each call to test.Echo/Call after 20 ms. Argument: port."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import grpc


def call(request, _context):
    os.write(1, b"ran %s\n" % request)
    time.sleep(0.02)
    return request


methods = {"Call": grpc.unary_unary_rpc_method_handler(call)}
server = grpc.server(
    ThreadPoolExecutor(16), [grpc.method_handlers_generic_handler("test.Echo", methods)]
)
server.add_insecure_port(f"127.0.0.1:{sys.argv[1]}")
server.start()
server.wait_for_termination()
