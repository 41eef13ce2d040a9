import numpy as np
import pandas as pd
import pytest

from akaike.cli import main

ROWS = np.arange(40)
PONDS = pd.DataFrame(
    {
        "Site": ROWS // 4,
        "year": 2010 + ROWS % 4,
        "depth: max\n(m)": np.sqrt(ROWS + 0.5),
        "volume": ROWS**1.1,
        "habitat": ["\x1b[31mbog", "fen"] * 20,
        "pH": [*(ROWS[1:] / 7), "<4"],
        "frog count": ROWS * 7 % 5,
    }
)


@pytest.fixture
def check(tmp_path, capsys):
    PONDS.to_csv(tmp_path / "ponds.csv", index=False)

    def run(*lines):
        keys = "".join(f"    {line}\n" for line in ("data: ponds.csv", *lines))
        (tmp_path / "c.yaml").write_text(f"datasets:\n  ponds:\n{keys}")
        main(["check", str(tmp_path / "c.yaml")])
        return "".join(capsys.readouterr())

    return run


def test_it_shows_the_flow_the_sampling_and_strong_correlations(check):
    said = check(
        "all_subsets: frog_count ~ volume + root + habitat",
        "derive: {root: sqrt(volume)}",
        "filter: year > 2010",
    )
    assert "10 filtered out, leaving 30" in said
    assert "Sampling: groups Site; time year" in said
    assert "volume and root (r = 0.9" in said and "and habitat (r" not in said


def test_escape_codes_are_shown_as_text(check):
    for formula in ("volume ~ habitat", "volume ~ log(habitat)"):
        said = check(f"all_subsets: {formula}")
        assert "\x1b" not in said and r"\x1b[31mbog" in said


def test_an_unknown_key_hides_no_other_problem(check):
    said = check("all_subsets: frog_count ~ volum", "famly: poisson", "colour: red", "c_hat: 2")
    assert all(words in said for words in ("'family'?", "'colour'. The keys", "QAICc", "'volume'?"))


def test_a_config_made_for_a_table_passes_the_check(tmp_path, capsys):
    PONDS.to_csv(tmp_path / "my ponds.csv", index=False)
    assert main(["init", str(tmp_path / "study"), "--data", str(tmp_path / "my ponds.csv")]) == 0
    assert main(["check", str(tmp_path / "study/config.yaml")]) == 0, capsys.readouterr().err
    text = (tmp_path / "study/config.yaml").read_text()
    assert "`frog count` ~" in text and "family: poisson" in text and "groups: [Site]" in text
    assert "needs attention" in text and "$schema=config.schema.json" in text
    assert (tmp_path / "study/config.schema.json").is_file()
