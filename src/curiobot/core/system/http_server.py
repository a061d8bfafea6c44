"""An HTTP server for this machine alone, which other sites in the user's browser cannot reach."""

import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from curiobot.core.errors import InputError

MAX_BODY = 1 << 16  # bytes in a request


class Request(NamedTuple):
    method: str
    path: str
    query: Mapping[str, str]
    headers: Message
    body: bytes


class Reply(NamedTuple):
    body: bytes | Iterable[bytes] = b""  # an iterable is streamed
    kind: str = "text/plain; charset=utf-8"
    status: int = HTTPStatus.OK
    headers: Mapping[str, str] = {}


def refusal(status: HTTPStatus, why: str = "") -> Reply:
    return Reply((why or status.phrase).encode(), status=status)


class LoopbackServer(ThreadingHTTPServer):
    """Serves `answer` from threads of its own until `close`. Port 0 takes any free port.

    An InputError from `answer` becomes a 400 reply.
    """

    def __init__(self, answer: Callable[[Request], Reply], port: int = 0) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise InputError(f"cannot serve on port {port}: {error.strerror}") from None
        self.answer = answer
        self.origin = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.1], daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exc_info()[1], ConnectionError | TimeoutError):  # the client left
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: LoopbackServer
    timeout = 30
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        reply = self._reply()
        self.send_response(reply.status)
        whole = {"Content-Length": str(len(reply.body))} if isinstance(reply.body, bytes) else {}
        for name, value in {"Content-Type": reply.kind, **whole, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [reply.body] if isinstance(reply.body, bytes) else reply.body:
            self.wfile.write(chunk)

    def do_POST(self) -> None:
        self.do_GET()

    def _reply(self) -> Reply:
        if not self._from_this_site():
            return refusal(HTTPStatus.FORBIDDEN)
        length = self.headers.get("Content-Length", "0")
        if not (length.isdecimal() and len(length) < 9 and int(length) <= MAX_BODY):
            return refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(length))
        try:
            return self.server.answer(
                Request(self.command, path, dict(parse_qsl(query)), self.headers, body)
            )
        except InputError as error:
            return refusal(HTTPStatus.BAD_REQUEST, str(error))

    def _from_this_site(self) -> bool:
        """Another name for this address is DNS rebinding. Another port may be an SSH tunnel."""
        host = self.headers.get("Host", "")
        return (
            host.partition(":")[0] in ("127.0.0.1", "localhost")
            and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
            and self.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        )

    def log_message(self, format: str, *args: Any) -> None:
        """Silent, since an address can hold a page's key."""
