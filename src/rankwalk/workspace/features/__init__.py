"""Rank tables in a workspace: fitted on features/train, applied to features/incoming."""

from rankwalk.workspace.features.records import last_change
from rankwalk.workspace.features.settings import FeatureSettings
from rankwalk.workspace.features.state import FeatureState, feature_state

__all__ = ["FeatureSettings", "FeatureState", "feature_state", "last_change"]
