"""SDF files such as a user has."""

from PIL import Image

CONFIG = '<model><sdf version="1.4">old.sdf</sdf><sdf version="1.10">model.sdf</sdf></model>'
STATIC = "<static>true</static><pose>"
# A square metre that faces along -x, with a texture.
POSTER = """mtllib poster.mtl
v 0 0.5 0.5\nv 0 0.5 -0.5\nv 0 -0.5 -0.5\nv 0 -0.5 0.5
vt 0 1\nvt 0 0\nvt 1 0\nvt 1 1\nvn -1 0 0
usemtl paper\nf 1/1/1 2/2/1 3/3/1\nf 1/1/1 3/3/1 4/4/1
"""


def model(name, geometry, extra="", pose="0 0 0 0 0 0", colour=None):
    paint = f"<material><diffuse>{colour} 1</diffuse></material>" if colour else ""
    shape = f"<geometry>{geometry}</geometry>"
    link = f'<visual name="v">{shape}{paint}</visual>{extra}'
    return f'<model name="{name}"><pose>{pose}</pose><link name="link">{link}</link></model>'


def sdf(text):
    return f'<!-- gz sim --verbose -->\n<?xml version="1.0"?>\n<sdf version="1.6">{text}</sdf>'


def write_poster(models):
    """model://poster, which is blue, laid out as Gazebo's own models are."""
    folder = models / "poster"
    for inner in "meshes", "materials/textures":
        (folder / inner).mkdir(parents=True)
    (folder / "model.config").write_text(CONFIG)
    mesh = "<mesh><uri>model://poster/meshes/poster.obj</uri></mesh>"
    (folder / "model.sdf").write_text(sdf(model("poster", mesh).replace("<pose>", STATIC)))
    (folder / "meshes/poster.obj").write_text(POSTER)
    (folder / "meshes/poster.mtl").write_text("newmtl paper\nKd 1 1 1\nmap_Kd blue ink.png\n")
    Image.new("RGB", (8, 8), (0, 0, 255)).save(folder / "materials/textures/blue ink.png")
    return folder


def write_room(folder, extra=""):
    """A world with the poster 2 m ahead, and a red ball in mid-air to the left of it."""
    ball = "<sphere><radius>0.1</radius></sphere>"
    solid = f'<collision name="c"><geometry>{ball}</geometry></collision>'
    things = model("robot", ball, solid, "1 0.3 0.1 0 0 0", "1 0 0")
    things += "<include><uri>model://poster</uri><pose>2 0 0 0 0 0</pose></include>"
    (folder / "room.sdf").write_text(sdf(f'<world name="room">{things}{extra}</world>'))
    return folder / "room.sdf"
