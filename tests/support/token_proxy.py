"""Lets requests with a bearer token through to the tests' Prometheus. Prints its port.

usage: token_proxy.py URL TOKEN
"""

import base64
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import Request, urlopen

URL, TOKEN = sys.argv[1:]
LOGIN = {"Authorization": "Basic " + base64.b64encode(b"staff:open sesame").decode()}


class Proxy(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        form = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.send_error(401)
            return
        with urlopen(Request(URL + self.path, form, LOGIN)) as answer:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(answer.read())


server = ThreadingHTTPServer(("127.0.0.1", 0), Proxy)
print(server.server_port, flush=True)
server.serve_forever()
