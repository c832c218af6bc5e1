"""Rank tables in a workspace: fitted on features/train, applied to features/incoming."""

from rankwalk.workspace.features.settings import FeatureSettings

__all__ = ["FeatureSettings"]
