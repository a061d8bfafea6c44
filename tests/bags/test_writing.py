"""Our bags, as other readers see them."""

import json
import threading
import tracemalloc
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import std_msgs
import yaml
from mcap.reader import NonSeekingReader, make_reader
from mcap_ros2.decoder import DecoderFactory
from rosbags.highlevel import AnyReader

from curiobot.bags import writer
from curiobot.bags.bag import Bag
from curiobot.bags.cdr import IMAGE, Message, Topic
from curiobot.bags.writer import BagWriter
from curiobot.jobs import make_plan
from curiobot.runs.simulation import Simulation
from tests.bags.conftest import STEPS
from tests.harness import log, wait_until

FRAMES = Topic("/frames", IMAGE)


def facts(bag):
    return yaml.safe_load((bag / "metadata.yaml").read_text())["rosbag2_bagfile_information"]


@pytest.mark.parametrize("name", ["gaze-paper", "explore-paper"])
def test_independent_readers_decode_every_message_and_agree_with_the_metadata(name, recorded):
    bag = recorded(name) / "bag"
    with (bag / "bag_0.mcap").open("rb") as file:
        streamed = list(NonSeekingReader(file, validate_crcs=True).iter_messages())
    with (bag / "bag_0.mcap").open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        assert reader.get_header().profile == "ros2"
        counts = Counter(found.channel.topic for found in reader.iter_decoded_messages())
    with AnyReader([bag]) as other:
        decoded = [other.deserialize(data, found.msgtype) for found, _, data in other.messages()]
    told = facts(bag)
    topics = told["topics_with_message_count"]
    assert counts == {topic["topic_metadata"]["name"]: topic["message_count"] for topic in topics}
    assert len(streamed) == len(decoded) == counts.total() == told["message_count"]
    assert told["duration"]["nanoseconds"] == round(log(recorded(name))["time"][-1] * 1e9)

    assert (counts.pop("/recorded/settings"), counts.pop("/recorded/checkpoint")) == (1, 3)
    assert set(counts.values()) == {STEPS}
    inner = {"gaze-paper": "colliculus/field_ii", "explore-paper": "explore/gas"}[name]
    assert f"/recorded/{inner}" in counts
    outer = {topic for topic in counts if not topic.startswith("/recorded/")}
    assert "/camera/image_raw" in outer <= {"/camera/image_raw", "/joint_states"}  # no motor's


def test_frames_and_decisions_are_kept_without_loss(recorded):
    folder = recorded("gaze-robust")
    simulation = Simulation(make_plan("gaze", {"preset": "robust", "scene": "room"}))
    with (folder / "bag/bag_0.mcap").open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        frames, targets = (
            [found.decoded_message for found in reader.iter_decoded_messages([topic])]
            for topic in ("/camera/image_raw", "/recorded/gaze/target")
        )
    for frame, target in zip(frames, targets, strict=True):
        signals = simulation.step()
        assert frame.data == signals["frame"].tobytes()
        assert tuple(target.position) == (signals["target"] or ())


def shape(value):
    """The keys and types of YAML, with a list standing for its last item."""
    if isinstance(value, dict):
        apart = ("offered_qos_profiles", "custom_data")  # which may be empty
        return {key: key in apart or shape(item) for key, item in value.items()}
    return [shape(value[-1])] if isinstance(value, list) else type(value)


def test_the_metadata_is_laid_out_as_rosbag2_writes_it_with_jazzys_hashes(recorded, shared_data):
    for name in ("gaze-paper", "explore-paper"):
        told = facts(recorded(name) / "bag")
        assert shape(told) == shape(facts(shared_data / "ros2/bagel_mcap_zstd"))  # version 9
        for topic in (entry["topic_metadata"] for entry in told["topics_with_message_count"]):
            package, _, kind = topic["type"].split("/")
            described = Path(std_msgs.__file__).parents[4] / f"share/{package}/msg/{kind}.json"
            own = json.loads(described.read_text())["type_hashes"][0]
            assert (topic["type"], topic["type_description_hash"]) == tuple(own.values())


def test_memory_is_flat_in_writing_and_reading_as_files_split(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "CHUNK_BYTES", 1)
    monkeypatch.setattr(writer, "FILE_CHUNKS", 50)
    monkeypatch.setattr(writer.os, "fsync", lambda descriptor: None)
    data = np.random.default_rng(0).bytes(100_000)

    def peak(folder, count):
        tracemalloc.start()
        bag = BagWriter(folder)
        for time in range(count):
            bag.write([Message(FRAMES, time, data)])
        bag.close()
        assert all(n == message.time for n, message in enumerate(Bag(folder).messages()))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert [file["message_count"] for file in facts(folder)["files"]] == [50] * (count // 50)
        return most

    peak(tmp_path / "warm", 50)
    assert peak(tmp_path / "long", 1000) < peak(tmp_path / "short", 100) + 500_000


def test_a_slow_disk_holds_the_run_back_but_never_its_caller(tmp_path, monkeypatch):
    disk = threading.Event()
    monkeypatch.setattr(writer.os, "fsync", lambda descriptor: disk.wait())
    bag = BagWriter(tmp_path / "bag")
    bag.write([Message(FRAMES, 0, b"frame")])
    wait_until(lambda: bag.behind)
    disk.set()
    wait_until(lambda: bag.settled and not bag.behind)
    assert Bag(tmp_path / "bag").counts == {FRAMES: 1}  # before it is closed
    bag.close()
