"""A paper sheet is marked by its variant number, so a variant must draw what it drew when the sheet was printed."""

import json
from pathlib import Path

import pytest

from scripts.pin_variants import drawn
from tests.support import catalog
from tutor.authoring.library import load_problem

HERE = Path(__file__).parent


def recorded_tables():
    for path in sorted(HERE.glob("*/variants.json")):
        for name, table in json.loads(path.read_text(encoding="utf-8")).items():
            yield pytest.param(path.parent, name, table, id=f"{path.parent.name}/{name}")


def problem_named(release, name):
    source, id = name.split("/")
    if source == "bundled":
        return catalog()[id].sound()
    if source == "starters":
        return load_problem(release / f"{name}.yaml")
    return load_problem(HERE / f"{name}.yaml")


@pytest.mark.parametrize(("release", "name", "table"), list(recorded_tables()))
def test_each_variant_draws_what_it_drew_when_released(release, name, table):
    problem, recorded, today = problem_named(release, name), {}, {}
    for column, variant in enumerate(table["variants"]):
        found = drawn(problem, variant)
        for key, row in table.items():
            if key != "variants":
                recorded[variant, key] = row[column]
                today[variant, key] = found.get(key)
    assert recorded
    assert today == recorded
