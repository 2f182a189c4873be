"""This machine's cameras, and names for them that outlast a reboot."""

import os
import re
import struct
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dartlit.common.natural_order import natural_key

_DEV = Path("/dev")
_PROBED_NUMBERS = 3
# From linux/videodev2.h: the driver, the card, the bus, a version, the device's abilities and the node's.
_QUERYCAP, _CAPABILITY = 0x80685600, struct.Struct("16s32s32s3I12x")
_CAPTURE, _NEEDS_MEDIA_CONTROLLER = 0x1, 0x20000000
# A Raspberry Pi's image processor and codecs have nodes that claim to capture.
_NO_CAMERA = re.compile(rb"isp\b|codec")


class _Node(NamedTuple):
    path: Path
    title: str


def list_devices() -> dict[str, str]:
    """Each camera's name and title. Only Linux lists them without switching them on."""
    if sys.platform != "linux":
        return {str(number): f"Camera {number}" for number in range(_PROBED_NUMBERS)}
    nodes = _camera_nodes()
    return {_lasting_name(node, nodes): node.title for node in nodes}


def lasting_names(names: Sequence[str]) -> list[str]:
    """On Linux, a camera's number changes between boots. Names of anything else are left as they are.

    N means /dev/videoN. But a USB camera has two nodes, so where a number is no camera, all count cameras.
    """
    nodes = _camera_nodes() if sys.platform == "linux" else []
    by_path = {os.path.realpath(node.path): node for node in nodes}
    by_number = {node.path.name.removeprefix("video"): node for node in nodes}
    numbers = {name for name in names if name.isdecimal()}
    if not numbers <= by_number.keys():
        counted = {str(number): node for number, node in enumerate(nodes)}
        by_number = counted if numbers <= counted.keys() else by_number
    found = (by_number.get(name) or by_path.get(os.path.realpath(name)) for name in names)
    return [_lasting_name(node, nodes) if node else name for node, name in zip(found, names, strict=True)]


def _camera_nodes() -> list[_Node]:
    nodes = []
    for path in sorted(_DEV.glob("video*"), key=lambda path: natural_key(path.name)):
        try:
            driver, card, _, _, _, abilities = _CAPABILITY.unpack(_capability_of(path))
        except OSError:
            continue
        if abilities & _CAPTURE and not abilities & _NEEDS_MEDIA_CONTROLLER and not _NO_CAMERA.search(driver):
            nodes.append(_Node(path, card.partition(b"\0")[0].decode(errors="replace")))
    return nodes


def _capability_of(path: Path) -> bytes:
    import fcntl  # Windows has none

    with path.open("rb", buffering=0) as node:
        return fcntl.ioctl(node, _QUERYCAP, bytes(_CAPABILITY.size))


def _lasting_name(node: _Node, nodes: Sequence[_Node]) -> str:
    """Cameras of one make often share their id, and are then told apart by the socket that they are in."""
    is_unique = [other.title for other in nodes].count(node.title) == 1
    folders = ["by-id"] * is_unique + ["by-path"]
    links = (link for folder in folders for link in sorted((_DEV / "v4l" / folder).glob("*")))
    return str(next((link for link in links if link.resolve() == node.path.resolve()), node.path))
