"""The `[features]` section of rankwalk.toml."""

from dataclasses import dataclass, fields

from rankwalk.errors import InputError
from rankwalk.tables import Output, Recipe, check_choice
from rankwalk.tables.periods import Walk


@dataclass(frozen=True)
class FeatureSettings(Recipe):
    """How tables are fitted and applied, what counts as drift, and what the consensus may use."""

    output: Output = "rank"
    drift_limit: float = 0.1
    time: str | None = None
    window: int | None = None
    within: bool = False
    use_in_consensus: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("output", self.output, Output)
        if not 0 < self.drift_limit <= 1:
            raise InputError(f"drift_limit must be above 0 and at most 1, not {self.drift_limit!r}")
        if self.walk is None and (self.window is not None or self.within):
            raise InputError("window and within need `time`, the name of the column of periods")

    @property
    def recipe(self) -> Recipe:
        """The settings that a table depends on."""
        return Recipe(**{field.name: getattr(self, field.name) for field in fields(Recipe)})

    @property
    def walk(self) -> Walk | None:
        """Set where each period is ranked by those before it, and no one table is fitted."""
        return None if self.time is None else Walk(self.time, self.window, self.within)
