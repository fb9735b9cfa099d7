"""The hard inputs of cases/distributions.json, and the library's answers to them."""

import json
from pathlib import Path

import prml_companion as pc

CASES = json.loads((Path(__file__).parents[1] / "cases" / "distributions.json").read_text())


def parameters(case):
    return {name: float(v) if v == "inf" else v for name, v in case["params"].items()}


def answer(case):
    family = getattr(pc, case["family"])
    if case["op"] == "fit":
        fitted = family.fit(case["data"])
        return {name: getattr(fitted, name) for name in case["expected"]}
    distribution = family(**parameters(case))
    return distribution.entropy() if case["op"] == "entropy" else distribution.logpdf(case["x"])
