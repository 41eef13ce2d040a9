import numpy as np
import pandas as pd

from akaike import compare


def test_a_copy_of_the_response_is_named_as_an_exact_fit_beside_a_nested_model():
    y = np.random.default_rng(1).normal(size=30)
    result = compare(pd.DataFrame({"y": y, "copy": 2 * y + 1}), models={"null": "y ~ 1", "copy": "y ~ copy"})
    assert result.selection.set_index("model").status["copy"].startswith("fits exactly")
    assert "a copy of the response" in result.checks.set_index("check").message["convergence"]
