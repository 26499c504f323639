"""National Instruments' TDMS."""

import logging
from typing import Any

import nptdms

from attractory.formats.reading.container import record_variables
from attractory.formats.reading.recording import Recording
from attractory.formats.reading.source import Source
from attractory.formats.reading.variable import Lazy, Variable

IN_MEMORY_BYTES = 2**28

nptdms.log.log_manager.set_level(logging.CRITICAL)


def read_tdms(source: Source) -> Recording:
    # For any part of one channel, the library would read a whole segment, so all is read at once.
    mapped = source.new_folder() if source.path.stat().st_size > IN_MEMORY_BYTES else None
    # Given a path, it would also look for an index file beside it.
    with source.path.open("rb") as opened:
        file = nptdms.TdmsFile.read(opened, memmap_dir=mapped)
    if file.file_status.incomplete_final_segment:
        source.warn("cut_short", "The file is cut short; its whole samples were read.")
    channels = [channel for group in file.groups() for channel in group.channels()]
    variables = [_variable(channel, _length(channel, channels, file)) for channel in channels]
    return record_variables(variables, source, "always")


def _length(channel: Any, channels: list[Any], file: Any) -> int:
    """In a file that was cut, channels that were written together end at the shortest."""
    statuses = file.file_status.channel_statuses
    if not file.file_status.incomplete_final_segment or channel.path not in (statuses or {}):
        return len(channel)

    def planned(other: Any) -> int:
        status = statuses[other.path]
        return int(len(other) + status.expected_length - status.read_length)

    return min(len(c) for c in channels if c.path in statuses and planned(c) == planned(channel))


def _variable(channel: Any, length: int) -> Variable:
    about = channel.properties
    step = float(about.get("wf_increment", 0))
    return Variable(
        f"{channel.group_name.replace('/', '∕')}/{channel.name.replace('/', '∕')}",
        (length,),
        channel.dtype,
        Lazy(lambda key: channel[slice(*key[0].indices(length))]),
        unit=str(about.get("unit_string", "")),
        step=step if step > 0 else None,
        start=float(about.get("wf_start_offset", 0)),
    )
