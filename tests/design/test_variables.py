import numpy as np
import pytest

from akaike.formula.reader import FormulaReader
from akaike.frame.table import Column, Table
from akaike.frame.variables import factor, is_factor, numbers


def table(x):
    codes = np.arange(len(x)) % 3 - 1
    columns = {
        "x": Column("number", np.array(x, dtype=float)),
        "h": Column("factor", None, codes, ("bog", "fen")),
    }
    return Table(columns, np.arange(len(x)), np.zeros(len(x), dtype=int))


def part(text):
    return FormulaReader().terms(text)[0].variables[0]


FITTED = table([1, 2, 3, 4, 5])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I(-x^2 + 1)", [-3, -63, np.nan]),
        ("I(x^0)", [1, 1, np.nan]),
        ("log(x, 2)", [1, 3, np.nan]),
        ("scale(x)", np.array([-1, 5, np.nan]) / np.sqrt(2.5)),
        ("scale(x, center = FALSE)", np.array([2, 8, np.nan]) / np.sqrt(55 / 4)),
        ("I(x > 2)", [0, 1, np.nan]),
        ("I(h != 'bog')", [np.nan, 0, 1]),
    ],
)
def test_new_rows_use_the_fitted_constants_and_keep_their_gaps(text, expected):
    np.testing.assert_allclose(numbers(part(text), table([2, 8, np.nan]), FITTED)[:, 0], expected)


def test_poly_gives_the_classical_orthogonal_polynomials():
    contrasts = np.array([[-2, -1, 0, 1, 2], [2, -1, -2, -1, 2], [-1, 2, 0, -2, 1]]).T
    expected = contrasts / np.linalg.norm(contrasts, axis=0)
    np.testing.assert_allclose(numbers(part("poly(x, 3)"), FITTED, FITTED), expected, atol=1e-14)
    np.testing.assert_allclose(numbers(part("poly(x, 3)"), table([5]), FITTED), expected[4:])


def test_poly_stays_orthonormal_in_utm_coordinates():
    fitted = table(6_200_000 + np.random.default_rng(0).uniform(0, 900, 60))
    basis = numbers(part("poly(x, 6)"), fitted, fitted)
    np.testing.assert_allclose(basis.T @ basis, np.eye(6), atol=1e-9)


def test_factors_are_text_columns_and_calls_of_factor():
    assert [is_factor(part(text), FITTED) for text in ("h", "factor(x)", "x", "log(x)")] == [
        True,
        True,
        False,
        False,
    ]
    assert factor(part("factor(h)"), FITTED).levels == ("bog", "fen")
