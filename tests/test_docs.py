"""The commands of the docs. Each is parsed, and is run if its page has made its inputs."""

import argparse
import re
import shlex
from importlib import import_module
from pathlib import Path
from unittest import mock

import pytest

from dartlit.cli.config.overrides import compose_config, parse_override
from tests.running import ROOT, dartlit

# tests/test_extending.py runs the page whose commands need its code.
PAGES = [ROOT / "README.md", *sorted(set((ROOT / "docs").glob("*.md")) - {ROOT / "docs/extending.md"})]
# Their worked examples must run whole.
SELF_CONTAINED = {"data", "evaluate", "export", "labels", "models", "orientation", "predict", "sweeps"}
SERVERS, TRAINERS = {"play", "label"}, {"train", "sweep", "crossval"}
INPUTS = ("model", "labels", "source", "sources", "paths", "photos", "before", "recording", "events")
SMALL = ["data.input_size=64", "data.epoch_images=2", "model.width=0.125", "trainer.max_epochs=1"]
SMALLER_FLAGS = {"crossval": ["--seeds=1"], "sweep": ["--trials=1"]}


class ParsedError(Exception):
    """Ends a command once it has read its arguments."""


def blocks_of(page):
    """The commands of dartlit in each block, without the program's name."""
    for block in re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        lines = re.findall(
            r"(?:^|&& )(?:dartlit |python -m dartlit\.(?=train))(.*?)(?= &&|$)", block, re.MULTILINE
        )
        yield [shlex.split(line, comments=True) for line in lines]


def options_of(command):
    def stop_after(parse):
        def parse_and_stop(*arguments):
            raise ParsedError(parse(*arguments))

        return parse_and_stop

    parsers = {
        name: stop_after(getattr(argparse.ArgumentParser, name))
        for name in ("parse_args", "parse_intermixed_args")
    }
    with mock.patch.multiple(argparse.ArgumentParser, **parsers), pytest.raises(ParsedError) as parsed:
        import_module(f"dartlit.cli.{command[0]}").main(command[1:])
    return parsed.value.args[0]


def flat(values):
    return [item for value in values if value for item in (value if isinstance(value, list) else [value])]


def made_small(command):
    """Returns the command, and the files that it reads."""
    name, *arguments = command
    if name not in TRAINERS:
        options = vars(options_of(command))
        inputs = flat(value for key, value in options.items() if key in INPUTS and value is not True)
        if name == "render":
            fewer = ["--game=1"] if options["game"] else ["--count=5"] * (not options["labels"])
            command = [*command, *fewer, "--size=480"]
        return command, inputs
    overrides = (
        [word for word in arguments if word != "--multirun"]
        if name == "train"
        else options_of(command).overrides
    )
    if resumed := [parse_override(word)[1] for word in overrides if word.startswith("resume=")]:
        return command, resumed
    swept = "--multirun" in arguments
    config = compose_config([word.partition(",")[0] if swept else word for word in overrides])
    roots = config.data.get("root")
    small = SMALL[:2] + SMALL[3:] if config.init else SMALL
    small = small + ["data.val_images=2"] * ("val_images" in config.data)
    return [*command, *small, *SMALLER_FLAGS.get(name, [])], flat(
        [config.init, roots if isinstance(roots, str | None) else list(roots)]
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_commands_of_a_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number, block in enumerate(blocks_of(page)):
        for command in block:
            small, inputs = made_small(command)
            if command[0] not in SERVERS and all(
                str(name) == "starter" or Path(name).exists() for name in inputs
            ):
                assert dartlit(*small) == 0, command
            else:
                assert number or page.stem not in SELF_CONTAINED, command


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "docs/extending.md", ROOT / "CHANGELOG.md"], ids=lambda page: page.stem
)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], (
                name
            )
