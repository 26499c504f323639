"""What a user can say about a file, where the file does not say it plainly."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

# Part of a dataset's identity: raise it whenever the same bytes and options would read differently.
READER_VERSION = 2

NO_TIME = "none"

Name = Annotated[str, StringConstraints(min_length=1, max_length=300, pattern=r"^[^\x00]*$")]
Word = Annotated[str, StringConstraints(min_length=1, max_length=40, pattern=r"^[^\x00-\x1f]*$")]


class ReadOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    dt: float | None = Field(
        None, ge=1e-30, le=1e30, description="The time between rows. It overrides the file's own."
    )
    time: Name | None = Field(
        None,
        description="The column or variable that holds time: its name, a column's number from 1, "
        f"or '{NO_TIME}' to read every column as data.",
    )
    time_unit: Word | None = Field(
        None, description="The unit of time, where the file names none; else seconds."
    )
    variable: list[Name] = Field(
        [],
        max_length=1000,
        description="The variables, columns, fields, sheet or group to read, in a file that holds "
        "several.",
    )
    time_axis: int | None = Field(
        None, ge=-8, le=7, description="The axis that runs along time: 0 is the first, -1 the last."
    )
    weights: Name | None = Field(
        None, description="The variable that holds each cell's area or volume."
    )
    restarts: Literal["replace", "keep"] | None = Field(
        None,
        description="Where time steps back: let the later rows replace the earlier, or keep both "
        "as separate segments.",
    )
    date_order: Literal["dmy", "mdy", "ymd"] | None = Field(
        None, description="The order of day, month and year in dates such as 01/02/24."
    )
    decimal: Literal["point", "comma"] | None = Field(
        None, description="The decimal mark of a text file."
    )
    separator: Literal["comma", "semicolon", "tab", "space", "pipe"] | None = Field(
        None, description="What separates the columns of a text file."
    )
    header: bool | None = Field(
        None, description="Whether a table's first row names its columns, if it holds only numbers."
    )
    encoding: Word | None = Field(
        None,
        description="The encoding of a text file that is neither Unicode nor Western European.",
    )
