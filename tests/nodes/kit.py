from rclpy.serialization import serialize_message
from rclpy.utilities import get_rmw_implementation_identifier
from sensor_msgs.msg import Image

from curiobot.bags.cdr import types


def on_fast_dds():
    return "fastrtps" in get_rmw_implementation_identifier()


def to_image(array, header):
    """An RGB frame or a float32 map, as another program would publish it."""
    height, width = array.shape[:2]
    encoding = "rgb8" if array.itemsize == 1 else "32FC1" if array.ndim == 2 else "32FC3"
    step, data = array.nbytes // height, array.tobytes()
    return Image(header=header, height=height, width=width, encoding=encoding, step=step, data=data)


def big_endian(message):
    package = type(message).__module__.partition(".")[0]
    name = f"{package}/msg/{type(message).__name__}"
    layout, data = types().get_msgdef(name), memoryview(serialize_message(message))
    same = layout.deserialize_cdr_le(data[4:], 0, layout.cls, types())[0]
    return bytes(types().serialize_cdr(same, name, little_endian=False))
