"""Lines into cells, and which separator does that best."""

import csv
import re
from collections.abc import Sequence

from attractory.core.errors import InputError
from attractory.formats.text.cells import kind_of

SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
COMMENT = r"(?:#(?!N/A|NV|DIV/|VALUE!|REF!|NUM!|NAME\?|NULL!|#*[,;\t\r\n])|%|//|!|```|sep=.\s)"
SAMPLE_CHARACTERS = 2000

_COMMENT = re.compile(rf"\s*{COMMENT}")
_STARTS_AS_NUMBER = re.compile(r"[-+(\s]*[.,]?\d")
_WORD = re.compile(r'"([^"]*)"|([^\s"]+)', re.ASCII)


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line + "\n")) or line.strip() == "#"


def split(line: str, separator: str) -> list[str]:
    if separator == " ":
        # Brackets only group the components of a vector.
        return words(line.replace("(", " ").replace(")", " "))
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def words(line: str) -> list[str]:
    if line.isascii() and '"' not in line:
        return line.split()
    return [quoted or bare for quoted, bare in _WORD.findall(line)]


def find_separator(lines: Sequence[str], sample: Sequence[str]) -> str:
    """The one that leaves the fewest broken numbers in the sample. Spaces lose a tie."""
    ranks: dict[str, tuple[int, bool, int]] = {}
    for separator in SEPARATORS.values():
        rows = [_first_cells(line, separator) for line in sample]
        if 2 * sum(len(row) > 1 for row in rows) < len(rows) - 1:
            continue
        cells = [(cell, kind_of(cell)) for row in rows if len(row) > 1 for cell in row]
        if good := sum(len(cell) for cell, kind in cells if kind in ("number", "clock")):
            broken = sum(kind == "text" and _is_broken(cell) for cell, kind in cells)
            ranks[separator] = (broken, separator == " ", -good)
    best = min(ranks, key=ranks.__getitem__, default="\t")
    if best == "," and _is_one_column(lines):
        return "\t"
    if best == ",":
        _refuse_split_decimals(lines)
    return best


def _first_cells(line: str, separator: str) -> list[str]:
    cells = split(line[:SAMPLE_CHARACTERS], separator)
    return cells[:-1] if len(line) > SAMPLE_CHARACTERS else cells


def _is_broken(cell: str) -> bool:
    """Whether the cell seems to hold several values, rather than one with a word after it."""
    return bool(_STARTS_AS_NUMBER.match(cell)) and bool(re.search(r"[\s,;|]", cell))


def _refuse_split_decimals(lines: Sequence[str]) -> None:
    """In 1,25,-0,50 commas are also decimal marks, as no whole number is written as -0."""
    in_pairs = all(re.fullmatch(r"-?\d+,\d+(,-?\d+,\d+)++", line.strip()) for line in lines)
    if in_pairs and (odd := next((line for line in lines if "-0," in line), None)):
        raise InputError(
            "ambiguous_decimal",
            f"In {odd.strip()[:60]}, commas seem to part both columns and decimals; save it with "
            "another separator, or set separator=comma if all numbers are whole.",
        )


def _is_one_column(lines: Sequence[str]) -> bool:
    """Whether lines such as 1,5 hold one number with a decimal comma, and not two."""
    numeric = [line.strip() for line in lines if _STARTS_AS_NUMBER.match(line)]
    pairs = [re.fullmatch(r"([-+]?\d+)(?:,(\d+)([eE][-+]?\d+)?)?", line) for line in numeric]
    matched = [pair for pair in pairs if pair and pair[2]]
    if not numeric or not all(pairs):
        return False
    above = [line for line in lines if not _STARTS_AS_NUMBER.match(line)]
    if any(len(split(line, ",")) == 2 for line in above):
        return False
    if above or any(pair[1] == "-0" or re.match(r"0\d", pair[2]) for pair in matched):
        return True
    wholes = [int(pair[1][:18]) for pair in matched]
    counted = wholes == list(range(wholes[0], wholes[0] + len(wholes)))
    if len(matched) >= 10 and not counted and all(len(pair[2]) == 1 for pair in matched):
        raise InputError(
            "ambiguous_decimal",
            f"A line such as {numeric[0]} could hold one number or two; set decimal=comma for one, "
            "or separator=comma for two.",
        )
    return False
