"""The tests see the same command in GitHub Actions as anywhere else."""

import pytest


@pytest.fixture(autouse=True)
def _outside_github_actions(monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
