"""HTTP to one device, with every failure as a Fault that quotes no login."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import requests
import urllib3

from curiobot.devices.addresses import Login
from curiobot.devices.driver import Fault, LastingFault

MAX_BYTES = 1 << 24  # of a reply or a frame


class Busy(Fault):
    """The device answered with an HTTP error."""


class Web:
    """`variable` is the environment variable that the login comes from.

    The login is Basic, until the device asks for Digest.
    """

    def __init__(self, origin: str, login: Login | None, variable: str, timeout: float) -> None:
        self.origin, self.variable, self.timeout = origin, variable, timeout
        self._session = requests.Session()
        self._session.trust_env = False  # a proxy would be sent the login
        self._session.auth = login  # type: ignore[assignment]

    def open(self, path: str, query: Mapping[str, Any] | None = None) -> requests.Response:
        response = self._request(path, query)
        if _asks_for_digest(response) and isinstance(login := self._session.auth, tuple):
            response.close()
            user, password = (os.fsdecode(word) for word in login)
            self._session.auth = requests.auth.HTTPDigestAuth(user, password)
            response = self._request(path, query)
        if (status := response.status_code) == HTTPStatus.OK:
            return response
        response.close()
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            what = "refused the login in" if self._session.auth else "wants a login: set"
            raise LastingFault(f"{self.origin} {what} {self.variable}")
        raise Busy(f"{self.origin} answered with HTTP status {status}")

    def read(self, response: requests.Response) -> bytes:
        """Whatever has arrived, after waiting for some of it. Empty at the end."""
        with self._faults():
            return response.raw.read1(1 << 22, decode_content=True)

    def get(self, path: str, query: Mapping[str, Any] | None = None) -> bytes:
        body = b""
        with self.open(path, query) as response:
            deadline = time.monotonic() + self.timeout
            while chunk := self.read(response):
                body += chunk
                if len(body) > MAX_BYTES or time.monotonic() > deadline:
                    raise Fault(f"{self.origin} sent a reply that does not end")
        return body

    def close(self) -> None:
        self._session.close()

    def _request(self, path: str, query: Mapping[str, Any] | None) -> requests.Response:
        with self._faults():
            return self._session.get(
                self.origin + path,
                params=query,
                timeout=self.timeout,
                stream=True,
                allow_redirects=False,
            )

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (requests.Timeout, urllib3.exceptions.TimeoutError):
            raise Fault(f"{self.origin} timed out after {self.timeout:g} s") from None
        except requests.exceptions.SSLError:
            raise LastingFault(f"{self.origin} has no trusted certificate") from None
        except (OSError, ValueError, urllib3.exceptions.HTTPError):
            raise Fault(
                f"cannot reach {self.origin}: check its power, its network and the address"
            ) from None


def _asks_for_digest(response: requests.Response) -> bool:
    challenge = response.headers.get("WWW-Authenticate", "")
    whole = "digest " in challenge.lower() and "realm=" in challenge and "nonce=" in challenge
    return response.status_code == HTTPStatus.UNAUTHORIZED and whole
