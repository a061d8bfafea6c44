import os

import pytest

from curiobot.core.errors import RunError
from curiobot.worlds.gazebo.installation import find_gazebo

os.environ["GZ_IP"] = "127.0.0.1"
os.environ.pop("GZ_RELAY", None)
os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa draws on the calling thread


def require_gazebo():
    try:
        return find_gazebo()
    except RunError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session", autouse=True)
def gazebo():
    return require_gazebo()
