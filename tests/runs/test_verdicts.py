"""Every sentence of a verdict, and every count in a report, is checked against the run's log."""

import re
from dataclasses import replace

import numpy as np
import pytest

from curiobot.analysis.gaze import findings
from curiobot.analysis.gaze.scenery import Scenery
from curiobot.analysis.statistics import (
    chance_of_count,
    chance_of_gain,
    mean_of,
    median_of,
    of_means,
)
from curiobot.analysis.words import decimals
from curiobot.core.geometry import Pose
from curiobot.gaze.robust import repertoire
from curiobot.jobs import make_plan
from curiobot.runs.log import as_log
from curiobot.runs.plan import Rows
from curiobot.runs.simulation import Simulation
from tests.runs.reporting import lamp, scene_file, unreported

KINDS = "short", "plain", "resumed", "inherited", "frozen", "replayed", "causeless"
MODELS = [(stack, preset) for stack in ("gaze", "explore") for preset in ("paper", "robust")]


def summarise(plan, log):
    return plan.stack.report.summarise(plan, log)


def replayed(plan):
    """Open loop, on the frames of a robot that looks or turns at random."""
    world, pipeline, rows = (simulation := Simulation(plan)).world, simulation.pipeline, []
    run = plan.run.model_dump() | {"robot": "replay", "replay": {"source": "/films/clip.avi"}}
    plan, rng = replace(plan, run=type(plan.run)(**run), scene=None), np.random.default_rng(1)
    for step in range(plan.run.steps):
        signals = pipeline.step(world.sense() | {"stamp": plan.stamp(step) / 1e9, "truth": {}})
        rows.append(Rows(plan).row(step, signals))
        if plan.stack.name == "explore":
            world.act(pipeline.parts["base"].motors.turns[rng.integers(7)])
        else:
            world.act(None if step % 6 else Pose(*rng.uniform(-0.15, 0.15, 2)))
    return plan, as_log(Rows(plan).columns(signals), rows)


