"""Finding a user's SDF files, and copying them with all that they refer to.

Every reference is resolved here, to a file on this machine. Gazebo sees only the copies, so it has
nothing to download.
"""

import os
import re
import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from curiobot.core.errors import InputError, located, reading

RESOURCE_PATH = "GZ_SIM_RESOURCE_PATH"

# The elements that name a file: by their own tag, or as parent/tag.
_REFERENCE = re.compile(
    r".*/(uri|\w+_map|cubemap_uri|color_range_image)|(skin|animation)/filename"
    r"|texture/(diffuse|normal)|projector/texture|shader/(vertex|fragment)"
)
# Where a mesh's file names another. The second group is the name.
_IN_MESH = {
    ".dae": r"(<image\b[^>]*>\s*<init_from>\s*(?:<ref>)?)([^<]+)",
    ".obj": r"(?m)^(mtllib[ \t]+)([^\r\n]+)",
    ".mtl": r"(?m)^([ \t]*(?:map_\w+|bump|norm)[ \t]+(?:-\w+(?:[ \t]+[-\d.]+)+[ \t]+)*)([^\r\n]+)",
    ".gltf": r'("uri"\s*:\s*")(?!data:)([^"]+)',
}
# Gazebo reads no material script, but knows the colours of this one by their names.
_CLASSIC_MATERIALS = "file://media/materials/scripts/gazebo.material"
_FUEL = re.compile(r"https?://([^/]+)/[\d.]+/([^/]+/\w+/[^/]+)/?(\d+|tip)?(?:/files/(.*))?/?")


def read_xml(path: Path) -> Element:
    """As leniently as Gazebo, which takes undeclared namespaces and anything in a comment."""
    with reading(path):
        text = path.read_bytes().decode("utf-8-sig", "replace")
    text = re.sub(r"(?s)<!--.*?-->|<\?xml.*?\?>", lambda gone: "\n" * gone[0].count("\n"), text)
    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(f"{path} is not well-formed XML: {error}") from None
    return builder.close()


def write_xml(root: Element, path: Path) -> None:
    path.write_text(f'<?xml version="1.0"?>\n{tostring(root, "unicode")}\n', "utf-8")


def find_file(uri: str, folder: Path) -> Path:
    """The file that `uri` names, as seen from `folder`. Of a model's folder, its SDF file."""
    scheme, _, name = uri.rpartition("://")
    searched = [Path(at) for at in os.environ.get(RESOURCE_PATH, "").split(os.pathsep) if at]
    if scheme in ("", "file"):
        places = [at / Path(name).expanduser() for at in (folder, *searched)]
        problem = f"there is no {places[0]}"
    elif scheme in ("model", "package"):
        places = [at / name for at in (*searched, folder, *folder.parents)]
        problem = f"{uri} is in no folder of {RESOURCE_PATH} ({os.environ.get(RESOURCE_PATH, '')})"
    else:
        places = list(_downloaded(uri))
        problem = (
            f"{uri} is not on this machine, and curiobot downloads nothing; "
            "get a model of Gazebo Fuel with `gz fuel download -u URL`"
        )
    for place in places:
        if place.is_file():
            return place.absolute()
        if place.is_dir():
            return _model_file(place.absolute())
    raise InputError(problem)


def _downloaded(url: str) -> Iterator[Path]:
    """Where `gz fuel download` puts what `url` names, newest version first."""
    if parts := _FUEL.fullmatch(unquote(url)):
        host, model, version, file = parts.groups("")
        cache = Path(os.environ.get("GZ_FUEL_CACHE_PATH") or Path.home() / ".gz" / "fuel")
        kept = (cache / host / model.lower()).glob(version if version.isdigit() else "[0-9]*")
        for at in sorted(kept, key=lambda at: at.name.zfill(9), reverse=True):
            yield at / file


def _model_file(folder: Path) -> Path:
    names = {"0": "model.sdf"}
    if (config := folder / "model.config").is_file():
        names |= {at.get("version", "0"): at.text or "" for at in read_xml(config).findall("sdf")}
    newest = max(names, key=lambda version: [part.zfill(3) for part in version.split(".")])
    if not (path := folder / names[newest].strip()).is_file():
        raise InputError(f"{folder} is no model's folder: it has no {path.name}")
    return path


class Copier:
    """Copies files side by side into `folder`, where they refer to each other by name alone.

    Copies of the copies are the same again. Without a folder, it only checks that all is there.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self._names: dict[Path, str] = {}
        self._open: list[Path] = []  # the SDF files that include the present one

    def sdf(self, path: Path) -> str:
        """Copy a model or a world. Gives the copy's name."""
        if path.resolve() in self._open:
            raise InputError(f"{path} includes itself")
        if known := self._names.get(path.resolve()):
            return known
        name, root = self._new_name(path, ".sdf"), read_xml(path)
        if root.tag != "sdf" or not any(
            at.tag in ("world", "model", "light", "actor") for at in root
        ):
            raise InputError(f"{path} is no SDF world, model, light or actor")
        self._open.append(path.resolve())
        with located(f"{path}: "):
            for parent in root.iter():
                for child in parent:
                    self._follow(parent, child, path.parent)
        self._open.pop()
        if self.folder:
            write_xml(root, self.folder / name)
        return name

    def _follow(self, parent: Element, child: Element, folder: Path) -> None:
        uri = (child.text or "").strip()
        if child.tag == "plugin" and "/" in child.get("filename", ""):
            raise InputError(f"name the plugin {child.get('filename')} without a path")
        if child.tag == "include" and not child.findtext("uri", "").strip():
            raise InputError("an <include> has no <uri>")
        if (parent.tag, child.tag) == ("script", "uri"):
            child.text = _CLASSIC_MATERIALS
        elif (parent.tag, child.tag) == ("include", "uri"):
            child.text = self.sdf(find_file(uri, folder))
        elif uri not in ("", "__default__") and (
            _REFERENCE.fullmatch(f"{parent.tag}/{child.tag}") or re.match(r"https?://", uri)
        ):
            child.text = self._asset(find_file(uri, folder))

    def _asset(self, path: Path) -> str:
        if known := self._names.get(path.resolve()):
            return known
        name = self._new_name(path, path.suffix)
        if pattern := _IN_MESH.get(path.suffix.lower()):
            text = path.read_bytes().decode("utf-8", "surrogateescape")
            text = re.sub(pattern, lambda at: at[1] + self._of_mesh(at[2].strip(), path), text)
            if self.folder:
                (self.folder / name).write_bytes(text.encode("utf-8", "surrogateescape"))
        elif self.folder:
            shutil.copyfile(path, self.folder / name)
        return name

    def _of_mesh(self, uri: str, mesh: Path) -> str:
        """Gazebo looks in two places, and draws a mesh without a texture that is in neither."""
        if re.match(r"(?!file)\w+://", uri):
            return self._asset(find_file(uri, mesh.parent))
        name = unquote(uri).removeprefix("file://").replace("\\", "/")
        textures = mesh.parent.parent / "materials" / "textures"
        for place in mesh.parent / name, textures / Path(name).name:
            if place.is_file():
                return self._asset(place)
        return "missing"

    def _new_name(self, path: Path, suffix: str) -> str:
        stem = path.parent.name if path.name == "model.sdf" else path.stem
        stem = re.sub(r"[^\w-]", "_", stem, flags=re.ASCII)
        names = (f"{stem}{f'-{n}' * (n > 1)}{suffix}" for n in count(1))
        taken = {"model.sdf", *self._names.values()}
        name = self._names[path.resolve()] = next(name for name in names if name not in taken)
        return name
