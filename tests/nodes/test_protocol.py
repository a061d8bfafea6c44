"""The values that a run's nodes send each other."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import String, UInt8MultiArray

from curiobot.core.errors import InputError
from curiobot.nodes.base import protocol
from curiobot.nodes.base.protocol import SNAPSHOT, TOPICS, JsonTopic, Snapshot, SnapshotLabel

JSON_TOPICS = [topic for topic in TOPICS if isinstance(topic, JsonTopic)]


def crossed(topic, value):
    return topic.decode(deserialize_message(serialize_message(topic.encode(value)), String))


def test_every_topic_is_listed():
    assert all(x in TOPICS for x in vars(protocol).values() if isinstance(x, protocol.Topic))


@pytest.mark.parametrize("topic", JSON_TOPICS, ids=lambda topic: topic.name)
@given(st.data())
def test_a_value_crosses_whole(topic, data):
    value = data.draw(st.builds(topic.value))
    assert repr(crossed(topic, value)) == repr(value)  # which also holds of NaN


def test_a_folders_name_need_not_be_text():
    folder = protocol.Folder("run", '/a b/"c"\n\udcff')
    assert crossed(protocol.FOLDER, folder) == folder


@pytest.mark.parametrize("text", ["", "run halt", "[]", '{"run_id": "run", "kind": "dance"}'])
def test_what_is_no_order_is_refused(text):
    with pytest.raises(ValueError, match=r"Expecting value|validation error"):
        protocol.ORDERS.decode(String(data=text))


def test_a_snapshot_crosses_with_its_label():
    label = SnapshotLabel("run", "gate", 7)
    data = SNAPSHOT.encode(Snapshot(label, lambda: {"gate/x": np.arange(3.0)}), 0)
    snapshot = SNAPSHOT.decode(data)[1]
    assert (snapshot.label, snapshot.load()["gate/x"].tolist()) == (label, [0, 1, 2])
    with pytest.raises(InputError, match="not a node's state"):
        SNAPSHOT.decode(serialize_message(UInt8MultiArray()))
