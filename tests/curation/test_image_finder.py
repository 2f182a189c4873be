import pytest

from dartlit.curation.image_finder import ImageFinder
from dartlit.data.labels.marks import MarkedImage
from tests.other_tools import put_photos


def find(folder, name, *others):
    images = [MarkedImage(own, own, []) for own in (name, *others)]
    file = ImageFinder(images, folder).find(images[0])
    return file and file.relative_to(folder).as_posix()


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("images/a.jpg", "a.JPG"),
        ("train/images/a.jpg", "a.jpeg"),
        ("frame_000001", "frame_000001.PNG"),
        ("clip.v2_1", "clip.v2_1.png"),
        ("day/caf\u00e9.jpg", "day/cafe\u0301.jpg"),
        ("0a1b2c3d-IMG_1_2.JPG", "monday/IMG 1 (2).JPG"),
        ("images/9f8e7d6c__0a1b2c3d-a_b.jpg", "a b.png"),
        ("images/9f8e7d6c__a%20b.jpg", "a b.png"),
        ("20250101-a.jpg", "monday/20250101-a.png"),
    ],
)
def test_names_as_tools_change_them(tmp_path, name, file):
    put_photos((tmp_path / file).parent, [(tmp_path / file).name, "other.jpg"])
    assert find(tmp_path, name) == file


def test_it_does_not_guess(tmp_path):
    put_photos(tmp_path / "monday", ["1.jpg", "2.jpg"])
    put_photos(tmp_path / "friday", ["2.jpg"])
    assert find(tmp_path, "tuesday/1.jpg") is None
    assert find(tmp_path, "train/1.jpg", "val/1.jpg") is None
    with pytest.raises(ValueError, match=r"any of .*friday.*monday"):
        find(tmp_path, "0a1b2c3d-2.jpg")
