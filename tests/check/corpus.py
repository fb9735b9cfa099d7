"""The small notes of ``notes/*.toml``, each in a right and a slipped version."""

import tomllib
from pathlib import Path


def _load() -> dict[str, tuple[str, str]]:
    notes = {}
    for path in sorted(Path(__file__).with_name("notes").glob("*.toml")):
        for group, table in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for name, (text, old, new) in table["cases"].items():
                before, found, after = text.rpartition(old)
                assert found, f"{name}: nothing to replace"
                given = table["given"] + "\n\n"
                notes[f"{group}-{name}"] = given + text, given + before + new + after
    return notes


NOTES = _load()
