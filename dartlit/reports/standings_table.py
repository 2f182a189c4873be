"""The table of `compare` and `crossval`: for a terminal, and as a CSV, Markdown or LaTeX file."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dartlit.common.atomic import write_atomically
from dartlit.common.outputs import head_of
from dartlit.common.terminal import one_line
from dartlit.reports.csv_file import as_text, csv_bytes
from dartlit.reports.standings import Scores, Spread, Standing, label_of
from dartlit.reports.text import aligned

_MARKDOWN_MARK, _LATEX_MARK = "<!-- Written by dartlit -->", "% Written by dartlit"
_CSV_HEADER = (
    *(
        "run",
        "part",
        "seeds",
        "images",
        "pcs",
        "pcs_deviation",
        "pcs_low",
        "pcs_high",
        "mase",
        "mase_deviation",
    ),
    *("darts_right", "darts_right_deviation", "darts_right_low", "darts_right_high"),
    *("pcs_difference", "p_value", "settings"),
)
_IN_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{
        sign: f"\\text{name}{{}}"
        for sign, name in (("\\", "backslash"), ("~", "asciitilde"), ("^", "asciicircum"))
    },
    **{sign: f"${sign}$" for sign in "<>|"},
    # After the end of a line, these would be taken for its options.
    **{sign: f"{{{sign}}}" for sign in "[*"},
    "±": r"$\pm$",
}


class Line(NamedTuple):
    run: str
    part: str  # a set or a fold, or nothing for all the images
    seeds: int
    scores: Scores
    settings: Mapping[str, Any] = {}

    @property
    def overrides(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.settings.items())


def lines_of(standings: Sequence[Standing]) -> list[Line]:
    lines = []
    for standing in standings:
        whole = Line(label_of(standing), "", len(standing["seeds"]), standing, standing["settings"])
        lines += [
            whole,
            *(Line(whole.run, name, whole.seeds, part) for name, part in standing["sets"].items()),
        ]
    return lines


def cells_of(lines: Sequence[Line]) -> list[list[str]]:
    """With a header. The last two columns are there only where there are several runs."""

    def spread(figure: Spread | None, form: str) -> str:
        if figure is None:
            return "-"
        deviation = "" if figure["deviation"] is None else f" ± {figure['deviation']:{form}}"
        return f"{figure['mean']:{form}}{deviation}"

    def span(interval: list[float] | None) -> str:
        return "{:.1f}-{:.1f}".format(*interval) if interval else "-"

    cells = [["run", "seeds", "images", "PCS", "95%", "MASE", "darts", "95%", "PCS against first", "p"]]
    for run, part, seeds, scores, _ in lines:
        paired = ["-" if run == lines[0].run else "other images", "-"]
        if scores["p_value"] is not None:
            paired = [f"{scores['pcs_difference']:+.1f}", f"{scores['p_value']:.2g}"]
        figures = [spread(scores["pcs"], ".1f"), span(scores["pcs_interval"]), spread(scores["mase"], ".2f")]
        figures += [spread(scores["darts_right"], ".1f"), span(scores["darts_right_interval"])]
        name = f"  on {one_line(part)}" if part else one_line(run)
        cells.append([name, str(seeds), str(scores["images"]), *figures, *paired])
    return cells if len({line.run for line in lines}) > 1 else [row[:-2] for row in cells]


def _with_settings(lines: Sequence[Line]) -> list[list[str]]:
    column = ["keys that differ", *(one_line(line.overrides) for line in lines)]
    return [row + [keys] * any(column[1:]) for row, keys in zip(cells_of(lines), column, strict=True)]


def describe_table(lines: Sequence[Line]) -> str:
    cells = cells_of(lines)
    rest = (row[len(cells[0]) :] for row in _with_settings(lines))
    return "\n".join(
        "  ".join([text, *keys]).rstrip() for text, keys in zip(aligned(cells), rest, strict=True)
    )


def _as_csv(lines: Sequence[Line]) -> bytes:
    def spread(figure: Spread | None) -> list[float | None]:
        return [figure["mean"], figure["deviation"]] if figure else [None, None]

    rows: list[Sequence[object]] = [_CSV_HEADER]
    for line in lines:
        scores = line.scores
        figures = [*spread(scores["pcs"]), *scores["pcs_interval"], *spread(scores["mase"])]
        figures += spread(scores["darts_right"])
        figures += scores["darts_right_interval"] or spread(None)
        figures += [scores["pcs_difference"], scores["p_value"]]
        names = as_text(line.run), as_text(line.part)
        rows.append([*names, line.seeds, scores["images"], *figures, as_text(line.overrides)])
    return csv_bytes(rows)


def _as_markdown(lines: Sequence[Line]) -> bytes:
    header, *rows = (
        [re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", cell.strip()) for cell in row]
        for row in _with_settings(lines)
    )
    rule = ["---", *["---:"] * (len(header) - 1)]
    return _encoded([_MARKDOWN_MARK, "", *(f"| {' | '.join(row)} |" for row in (header, rule, *rows))])


def _as_latex(lines: Sequence[Line]) -> bytes:
    cells, signs = _with_settings(lines), str.maketrans(_IN_LATEX)
    header, *rows = (" & ".join(cell.translate(signs) for cell in row) + r" \\" for row in cells)
    start = rf"\begin{{tabular}}{{l{'r' * (len(cells[0]) - 1)}}}"
    rows = [re.sub("^  ", r"\\quad ", row) for row in rows]
    return _encoded([_LATEX_MARK, start, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"])


def _encoded(lines: Sequence[str]) -> bytes:
    return "\n".join([*lines, ""]).encode(errors="replace")


TABLE_FORMATS: dict[str, Callable[[Sequence[Line]], bytes]] = {
    ".csv": _as_csv,
    ".md": _as_markdown,
    ".tex": _as_latex,
}


def is_our_table(path: Path) -> bool:
    marks = (csv_bytes([_CSV_HEADER[:5]]).rstrip(), _MARKDOWN_MARK.encode(), _LATEX_MARK.encode())
    return head_of(path, 100).startswith(marks)


def write_table(path: Path, lines: Sequence[Line]) -> None:
    write_atomically(path, TABLE_FORMATS[path.suffix.lower()](lines))
