import pytest

from prml_companion.statespace.engine import backend


@pytest.fixture
def plain(monkeypatch):
    """Run as on a machine without Numba."""
    monkeypatch.setattr(backend, "_compiled", None)
    monkeypatch.setattr(backend, "_threads", 1)


@pytest.fixture(params=["compiled", "plain"])
def both_recursions(request):
    if request.param == "plain":
        request.getfixturevalue("plain")


@pytest.fixture
def compiled_only(monkeypatch):
    """Fail if a job goes to the slow recursions, in floats or in more digits."""
    monkeypatch.delattr("prml_companion.statespace.engine.plain.run._run")
