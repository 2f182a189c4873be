"""Writing labels where labels are already: merging the rows, and keeping a file that would lose any."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from dartlit.common.atomic import write_atomically
from dartlit.common.outputs import Outputs
from dartlit.curation.sources import LabelledSet, moved_row
from dartlit.data.labels.coco import our_images
from dartlit.data.labels.json_file import Entries, entries_of, fields_of, labels_text, parse_rows, stated_path
from dartlit.data.labels.label_file import read_json, read_label_file
from dartlit.data.labels.rows import OnBad, report_bad_rows
from dartlit.errors import DartlitError


def holds_labels(path: Path) -> bool:
    """Whether it is a file that `convert` could have written."""
    try:
        return _contents(read_json(path)) is not None
    except DartlitError:
        return False


def write_keeping_old(path: Path, text: str) -> str | None:
    """Where rows of the old file are dropped or changed, keeps it beside the new one and says so."""
    note = None
    if _has_content(path):
        old, new = _contents(read_json(path)) or [], dict(_contents(json.loads(text)) or [])
        dropped = sum(image not in new for image, _ in old)
        changed = sum(image in new and new[image] != labels for image, labels in old)
        if dropped or changed:
            content = read_label_file(path)
            names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
            kept = Outputs().claim_first(names, lambda other: other.read_bytes() == content)
            write_atomically(kept, content)
            note = (
                f"Of the {len(old)} rows that {path} had, {dropped} are dropped and {changed} changed. "
                f"The old file is kept as {kept}"
            )
    write_atomically(path, text.encode())
    return note


def merged_text(
    path: Path, found: LabelledSet, images: Path | None, on_bad: OnBad
) -> tuple[str, Counter[str]]:
    """The rows of `path`, with all their keys, and the new ones. Also counts what became of those.

    The paths of `found` start from the folder of `path`.
    """
    old_entries = _entries_in(path)
    old_rows, bad = parse_rows(old_entries, any_points=True)
    report_bad_rows(path, bad, on_bad, "--on-bad skip")
    good, firsts = {row.id for row in old_rows}, dict(reversed(old_entries))
    entries = {row_id: firsts[row_id] for row_id, _ in old_entries if row_id in good}
    root = path.parent
    if images:
        # Old rows whose paths start from there must start where the new ones do.
        found_here = {row.id for row in old_rows if os.path.isfile(root / row.path)}  # noqa: PTH113
        old_rows = [row if row.id in found_here else moved_row(row, images, root) for row in old_rows]
        for row in old_rows:
            entries[row.id] = entries[row.id] | {"img_folder": row.folder, "img_name": row.name}
    old_row_of = {os.path.realpath(root / row.path): row for row in old_rows}
    free_ids = (str(number) for number in count(len(entries)) if str(number) not in entries)
    fates = Counter[str]()
    for row in found.rows:
        if not (old := old_row_of.get(os.path.realpath(root / row.path))):
            entries[next(free_ids)] = fields_of(row)
            fates["added"] += 1
            continue
        # A photo that left its split would leak.
        new = replace(row, id=old.id, folder=old.folder, name=old.name, split=old.split or row.split)
        if replace(new, crop=new.crop or old.crop) == old:
            fates["unchanged"] += 1
        elif (new.is_empty and not old.is_empty) or (new.is_model_labelled and not old.is_model_labelled):
            # A second round of prelabelling covers the old photos too, and must not undo a person's work.
            fates["left as they were, because the new row is empty or model-labelled"] += 1
        else:
            others = {
                key: value for key, value in entries[old.id].items() if key not in ("bbox", "labelled_by")
            }
            entries[old.id] = others | fields_of(new)
            fates["replaced"] += 1
    return labels_text(entries.items()), fates


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _entries_in(path: Path) -> Entries:
    if not _has_content(path):
        return []
    if our_images(document := read_json(path)) is not None:
        raise DartlitError(f"{path} is a COCO file, and --merge adds to a labels.json")
    return entries_of(document, path)


def _contents(document: object) -> Sequence[tuple[str | None, object]] | None:
    """Each image and all that is said of it, in either format that we write. None for any other file."""
    if (images := our_images(document)) is not None:
        return list(images.items())
    pairs = getattr(document, "pairs", None) or (document.items() if isinstance(document, dict) else [])
    rows = document if isinstance(document, list) else [row for _, row in pairs]
    if not any(isinstance(row, dict) and {"img_name", "xy"} <= row.keys() for row in rows):
        return None
    return [(stated_path(row), row) for row in rows]
