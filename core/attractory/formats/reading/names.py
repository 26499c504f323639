"""What a column's name says: its unit, and whether it is time, a counter or a coordinate."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache

from attractory.core import wording

LONGEST_NAME = 200
CACHED_NAMES = 2**16

TIME_UNITS = {
    spelling: unit
    for unit, spellings in {
        "ns": "ns nsec nanosecond nanoseconds",
        "µs": "µs μs us usec microsecond microseconds micros",
        "ms": "ms msec millisecond milliseconds millis",
        "s": "s sec secs second seconds sek sekunden",
        "min": "min mins minute minutes",
        "h": "h hr hrs hour hours",
        "d": "d day days",
        "year": "yr year years",
    }.items()
    for spelling in spellings.split()
}
_TIME_WORDS = r"time|times|timestamp|datetime|date|datum|zeit|tiempo|tijd|время|时间|時間"
_TIME_ALONE = (["ts"], ["epoch"], ["unix"], ["uptime"], ["runtime"])
_PLAIN_TIME = re.compile(
    rf"((flow|elapsed|physical|solution|sim|simulation|rel|relative|abs|absolute|unix|date) ?)?"
    rf"({_TIME_WORDS})( ?(stamp|elapsed|utc|vec|vector))?( \d+)?|elapsed|tspan|tout|tvec|x value"
)
_COUNTER = re.compile(
    r"((time|n) ?)?(step|record|rec|row|line|index|idx|sample|scan|frame|iter|iteration|counter"
    r"|it|cycle|seq|sequence|packet|tick)s?"
    r"( ?(no|nr|num|number|id|index|count))?|[ijkn]|no|nr|id"
)
_FRAME_INDEX = re.compile(r"unnamed 0( \d)?|index level 0|")
_ONE_UNIT = (
    r"(?:[kMGhcdmµμunpf]?(?:m|s|g|A|K|V|W|N|J|Pa|Hz|bar|[lL]|mol|rad|S|T|Ω|[oO]hms?)"
    r"|(?:°|º|[dD]eg ?)[CFK]?|C|%|‰|1|-|min|h|d|rpm|psi|ppm|ppb|ppt|dB|px|Nm|ft|in|lbf|atm"
    r"|(?i:sec|seconds?|volts?|counts?|pixels?|degrees?|kelvin|celsius|newtons?|units?))"
    r"(?:\^?-?\d|[²³])?"
)
_UNIT = re.compile(rf"{_ONE_UNIT}(?:[ /*·.]{_ONE_UNIT}){{0,5}}(?: [AD]C)?")
_BRACKETED = re.compile(r"(.*?)\s*(?:\[([^\[\]]*)\]|\(([^()]*)\))")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\xa0\ud800-\udfff\ufeff]+")


class TimeHint(IntEnum):
    NONE = 0
    POSSIBLE = 1
    LIKELY = 2
    PLAIN = 3


def printable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", printable(name[:LONGEST_NAME])).strip()


def listed(names: Iterable[str], most: int = 12) -> str:
    return wording.listed(list(names), tidy, most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """The names, tidied, with a number after each repeat."""
    seen: dict[str, int] = {}
    for name in map(tidy, names):
        unused = name
        while unused in seen:
            seen[name] += 1
            unused = f"{name}_{seen[name]}"
        seen[unused] = 1
    return tuple(seen)


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text.strip("[]() ")))


@lru_cache(CACHED_NAMES)
def split_unit(name: str) -> tuple[str, str]:
    """`T (°C)` is T in °C, but the brackets of `Cd(f)` and `p[1]` hold no unit."""
    name = unicodedata.normalize("NFKC", name).replace("μ", "µ")
    if match := _BRACKETED.fullmatch(name):
        stem, square, round_ = match.groups()
        unit = (square or round_ or "").strip()
        if not unit.isdigit() and (square or is_unit(unit) or unit.lower() in TIME_UNITS):
            return stem, unit
    return name, ""


def time_unit_of(name: str, unit: str = "") -> str:
    """The unit of time that is stated beside the name or in it, as in `time_ms`."""
    stem, in_brackets = split_unit(name)
    stated = unit or in_brackets or "".join(_words(stem)[-1:])
    return TIME_UNITS.get(stated.lower(), "")


@lru_cache(CACHED_NAMES)
def time_hint(name: str, unit: str = "") -> TimeHint:
    stem, in_brackets = split_unit(name)
    words = _words(stem)
    unit = unit or in_brackets
    in_time_units = bool(time_unit_of(name, unit))
    if len(words) > 1 and words[-1] in TIME_UNITS:
        words = words[: -2 if words[-2] == "in" else -1]
    if _PLAIN_TIME.fullmatch(" ".join(words)):
        return TimeHint.PLAIN
    if is_counter_name(name) or (unit and not in_time_units and is_unit(unit) and unit != "-"):
        return TimeHint.NONE
    if words == ["t"]:
        # A capital T is more often a temperature, and so is T_h.
        return TimeHint.LIKELY if (unit and in_time_units) or "t" in stem else TimeHint.POSSIBLE
    if any(re.fullmatch(_TIME_WORDS, word) for word in words) or words in _TIME_ALONE:
        return TimeHint.POSSIBLE
    is_a_unit = len(stem) > 1 and stem.lower() in TIME_UNITS
    return TimeHint.POSSIBLE if is_a_unit or (unit and in_time_units) else TimeHint.NONE


def is_counter_name(name: str) -> bool:
    return bool(_COUNTER.fullmatch(plain(name))) or is_index_name(name)


def is_index_name(name: str) -> bool:
    """Whether a data frame's index that has no name is saved under this one."""
    return bool(_FRAME_INDEX.fullmatch(plain(name)))


@lru_cache(CACHED_NAMES)
def plain(name: str) -> str:
    """The name's words in lower case, without its unit."""
    return " ".join(_words(split_unit(name)[0]))


def position(wanted: str, names: Sequence[str]) -> int | None:
    """Where the name is, spelt exactly, or else without regard to case and unit."""
    if wanted in names:
        return names.index(wanted)
    alike = [n for n, name in enumerate(names) if plain(name) == plain(wanted)]
    return alike[0] if len(alike) == 1 else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
