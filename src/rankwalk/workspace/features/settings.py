"""The `[features]` section of rankwalk.toml."""

from dataclasses import dataclass, fields

from rankwalk.errors import InputError
from rankwalk.tables.recipe import Output, Recipe, check_choice


@dataclass(frozen=True)
class FeatureSettings(Recipe):
    """How tables are fitted, what they put out, and the distance that counts as drift."""

    output: Output = "rank"
    drift_limit: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("output", self.output, Output)
        if not 0 < self.drift_limit <= 1:
            raise InputError(f"drift_limit must be above 0 and at most 1, not {self.drift_limit!r}")

    @property
    def recipe(self) -> Recipe:
        """The settings that a table depends on."""
        return Recipe(**{field.name: getattr(self, field.name) for field in fields(Recipe)})
