"""The live page, in headless Chromium."""

import json

import numpy as np
import pytest
import requests

from curiobot.core.checkpoint import read_checkpoint
from curiobot.core.loopback import LoopbackServer, Reply
from curiobot.runs.direct import run_direct
from curiobot.runs.request import make_job
from tests.browser import browser
from tests.harness import log, summary, wait_until
from tests.viewer.watching import click, press, seen, text, until, watched

PAUSED = "--set", "viewer.paused=true"


@pytest.fixture(scope="module")
def tab():
    with browser() as tab:
        tab.resize(1280, 720)
        yield tab


def visit(tab, url):
    tab.go("about:blank")
    tab.errors.clear()
    tab.go(url)
    until(tab, "run.status.paused")


def state(url, **query):
    with requests.Session() as session:
        session.trust_env = False
        return session.get(url + "state", params=query, timeout=60).json()


def holds(pixels, colour):
    return (np.abs(pixels - colour).max(axis=-1) < 40).sum()


def test_the_gaze_page_shows_a_learned_skill_and_its_controls_work(tab, tmp_path):
    run_direct(make_job("gaze", {"preset": "paper", "steps": 1500}, out=tmp_path / "first"))
    words = "run", "gaze", "--resume", tmp_path / "first", "--steps", 10**6, *PAUSED
    with watched(*words, out=tmp_path / "run") as (run, url):
        visit(tab, url)
        assert (text(tab, "#count"), text(tab, "#state")) == ("1,500", "Paused")
        click(tab, "#step")
        until(tab, "run.status.step == 1501")
        press(tab, "ArrowRight")
        until(tab, "run.status.step == 1502 && run.status.saved == 1502")
        assert read_checkpoint(tmp_path / "run" / "checkpoint.npz").state["steps"] == 1502

        screenshot = tab.screenshot()
        camera = seen(tab, "#camera", screenshot)
        for sphere in (255, 0, 0), (0, 255, 0), (255, 0, 255), (255, 255, 0):
            assert holds(camera, sphere) > 200
        middle = np.array(camera.shape[:2]) // 2
        assert holds(camera[middle[0], middle[1] - 15 : middle[1] + 15], 255) >= 2  # the fovea
        for name in ("saliency", "inhibition"):
            assert holds(seen(tab, f"#{name}", screenshot), (252, 240, 180)) > 0, name
        for name in ("field_i", "field_ii", "vote", "fovea"):
            assert np.ptp(seen(tab, f"#{name}", screenshot)) > 20, name
        assert holds(seen(tab, "#reward", screenshot), (240, 192, 64)) > 300
        skill = tab.evaluate("run.past.payoffs[0]")  # the blue sphere lights what is straight ahead
        np.testing.assert_allclose(np.degrees(skill["cause"] + skill["effect"]), [0, 6, 0, 0], 0, 2)
        assert f"worked {skill['hits']} of {skill['trials']} times" in text(tab, "#skills")

        click(tab, "#learning")
        until(tab, "run.status.learning === false")
        click(tab, "#speeds [value='50']")
        until(tab, "run.status.speed == 50")
        press(tab, " ")
        until(tab, "run.status.step > 1510 && run.status.saved == 1502")
        click(tab, "#save")
        until(tab, "run.status.saved > 1510")
        loaded = tab.evaluate("performance.getEntriesByType('resource').map((e) => e.name)")
        assert loaded and all(name.startswith(url) for name in loaded)
        assert not tab.errors

        run.ctrl_c()
        wait_until(lambda: text(tab, "#state") == "The run has ended")
        run.finish(1)
    learning = log(tmp_path / "run")["learning"]
    assert learning[:1502].all() and not learning[1502:].any()


def test_the_explore_page_and_that_watching_changes_nothing(tab, tmp_path):
    words = "run", "explore", "--steps", 500, "--processes", *PAUSED, "--set", "viewer.speed=50"
    with watched(*words, out=tmp_path / "run") as (run, url):
        visit(tab, url)
        click(tab, "#pause")
        until(tab, "run.status.step > 100")
        click(tab, "#pause")
        until(tab, "run.status.paused && run.status.saved == run.status.step")
        so_far, screenshot = log(tmp_path / "run"), tab.screenshot()
        count = so_far["categories"][-1]
        until(tab, f"run.signals.gas.places.length == {count}")
        assert text(tab, "#categories-now") == f"now {count:.0f}"
        assert text(tab, "#story").startswith("It attends to ")
        number = so_far["category"][-1]
        promised = tab.evaluate(f"run.past.categories[{number}]?.[0]")
        assert promised == pytest.approx(so_far["progress"][-2], abs=1e-4)
        for name in ("gas", "ranking", "categories"):
            assert holds(seen(tab, f"#{name}", screenshot), (61, 220, 151)) > 100, name
        assert holds(seen(tab, "#error", screenshot), (86, 180, 233)) > 100
        assert not tab.errors

        tab.resize(400, 800)
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
        tab.resize(1280, 720)
        click(tab, "#speeds [value='0']")
        click(tab, "#pause")
        run.finish()
    run_direct(make_job("explore", {"steps": 500}, out=tmp_path / "direct"))
    assert (tmp_path / "run/steps.csv").read_text() == (tmp_path / "direct/steps.csv").read_text()


ATTEMPTS = """(async (url) => {
  const tried = {}, attempt = async (name, action) => {
    try { tried[name] = await action(); } catch { tried[name] = "refused"; }
  };
  const make = (tag, fields) =>
    document.body.appendChild(Object.assign(document.createElement(tag), fields));
  const load = (tag, fields) => new Promise((loaded, onerror) =>
    make(tag, {onload: (event) => loaded(event.target), onerror, ...fields}));
  const post = {method: "POST", mode: "no-cors", body: "false"};
  await attempt("read", async () => (await fetch(url + "state")).text());
  await attempt("script", () => load("script", {src: url + "state"}).then(() => "ran"));
  await attempt("frame", async () =>
    (await load("iframe", {src: url, name: "f"})).contentDocument.title);
  await attempt("post", () => fetch(url + "pause", post));
  await attempt("step", () => fetch(url + "step", post));
  const sent = new Promise((done) => document.querySelector("iframe").onload = done);
  make("form", {method: "POST", action: url + "step", target: "f"}).submit();
  await sent;
  return [tried.read, tried.script, tried.frame];
})(%s)"""


def test_another_site_cannot_read_or_control_it_even_with_its_address(tab, tmp_path):
    other = LoopbackServer(lambda request: Reply(b"<title>other</title><p>", "text/html"))
    with watched("run", "explore", *PAUSED, out=tmp_path / "run") as (run, url):
        wait_until(lambda: state(url)["status"].get("saved") == 0)
        for origin in other.origin, other.origin.replace("127.0.0.1", "localhost"):
            tab.go(origin)
            wait_until(lambda o=origin: tab.evaluate("document.body && location.origin") == o)
            assert tab.evaluate(ATTEMPTS % json.dumps(url)) == ["refused"] * 3
        other.close()

        visit(tab, url)  # commands are obeyed in order, so this one comes after any of those
        click(tab, "#learning")
        until(tab, "run.status.learning === false")
        assert tab.evaluate("run.status.paused")
        for body in ("-1", "nan", "1e9", ""):
            code = f"fetch('speed', {{method: 'POST', body: '{body}'}}).then((r) => r.status)"
            assert tab.evaluate(code) == 400
        run.ctrl_c()
        run.finish(1)
    assert summary(tmp_path / "run")["steps"] == 0
