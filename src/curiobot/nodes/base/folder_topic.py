"""How nodes learn that their own supervisor is there, and where it has made the run's folder."""

import json
from collections.abc import Callable
from pathlib import Path

from std_msgs.msg import String

from curiobot.nodes.base.protocol import LATCHED
from curiobot.nodes.base.run_node import RunNode

FOLDER = "supervisor/folder"  # String: "<run id> <the path as a JSON string>"


def tell_folder(node: RunNode, path: Path) -> None:
    text = f"{node.graph.run_id} {json.dumps(str(path.absolute()))}"
    node.create_publisher(String, FOLDER, LATCHED).publish(String(data=text))


def await_folder(node: RunNode, take: Callable[[Path], None]) -> None:
    def receive(message: String) -> None:
        run_id, _, path = message.data.partition(" ")
        if run_id == node.graph.run_id:
            take(Path(json.loads(path)))

    node.create_subscription(String, FOLDER, node.guarded(receive), LATCHED)
