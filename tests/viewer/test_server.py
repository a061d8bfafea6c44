import threading

import pytest
import requests

from curiobot.core.errors import InputError
from curiobot.core.system.http_server import MAX_BODY, Reply
from curiobot.viewer.server import Latest, PageServer, whole_number

PAGE = "<!doctype html><style>p{}</style><script>let a</script>"


@pytest.fixture(scope="module")
def site():
    posted = []
    routes = {
        "GET double": lambda request: Reply(b"%d" % (2 * whole_number(request, "n"))),
        "POST note": lambda request: posted.append(request.body) or Reply(),
    }
    server = PageServer(PAGE, routes)
    with requests.Session() as session:
        session.trust_env = False
        yield server, session, posted
    server.close()


def test_it_serves_the_page_and_its_routes(site):
    server, session, posted = site
    page = session.get(server.url)
    assert page.text == PAGE
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert session.get(server.url + "double?n=21").text == "42"
    own = {"Origin": server.url.rsplit("/", 2)[0], "Sec-Fetch-Site": "same-origin"}
    assert session.post(server.url + "note", b"hello", headers=own).ok
    assert posted.pop() == b"hello"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example.org"},
    ],
)
def test_another_site_can_neither_read_nor_control_it(site, headers):
    server, session, posted = site
    assert session.get(server.url, headers=headers).status_code == 403
    assert session.post(server.url + "note", headers=headers).status_code == 403
    assert not posted


def test_bad_requests_are_refused(site):
    server, session, posted = site
    origin = server.url.rsplit("/", 2)[0]
    for url in (origin, f"{origin}/guess/", f"{origin}/é/double", server.url + "note"):
        assert session.get(url).status_code == 404
    assert session.get(server.url + "double?n=-1").status_code == 400
    too_long = {"Content-Length": str(MAX_BODY + 1)}
    request = session.prepare_request(requests.Request("POST", server.url + "note"))
    request.headers.update(too_long)
    assert session.send(request).status_code == 413
    assert not posted


def test_a_port_in_use_is_named(site):
    port = int(site[0].url.split("/")[2].split(":")[1])
    with pytest.raises(InputError, match=f"port {port}"):
        PageServer(PAGE, {}, port)


def test_a_slow_reader_skips_to_the_newest_value():
    latest = Latest("a")
    assert latest.after(1, timeout=0) == (1, "a")
    latest.put("b"), latest.put("c")
    assert latest.after(1) == (3, "c")
    threading.Timer(0.01, latest.put, ["d"]).start()
    assert latest.after(3, timeout=60) == (4, "d")
