"""What is derived from an image keeps its frame_id, on its topic and in a bag."""

import pytest

from curiobot.bags.bag import Bag
from curiobot.bags.cdr import IMAGE
from curiobot.nodes.base.outlet import Outlet
from tests.bags.kit import MS, WALL, image, replay, without_plots, write_bag


@pytest.mark.parametrize("by_reference", [True, False])
@pytest.mark.parametrize("stack", ["gaze", "explore"])
def test_derived_images_keep_the_cameras_frame_id(stack, by_reference, tmp_path, monkeypatch):
    if not by_reference:
        monkeypatch.setattr(Outlet, "shortcut", lambda *_: None)
    stamps = [WALL + 2000 * MS * step for step in range(3)]
    source = write_bag(tmp_path / "bag", [(t, "/camera/image_raw", image(t)) for t in stamps])
    with without_plots():
        replay(source, tmp_path / "run", {"record": True, "record_maps": True}, stack)
    frames = {
        (message.topic.name, message.decode().header.frame_id)
        for message in Bag(tmp_path / "run" / "bag").messages()
        if message.topic.type in (IMAGE, "geometry_msgs/msg/PolygonStamped")
    }
    assert len(frames) > 2
    assert {frame_id for _, frame_id in frames} == {image(0).header.frame_id}