def run_of_kind(kind, stack, preset, seed, folder):
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    values = {"preset": preset, "seed": seed, "steps": int(rng.integers(200, 500))}
    elsewhere = {}
    if stack == "gaze":
        trigger = {"rate": 0.3} if kind == "causeless" else {"button": "left"}
        values |= {"scene": scene_file(folder, "here", lamp(**trigger))}
        values |= {"som.warmup_steps": 60} if preset == "paper" else {}
        if rng.random() < 0.5:
            elsewhere = {"scene": scene_file(folder, "there", lamp(button="right"))}
    elif kind == "causeless":
        values |= {"blobs.colours": "green yellow"} if seed % 2 else {"blobs.colours": "yellow"}
    if kind == "short":
        values["steps"] = 1 if seed == 0 else int(rng.integers(2, 70))
    if kind == "replayed":
        return replayed(make_plan(stack, values))
    if kind == "resumed":
        unreported(stack, values | {"steps": values["steps"] // 2}, folder / "start")
        more = {"steps": values["steps"], "learning": bool(seed % 2)}
        return unreported(stack, more, folder / "run", folder / "start")
    if kind in ("inherited", "frozen"):
        unreported(stack, values | elsewhere, folder / "teacher")
        values |= {"weights": str(folder / "teacher"), "learning": kind == "inherited"}
    return unreported(stack, values, folder / "run")


class Checker:
    """Each method's docstring is a sentence that a verdict may hold, with # for a number."""

    def __init__(self, plan, log):
        self.plan, self.log, self.steps = plan, log, len(log["step"])

    def check(self, sentence):
        for name, method in vars(Checker).items():
            pattern = (getattr(method, "__doc__", "") or "").replace("#", r"(\d+)")
            if name.startswith("says") and (match := re.fullmatch(pattern, sentence)):
                words = [int(w) if w and w.isdigit() else w for w in match.groups()]
                assert method(self, *words), sentence
                return
        pytest.fail(f"nothing checks: {sentence}")

    @property
    def saccades(self):
        return np.isfinite(self.log["target_pan"])

    def records(self, inherited):
        """Hits and trials of each skill, counted row by row."""
        log, counts, first = self.log, {}, {}
        for step in np.flatnonzero(log["hypothesis"]):
            number, outcome = log["hypothesis"][step], log["outcome"][step]
            hits, trials = counts.get(number, (0, 0))
            counts[number] = hits + (outcome == 1), trials + (outcome in (1, 2))
            if log["standing"][step] == 1:
                first.setdefault(number, log["skill_count"][step] == log["skill_count"][step - 1])
        return [counts[number] for number in first if first[number] == inherited]

    def says_replay(self, name):
        """This is a replay of “(.*)”: nothing moved, whatever the model decided"""
        return self.plan.run.replay.source.endswith(f"/{name}")

    def says_frozen(self):
        """Learning was switched off for the whole run"""
        return not self.log["learning"].any()

    def says_weights(self):
        """It started from the weights of an earlier run"""
        return self.plan.run.weights

    def says_asked(self, steps, saccades):
        """In # steps? it asked for # saccades?"""
        return (steps, saccades) == (self.steps, self.saccades.sum())

    def says_no_saccade(self, steps):
        """The camera made no saccade in # steps?"""
        return steps == self.steps and not self.saccades.any()

    def says_still(self, saccades):
        """The head did not move, though it was asked for # saccades?"""
        return saccades == self.saccades.sum() and not self.log["pan"].any()

    def says_warm_up(self, steps, warm_up):
        """Nothing was learned yet: the run ended after # steps?, .* warm-up of # steps"""
        return steps == self.steps and warm_up == 60 and not self.log["td_error"].any()

    def says_idle(self):
        """Nothing was learned, since no saccade followed the start of learning"""
        return not self.saccades[self.log["category"] >= 0].any()

    def says_rewarded(self, rewards, lights, steps):
        """It was rewarded # times?(?:, and looking at “left” .* “lamp” # times? in # steps)?"""
        caused = steps is None or (lights, steps) == (self.log["onset_lamp"].sum(), self.steps)
        return caused and rewards == np.count_nonzero(self.log["reward"])

    def says_compared(self, claim, after, last, before, first):
        """(.*) that looking at “left” .* # times? in the last # .* # times? in the # steps .*"""
        lit, learned = self.log["onset_lamp"], claim == "The camera learned"
        draws = np.random.default_rng(0).binomial(after + before, last / (last + first), 100_000)
        assert not learned or np.mean(draws >= after) < 0.002
        assert self.log["category"][first - 1] < 0 <= self.log["category"][first]
        return (after, before) == (lit[-last:].sum(), lit[:first].sum())

    def says_no_button(self):
        """Nothing in this scene answers to the gaze, so there was no skill to learn"""
        return not self.log["causal_lights"].any()

    def says_favourite(self, start, percent, name):
        """From step #, the largest share of saccades, #%, went to “(.*)”"""
        steps = start + np.flatnonzero(self.saccades[start:])
        targets = map(Pose, self.log["target_pan"][steps], self.log["target_tilt"][steps])
        on = [np.degrees(at.angle_to(self.plan.scene.named(name).pose)) <= 3.1 for at in targets]
        return abs(100 * np.mean(on) - percent) <= 0.5

    def says_learned(self, hits, trials):
        r"""The camera has learned that looking at “left” brightens “lamp” \(# of # trials.*\)"""
        return (hits, trials) in self.records(False) and hits <= self.log["onset_lamp"].sum()

    def says_inherited(self, count, hits, trials):
        r"""It inherited # skills? .* expected that [^;]* \(# of # trials? in this run.*\)"""
        return count == self.log["skill_count"][0] and (hits, trials) in self.records(True)

    def says_untried(self, count):
        """It inherited # skills? from an earlier run, and completed no trial of (?:it|any)"""
        return count == self.log["skill_count"][0] and not any(t for _, t in self.records(True))

    def says_dropped(self, count):
        """It dropped # inherited skills? that failed here"""
        return count == np.sum(np.diff(self.log["skill_count"]) < 0)

    def says_nothing(self):
        """The camera knows of nothing that its looking causes"""
        return self.log["skill_count"][-1] == 0

    def says_nothing_new(self):
        """The (?:camera|model) ended with no new skill"""
        return not self.records(False)

    def says_tested(self, steps, causes):
        """In # steps? it tested # suspected causes?"""
        tried = set(self.log["hypothesis"][np.isin(self.log["outcome"], (1, 2, 3))])
        return (steps, causes) == (self.steps, len(tried) - len(self.records(True)))

    def says_blind(self):
        """The colour filters never saw anything: .*"""
        return not any(self.log[colour].any() for colour in self.plan.settings.blobs.names)

    def says_too_soon(self, steps):
        """The run ended after # steps?, too soon to say how well it predicts"""
        return steps == self.steps <= 50

    def says_categories(self, who, first, last, count, percent):
        """The (.*) (?:went from # to|began .*) # cat.* last # predictions, (?:made #% )?.*"""
        log, names = self.log, [*self.plan.settings.blobs.names, "area", "position"]
        variance = sum(log[name][-count:].var() for name in names)
        if percent:
            actual = 100 - 100 * log["prediction_error"][-count:].mean() / variance
            assert abs(percent - actual) <= 0.5
        assert (who == "model") == (self.plan.run.robot == "replay")
        return [first or last, last] == log["categories"][[0, -1]].tolist()

    def says_attended(self, colour, percent):
        """It attended most to (.*), at #% of steps(?:, which chance could explain)?"""
        shares = np.bincount(self.log["focus"].astype(int)) / self.steps
        most = self.plan.settings.blobs.names[shares.argmax()]
        return colour == most and abs(100 * shares.max() - percent) <= 0.5


def check_sections(plan, log, sections):
    by_title = {section.title: section for section in sections}
    if sure := by_title.get("How sure it is"):
        said = re.search(
            r"Of (\d+) .* came in (\d+), failed in (\d+) .* in (\d+); (\d+)", sure.text
        )
        counts = np.bincount(log["outcome"].astype(int), minlength=5)[1:]
        assert list(map(int, said.groups())) == [counts.sum(), *counts]
    looked = by_title.get("Where it looked") or by_title.get("Where it asked to look")
    for axes in looked.figure.axes if looked and looked.figure else ():
        first, last, count = map(int, re.findall(r"\d+", axes.get_title()))
        assert count == np.isfinite(log["target_pan"][first : last + 1]).sum()
    if lights := by_title.get("The scene's lights"):
        assert all(n == log[f"onset_{name}"].sum() for name, _, n in lights.table.rows)
    if (categories := by_title.get("What each category stands for")) and categories.table:
        for number, visits, _, _, error, judgement in categories.table.rows:
            errors = log["prediction_error"][log["category"] == number]
            assert visits == len(errors) and abs(errors[-100:].mean() - float(error)) <= 0.00501
            assert ("too few" in judgement) == (visits < 30)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("stack, preset", MODELS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_report_says_only_what_the_log_shows(kind, stack, preset, seed, tmp_path):
    plan, log = run_of_kind(kind, stack, preset, seed, tmp_path)
    verdict = summarise(plan, log)["verdict"]
    for sentence in verdict.removesuffix(".").split(". "):
        Checker(plan, log).check(sentence)
    sections = plan.stack.report.sections(plan, log, None)
    check_sections(plan, log, sections)

    words = " ".join([verdict, *(f"{s.title} {s.text} {s.table}" for s in sections)])
    assert not re.search(r"\b1 (step|trial|time|saccade|skill)s|\b1 categories|-0\.0+\b", words)
    if kind in ("short", "frozen", "replayed", "causeless"):
        assert not re.search("(has|camera) learned", words)
    if kind in ("inherited", "frozen"):
        assert "earlier run" in verdict or not log["skill_count"][0]
    assert ("switched off" in verdict) == (kind == "frozen")
    assert verdict.startswith("This is a replay of “clip.avi”") == (kind == "replayed")
    if kind == "replayed":
        assert not re.search("Where it looked|looks away| and turns|The (camera|robot)", words)


def simulated(stack, values):
    plan = make_plan(stack, values)
    return plan, Simulation(plan).run()


def test_an_inherited_skill_has_this_runs_evidence(tmp_path):
    there, here = (scene_file(tmp_path, side, lamp(button=side)) for side in ("right", "left"))
    unreported("gaze", {"scene": there, "steps": 400}, tmp_path / "teacher")
    values = {"scene": here, "steps": 45, "weights": str(tmp_path / "teacher")}
    summary = summarise(*unreported("gaze", values, tmp_path / "run"))
    (skill,) = (skill for skill in summary["skills"] if skill["inherited"])
    assert skill["hits"] > 10 and skill["confirmed_at"] is None
    assert skill["hits_in_run"] == 0 < skill["trials_in_run"]
    assert re.search(r"inherited 1 skill .*“right” .*\(0 of \d trials? in this", summary["verdict"])
    assert "learned that looking at “right”" not in summary["verdict"]


def test_the_paper_preset_claims_learning_only_beyond_chance(tmp_path):
    def verdict(**values):
        return summarise(*simulated("gaze", {"preset": "paper"} | values))["verdict"]

    lucky = {"seed": 1, "steps": 100, "som.warmup_steps": 50}
    assert "no clear evidence" in verdict(**lucky)
    assert "no clear evidence" in verdict(**lucky, **{"actor_critic.actor_rate": 0})
    assert verdict(steps=3500, **{"som.warmup_steps": 1500}).startswith("The camera learned")
    assert "made no saccade in 120 steps" in verdict(**lucky | {"scene": "buttons", "steps": 120})


def test_a_skill_from_too_little_evidence_is_not_called_learned(tmp_path):
    scene = scene_file(tmp_path, "scene", lamp(button="left", rate=0.3))  # also lit by chance
    plan = make_plan("gaze", {"scene": scene, "steps": 600, "skills.evidence": 1})
    log = Simulation(plan).run(until=lambda signals: signals["intent"].skill_count == 1)
    verdict = summarise(plan, log)["verdict"]
    assert "perhaps by coincidence" in verdict and "learned" not in verdict


def test_what_only_the_model_knows_of_a_skill_is_told_and_drawn(tmp_path):
    lights = [
        {"name": "first", "position": [-9, -5], "button": "left", "hold": 5},
        *lamp(button="right", needs="first", hold=1),
    ]
    values = {"scene": scene_file(tmp_path, "chain", lights), "steps": 1200}
    plan, log = unreported("gaze", values, tmp_path / "run")
    checkpoint, report = tmp_path / "run" / "checkpoint.npz", plan.stack.report
    summary = report.summarise(plan, log, checkpoint)
    assert "looking at “right” brightens “lamp” while “first” is lit" in summary["verdict"]
    first, second = sorted(summary["skills"], key=lambda skill: len(skill["needs"]))
    assert np.allclose(second["needs"], [first["effect"]], atol=0.02)
    (axes,) = report.sections(plan, log, checkpoint)[0].figure.axes
    (need,) = (text for text in axes.texts if text.get_gid() == "need")
    assert np.allclose([need.xyann, need.xy], [(-9, -5), (8, 4)], atol=3.1)
    assert not any("needs" in skill for skill in summarise(plan, log)["skills"])

    story = next(story for story in findings.stories(log) if story.skill.effect == first["effect"])
    switch = story.skill._replace(effect=story.skill.cause, toggles=True, dwell=0.8, delay=0)
    said = findings.sentence(Scenery(plan, log), story._replace(skill=switch))
    assert said == "looking at “left” for 0.8 s switches the whole room's light on and off"


def many_buttons(folder, count):
    places = [(-35 + 14 * (i % 6), -27 + 16 * (i // 6)) for i in range(24)]
    places = sorted(places, key=lambda place: np.hypot(*place))[:count]
    buttons = [{"name": f"b{i}", "position": list(at)} for i, at in enumerate(places)]
    lamps = [
        {"name": f"l{i}", "position": [x + 6, y + 7], "button": f"b{i}"}
        for i, (x, y) in enumerate(places)
    ]
    return scene_file(folder, "many", lamps, buttons)


def test_24_working_buttons_give_24_skills(tmp_path):
    plan = make_plan("gaze", {"scene": many_buttons(tmp_path, 24), "steps": 12_000})
    log = Simulation(plan).run(until=lambda signals: signals["intent"].skill_count == 24)
    summary = summarise(plan, log)
    assert len(summary["skills"]) == 24 and "; and 21 more." in summary["verdict"]


def test_running_out_of_room_is_called_that(tmp_path, monkeypatch):
    monkeypatch.setattr(repertoire, "MAX_SKILLS", 2)
    plan, log = simulated("gaze", {"scene": many_buttons(tmp_path, 4), "steps": 900})
    lost, summary = (
        len(set(log["hypothesis"][log["standing"] == 1])) - 2,
        summarise(plan, log),
    )
    assert f"It ran out of room at 2 skills, and gave up {lost} skill" in summary["verdict"]
    assert "stopped working" not in summary["verdict"] and len(summary["skills"]) == 2


@pytest.mark.parametrize("preset", ["robust", "paper"])
def test_a_stimulus_run_has_its_scenes_names(preset, tmp_path):
    """The monitor stands elsewhere than the scene's file says, so the log must place its things."""
    moved = [{"name": "left", "position": [9, 5]}, {"name": "right", "position": [-9, -5]}]
    seen = scene_file(tmp_path, "seen", lamp(button="left"), moved)
    shared = {"preset": preset, "steps": 400, "som.warmup_steps": 100}
    _, log = simulated("gaze", shared | {"scene": seen})
    filed = scene_file(tmp_path, "filed", lamp(button="left"))
    plan = make_plan("gaze", shared | {"robot": "external", "stimulus.scene": filed})
    assert re.search("looking at “left” [a-z ]* “lamp”", summarise(plan, log)["verdict"])
    lights = plan.stack.report.sections(plan, log, None)[-1]
    assert "showed “left”, “right”, “lamp”" in lights.text
    assert lights.table.rows == [["lamp", "left", log["onset_lamp"].sum()]]


def test_the_tests_behind_claims_hold_their_level():
    rng = np.random.default_rng(0)
    slow = [np.convolve(rng.normal(size=520), np.ones(10), "valid") for _ in range(400)]
    assert 0.02 < np.mean([chance_of_gain(series) < 0.05 for series in slow]) < 0.1
    assert chance_of_gain(slow[0] + 5) < 0.001
    assert chance_of_count(3, 4, 0.5) == pytest.approx(5 / 16) and chance_of_count(0, 0, 0.5) == 1


def test_an_interval_of_few_seeds_is_as_wide_as_it_must_be():
    assert f"{mean_of([52]):.4g}" == "52" and f"{median_of([1, 2]):.1f}" == "1.5"
    intervals = map(mean_of, np.random.default_rng(0).normal(size=(1000, 2)))
    assert np.mean([low < 0 < high for _, low, high in intervals]) == pytest.approx(0.95, abs=0.02)
    assert f"{mean_of([-1e-5]):.3f}" == decimals(-1e-5, 3) == "0.000"


def test_a_median_has_the_sign_tests_interval():
    assert median_of([6, 2, 3, np.nan, 4, 5, np.inf]) == (4.5, 2, np.inf)
    assert median_of(range(1, 31)) == (15.5, 10, 21)  # P(9 or fewer heads in 30) is 2.1%


def test_a_function_of_means_has_the_interval_of_a_mean():
    one, other = np.random.default_rng(0).normal(10, size=(2, 30))
    assert of_means(np.subtract, one, other) == pytest.approx(mean_of(one - other))
    ratio = one.mean() / other.mean()
    linear = mean_of(ratio + (one - ratio * other) / other.mean())  # the delta method
    assert of_means(np.divide, one, other) == pytest.approx(linear, rel=1e-3)
    assert f"{of_means(np.divide, one[:1], one[:1]):.0f}" == "1"
    assert f"{of_means(lambda x: x if x < 3 else np.inf, np.array([0, 4])):.0f}" == "2"
