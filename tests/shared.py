"""Outside test data, which lives beside the checkout."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("CITESIFT_SHARED", Path(__file__).resolve().parents[2] / "shared"))


def missing(reason):
    """Skip a test that cannot run here. CI has everything, so there it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(relative):
    path = SHARED / relative
    if not path.exists():
        missing(f"{relative} is not in the shared data folder")
    return path
