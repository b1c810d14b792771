import pytest

from tests.support import mark

TEXT = "title: T\nmodel: |\n  z = a * b + c * b\n  f = z - c\nparameters: {a: 2, b: 3, c: 5}"


@pytest.mark.parametrize(
    ("wires", "verdict"),
    [
        ("t1: a, b; t2: c, b; z: t1, t2; f: z, c", "correct"),
        ("t1: b, c; t2: b, a; z: t2, t1; f: z, c", "correct"),
        ("t1: a, b; t2: c, b; z: t1, t2; f: c, z", "wrong"),
        ("t1: a, c; t2: b, b; z: t1, t2; f: z, c", "wrong"),
        ("t1: t2, b; t2: t1, b; z: t1, t1; f: z, c", "wrong"),
        ("t1: a, ; t2: c, b; z: t1, t2; f: z, c", "invalid"),
    ],
)
def test_wiring_allows_any_order_of_commutative_inputs(wires, verdict):
    assert mark(TEXT, "wiring/1", wires).verdict == verdict


@pytest.mark.parametrize(
    ("edges", "verdict", "mistakes"),
    [
        ("z>f, c>t2, t2>z, c>f", "correct", ()),
        ("c>f", "wrong", ("path-missed",)),
        ("c>f, c>t2", "wrong", ()),
        ("c>f, c>t2, t2>z, z>f, b>t2", "wrong", ()),
        ("c>z", "invalid", ()),
    ],
)
def test_paths(edges, verdict, mistakes):
    result = mark(TEXT, "paths/c", edges)
    assert (result.verdict, result.mistakes) == (verdict, mistakes)
