"""Tables of likelihoods from other software."""

import numpy as np
import pandas as pd
import pytest
from kind_cases import compare, refusal, report_text

TABLE = pd.DataFrame(
    {
        "Model": ["null", "Phi(t)", "phi(t)", "both"],
        "K": [2, 3, 3, 4],
        "logLik": [-50.0, -46.0, -49.5, -45.8],
        "n": 40,
        "terms": ["", "a", "b", "b+a"],
        "estimate": [0.5, 0.6, 0.52, 0.62],
        "SE": [0.02, 0.03, 0.02, 0.04],
    }
)
AIC = 2 * TABLE.K - 2 * TABLE.logLik
AICC = AIC + 2 * TABLE.K * (TABLE.K + 1) / (39 - TABLE.K)
WEIGHTS = np.exp(-AICC / 2) / np.exp(-AICC / 2).sum()


def ranked(table, **settings):
    return compare(table, likelihoods=True, **settings).selection.set_index("model").loc[TABLE.Model]


def test_ranks_by_aicc_and_without_n_by_aic():
    assert list(ranked(TABLE).score) == pytest.approx(list(AICC))
    assert list(ranked(TABLE.drop(columns="n")).score) == pytest.approx(list(AIC))
    assert "n" in refusal(TABLE.drop(columns="n"), likelihoods=True, criterion="BIC").split("`")


@pytest.mark.parametrize("header", ["-2logL", "-2log(L)", "neg2lnL", "\N{MINUS SIGN}2 log L"])
def test_reads_minus_twice_the_log_likelihood(header):
    table = TABLE.drop(columns="logLik").assign(**{header: -2 * TABLE.logLik})
    assert list(ranked(table).loglik) == pytest.approx(list(TABLE.logLik))


def test_a_given_c_hat_gives_qaic():
    expected = 2 * (TABLE.K + 1) - 2 * TABLE.logLik / 1.6
    assert list(ranked(TABLE, criterion="QAIC", c_hat=1.6).score) == pytest.approx(list(expected))


def test_sums_weights_and_averages_the_estimate():
    result = compare(TABLE, likelihoods=True)
    assert result.importance.set_index("term").summed_weight["a"] == pytest.approx(WEIGHTS[[1, 3]].sum())
    mean, (average,) = WEIGHTS @ TABLE.estimate, result.coefficients.itertuples()
    assert average.conditional == pytest.approx(mean)
    assert average.conditional_se**2 == pytest.approx(WEIGHTS @ (TABLE.SE**2 + (TABLE.estimate - mean) ** 2))


def test_terms_show_nesting_only_if_they_tell_the_models_apart():
    assert len(compare(TABLE, likelihoods=True).tests) == 4
    alike = compare(TABLE.assign(terms=["", "a", "a", "a + b"]), likelihoods=True)
    assert alike.tests.empty
    assert alike.selection.weight.notna().all()


def test_a_model_without_a_likelihood_is_listed_but_not_ranked():
    table = ranked(TABLE.assign(logLik=[-50, -46, np.nan, -45]))
    assert list(table.weight.isna()) == [False, False, True, False]


def test_notices_negated_likelihoods():
    checks = compare(TABLE.assign(logLik=-TABLE.logLik), likelihoods=True).checks.set_index("check")
    assert checks.status["sign of the likelihoods"] == "fail"


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (TABLE.assign(n=[40, 40, 38, 40]), "row 3: the models differ in `n` (38 and 40)"),
        (TABLE.drop(columns="K"), "needs the column `k`"),
        (TABLE.rename(columns={"logLik": "-logLik"}), "`loglik` or `-2logL`"),
        (TABLE.drop(columns="SE"), "both `estimate` and `se`"),
        (TABLE.assign(Model=list("abca")), "rows 1 and 4: these models are all called 'a'"),
        (TABLE.assign(K=[2, np.nan, 3, 4]), "row 2: `k` must be"),
    ],
)
def test_bad_tables_get_one_message(table, words):
    assert words in refusal(table, likelihoods=True)


@pytest.mark.parametrize("columns", [list(TABLE), ["Model", "K", "logLik"]])
def test_the_report_says_where_the_models_came_from(columns, tmp_path):
    text = report_text(compare(TABLE[columns], likelihoods=True), tmp_path)
    assert "fitted in other software" in text
    assert ("model-averaged estimate is 0.599" in text) == ("estimate" in columns)
