"""Each line of ``verdicts/*.notes`` gets the records that are written on it."""

from pathlib import Path

import pytest

from tests.check.annotated import mismatches, read_cases

SEEDS = (0, 1)
CASES = [
    case
    for path in sorted(Path(__file__).with_name("verdicts").glob("*.notes"))
    for case in read_cases(path.read_text("utf-8"), f"tests/check/verdicts/{path.name}")
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{Path(case.file).stem}-{case.name}")
def test_each_line_gets_its_records(case):
    for seed in SEEDS:
        if wrong := mismatches(case, seed):
            pytest.fail("\n".join(wrong), pytrace=False)
