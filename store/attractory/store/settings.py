"""Everything that can be set, each as `ATTRACTORY_<NAME>` in the environment."""

import re
from pathlib import Path

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from attractory.core.machine import cores, memory_bytes

GIGABYTE = 10**9
# An @ too many would put the end of a password into the host's name, and so into messages.
FORMS = {
    "database_url": (
        r"postgres(ql)?(\+\w+)?://[^@]*@?[^@]*|sqlite:///.+",
        "it must look like postgresql://user:password@host/name, with any other @ as %40",
    ),
    "broker_url": (
        r"(rediss?|redis\+socket)://[^@]*@?[^@]*",
        "it must look like redis://:password@host/0, with any other @ as %40",
    ),
    "token": (r"[!-~]+", "it must be ASCII without spaces or line ends, to fit in a header"),
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ATTRACTORY_",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
        allow_inf_nan=False,
    )

    home: Path
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    storage_url: str | None = None
    token: SecretStr | None = None

    workers: PositiveInt = Field(max(cores() // 4, 1), description="Jobs that run at once.")
    threads: PositiveInt | None = None
    job_memory_gb: PositiveFloat | None = None
    job_seconds: PositiveFloat = 24 * 3600
    errand_seconds: PositiveFloat = Field(3600, description="To read a file or write an export.")
    lease_seconds: PositiveFloat = 20
    poll_seconds: PositiveFloat = Field(1, description="How often an idle worker looks for work.")
    interruptions: PositiveInt = Field(5, description="After this many, a job fails.")

    upload_gb: PositiveFloat = 100
    quota_gb: PositiveFloat = 1000
    cache_gb: PositiveFloat = 50
    queued_jobs: PositiveInt = Field(10_000, description="Unfinished jobs that one user may have.")

    @field_validator(*FORMS)
    @classmethod
    def _check_form(cls, given: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        pattern, advice = FORMS[str(info.field_name)]
        if given and not re.fullmatch(pattern, given.get_secret_value()):
            raise ValueError(advice)
        return given

    @property
    def job_threads(self) -> int:
        return self.threads or max(cores() // self.workers, 1)

    @property
    def job_memory(self) -> int:
        if self.job_memory_gb:
            return int(self.job_memory_gb * GIGABYTE)
        return int(0.8 * memory_bytes() / self.workers)
