"""A server on loopback that answers each POST of JSON as a test says."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class JsonEndpoint:
    """`answer(body)` gives a body, or (status, body) with any headers after it, or None to hang up.
    Bytes are sent as they are."""

    def __init__(self):
        self.requests = []
        self.answer = None
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                endpoint.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
                answer = endpoint.answer(body)
                if answer is None:
                    return
                status, reply, *headers = answer if isinstance(answer, tuple) else (200, answer)
                with suppress(ConnectionError):
                    self.send_response(status)
                    for header in headers:
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
