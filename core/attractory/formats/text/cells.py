"""What a cell holds: a number in any usual spelling, a date or time, nothing, or words."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

import numpy as np
import polars as pl

from attractory.core.arrays import Floats
from attractory.core.errors import InputError
from attractory.formats.text.clock import is_clock

type Kind = Literal["number", "clock", "missing", "text"]
type Decimal = Literal["point", "comma", "either"]

MISSING = (
    r"(?i)[-+]?(nan(\(\w*\))?|inf(inity)?|1[.,]#[a-z]+\d*)|n/?a|nat|null|nil|none|missing|<na>"
    r"|[-–—?.*]+|#+|#(n/a|nv|div/0!|value!|ref!|num!|name\?|null!)|"
)
_SPACERS = "\u00a0\u202f\u2009'’ "
_EXPONENT = r"(?:[eEdD][-+−]?\d{1,4})?"
_PLAIN = rf"(?:\d+[.,]?\d*|[.,]\d+){_EXPONENT}"
_GROUPED = {
    "point": rf"[1-9]\d{{0,2}}(?:[,{_SPACERS}]\d{{3}})+(?:\.\d*)?",
    "comma": rf"[1-9]\d{{0,2}}(?:[.{_SPACERS}]\d{{3}})+(?:,\d*)?",
}
# An ordinary space parts columns more often than thousands.
_UNSIGNED = "|".join([_PLAIN, *_GROUPED.values()]).replace(" ", "")
_NUMBER = re.compile(
    rf"[-+−–]?(?:{_UNSIGNED})|(?:{_UNSIGNED})-|\((?:{_UNSIGNED})\)|(?i:true|false)"
)
_SIGNED = re.compile(rf"[-+−]?{_PLAIN}")
_MISSING = re.compile(MISSING)
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


def kind_of(cell: str) -> Kind:
    if len(cell) > 100:
        return "text"
    if _NUMBER.fullmatch(cell) or _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell)):
        return "number"
    if _MISSING.fullmatch(cell):
        return "missing"
    return "clock" if is_clock(cell) else "text"


def rough_numbers(cells: Iterable[str]) -> Floats:
    """Enough to judge a few cells by: NaN for any that is not a plain number."""
    respelled = str.maketrans(",dD−", ".ee-")
    plain = (cell if _SIGNED.fullmatch(cell) else "nan" for cell in cells)
    return np.array([float(cell.translate(respelled)) for cell in plain])


def decimal_mark(numbers: Iterable[str], separator: str) -> Decimal:
    """The mark that these cells use. 1,234 alone does not tell, and 1.234 is taken as it looks."""
    sure: set[str] = set()
    unsure: dict[str, str] = {}
    grouping = False
    for cell in numbers:
        marks = re.sub(r"[^.,]", "", cell)
        if _EITHER.fullmatch(cell):
            unsure.setdefault(marks, cell)
        elif marks:
            only_groups = len(marks) > 1 and len(set(marks)) == 1
            sure.add({",": ".", ".": ","}[marks[0]] if only_groups else marks[-1])
            grouping |= len(marks) > 1
    if len(sure) == 2:
        return "either"
    doubtful = unsure.get("." if sure == {","} else ",")
    by_custom = not sure and separator == ";" and "." not in unsure
    if doubtful and not grouping and not by_custom:
        raise InputError(
            "ambiguous_decimal",
            f"The mark in {doubtful} could be a decimal mark or could part thousands; set decimal "
            "to point or comma.",
        )
    if sure == {","} or (doubtful and by_custom):
        return "comma"
    return "point" if sure or unsure or separator == "," else "either"


def as_numbers(cells: pl.Series, decimal: Decimal) -> pl.Series:
    """The trimmed cells as floats: null where a cell is no number."""
    if decimal == "comma":
        plain = cells.set(cells.str.contains(".", literal=True).fill_null(False), None)
    else:
        plain = cells
    if decimal != "point":
        plain = plain.str.replace(",", ".", literal=True)
    numbers = plain.cast(pl.Float64, strict=False)
    odd = (numbers.is_null() & (cells != "")).arg_true()
    return numbers.scatter(odd, _respelled(cells[odd], decimal)) if len(odd) else numbers


def _respelled(cells: pl.Series, decimal: Decimal) -> pl.Series:
    cell = (
        pl.col("cell")
        .str.normalize("NFKC")
        .str.replace_all("[−–]", "-")
        .str.replace(r"^\(([\d.,].*)\)$", "-$1")
        .str.replace(r"^([\d.,].*)-$", "-$1")
        .str.replace(r"^([-+]?[\d.,]+)[dD]([-+]?\d+)$", "${1}e$2")
        # Fortran leaves out the E of an exponent with three digits.
        .str.replace(r"^([-+]?\d?\.\d+)([-+]\d{3})$", "${1}e$2")
        .str.replace(r"(?i)^true$", "1")
        .str.replace(r"(?i)^false$", "0")
    )
    frame = cells.to_frame("cell").select(cell)
    cell = pl.col("cell")
    if decimal != "either":
        grouped = cell.str.contains(f"^[-+]?{_GROUPED[decimal]}$")
        marks = f"[{'.' if decimal == 'comma' else ','}{_SPACERS}]"
        cell = pl.when(grouped).then(cell.str.replace_all(marks, "")).otherwise(cell)
    if decimal != "point":
        cell = cell.str.replace(",", ".", literal=True)
    return frame.select(cell.cast(pl.Float64, strict=False)).to_series()
