from sensor_msgs.msg import Image


def to_image(array, header):
    """An RGB frame or a float32 map, as another program would publish it."""
    height, width = array.shape[:2]
    encoding = "rgb8" if array.itemsize == 1 else "32FC1" if array.ndim == 2 else "32FC3"
    step, data = array.nbytes // height, array.tobytes()
    return Image(header=header, height=height, width=width, encoding=encoding, step=step, data=data)
