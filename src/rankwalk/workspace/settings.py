"""rankwalk.toml: every setting has a default, and an unknown one is an error."""

import tomllib
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import PurePosixPath
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from rankwalk.errors import InputError
from rankwalk.options import Options
from rankwalk.readers import NameRules, ReadOptions
from rankwalk.workspace.features.settings import FeatureSettings
from rankwalk.workspace.paths import SETTINGS, Workspace


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Schedule(_Section):
    cron: str = "0 2 * * *"
    timezone: ZoneInfo = ZoneInfo("UTC")


class Running(_Section):
    dask: Annotated[int, Field(ge=1, strict=True)] | Annotated[str, Field(pattern=":")] | None = (
        None
    )
    keep_runs: Annotated[int, Field(ge=2)] = 10
    settle_seconds: Annotated[float, Field(ge=0, le=600)] | None = None


class Reporting(_Section):
    anonymous: bool = False


class PanelSettings(_Section):
    carry_over: Annotated[float, Field(ge=0, le=1)] = 0
    counts: tuple[str, ...] = ()
    guests: tuple[str, ...] = ()
    hindsight: bool = False


class Settings(_Section):
    consensus: Options = Options()
    names: NameRules = NameRules()
    reading: ReadOptions = ReadOptions()
    files: dict[str, ReadOptions] = {}
    truth: ReadOptions = ReadOptions()
    panel: PanelSettings = PanelSettings()
    schedule: Schedule = Schedule()
    run: Running = Running()
    features: FeatureSettings = FeatureSettings()
    report: Reporting = Reporting()

    @model_validator(mode="before")
    @classmethod
    def _patterns_start_from_defaults(cls, values: dict[str, Any]) -> dict[str, Any]:
        try:
            files = {key: values["reading"] | own for key, own in values["files"].items()}
        except (KeyError, TypeError, AttributeError):  # absent, or left for validation to name
            return values
        return values | {"files": files}

    def pattern_for(self, file: str) -> str | None:
        """Of `files`: a path within the inbox, or else the first that fits it or its last part."""
        fitting = (
            pattern
            for pattern in self.files
            for name in (file, PurePosixPath(file).name)
            if name == pattern or fnmatch(name.lower(), pattern.lower())
        )
        return file if file in self.files else next(fitting, None)

    def reading_for(self, file: str) -> ReadOptions:
        """The options for a path within the inbox."""
        options = (
            self.reading if (pattern := self.pattern_for(file)) is None else self.files[pattern]
        )
        return replace(options, exact=True) if self.names.exact else options

    def that_shape_results(self) -> dict[str, Any]:
        unused = set() if self.features.use_in_consensus else {"features"}
        return self.model_dump(mode="json", exclude={"schedule", "run", *unused})


def load_settings(workspace: Workspace) -> Settings:
    return parse_settings(workspace.store.read(SETTINGS) or b"")


def parse_settings(content: bytes) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(content.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text; save it as UTF-8", SETTINGS) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(str(error), SETTINGS) from None
    except ValidationError as error:
        raise _first_fault(error) from None


def _first_fault(error: ValidationError) -> InputError:
    fault = error.errors()[0]
    section, *inner = (str(part) for part in fault["loc"])
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return InputError(f"there is no setting {'.'.join([section, *inner])}", SETTINGS)
    name = ".".join([section, *inner[: 2 if section == "files" else 1]])
    if fault["type"] == "value_error":
        return InputError(fault["msg"].removeprefix("Value error, "), SETTINGS, name)
    return InputError(f"{fault['msg']}, not {fault['input']!r}", SETTINGS, name)
