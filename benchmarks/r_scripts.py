"""Whether check.R runs and agrees, for every config.yaml below the given folders.

    python benchmarks/r_scripts.py FOLDER... [--trials written awkward wrong] [--models N] [--keep FOLDER]

`written` takes each case as it is. `awkward` puts spaces, quotes and accents into its columns' names.
`wrong` moves the best model's log-likelihood up, and then down, and each must end in an error. R runs in the
C locale.
"""

import argparse
import csv
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from akaike.analysis import Analysis
from akaike.config.load import load_config
from akaike.errors import AkaikeError
from akaike.formula.structure import spelled
from akaike.ingest.frames import read_frames
from akaike.outputs.analysis import write_files
from akaike.outputs.csv_text import csv_bytes
from akaike.outputs.r_script.script import check_files
from akaike.tables.rows import row_headers, rows_table

TRIALS = ("written", "awkward", "wrong")
AWKWARD = """ d'été `ß` "µ" 2"""
ERROR = 0.1  # in a wrong log-likelihood
NAMING_KEYS = ("frequencies", "site", "season", "rank_abundance", "visits", "gather")  # they take bare names
KEYED_BY_COLUMN = ("levels", "knots")
TEXT_KEYS = ("data", "join", "tree", "family", "link", "curve", "levels", "also_vary")


def analyses(config):
    for settings in load_config(config).values():
        if isinstance(settings, AkaikeError):
            raise settings
        for frame in read_frames(settings).values():
            if isinstance(frame, AkaikeError):
                raise frame
            yield Analysis(settings, frame)


def files_of(analysis, most):
    script = check_files(analysis, row_headers(analysis.frame, {}), most)
    return script and script | {"rows.csv": csv_bytes(rows_table(analysis.frame, {}))}


def with_awkward_names(case, folder):
    shutil.copytree(case, folder)
    names = {}
    for path in folder.glob("*.csv"):
        header, rest = path.read_text(encoding="utf-8").split("\n", 1)
        own = {name: name + AWKWARD for name in next(csv.reader([header]))}
        path.write_bytes(csv_bytes(dict.fromkeys(own.values(), ())) + rest.encode())
        names |= own

    def renamed(value, key):
        if isinstance(value, dict):
            inherited = "formula" if key == "models" else key * (key in (*NAMING_KEYS, *TEXT_KEYS))
            own = names if key in KEYED_BY_COLUMN else {}
            return {own.get(name, name): renamed(item, inherited or name) for name, item in value.items()}
        if isinstance(value, list):
            return [renamed(item, key) for item in value]
        if key in TEXT_KEYS:
            return value
        if key in NAMING_KEYS:
            return names.get(value, value)
        words = r"\"[^\"]*\"|'[^']*'|[\w.]+(?![\w.]|\(| = )"
        return re.sub(words, lambda word: spelled(names[word[0]]) if word[0] in names else word[0], value)

    config = yaml.load((case / "config.yaml").read_text(encoding="utf-8"), yaml.BaseLoader)
    text = yaml.safe_dump(renamed(config, ""), allow_unicode=True, sort_keys=False)
    (folder / "config.yaml").write_text(text, encoding="utf-8")
    return folder / "config.yaml"


def scripts(config, trials, most, scratch):
    """Each trial's name and files."""
    for number, analysis in enumerate(analyses(config)):
        if not (files := files_of(analysis, most)):
            return
        if "written" in trials:
            yield f"written-{number}", files
        for sign in (1, -1) if "wrong" in trials else ():
            files = files_of(analysis, 1)
            wrong = re.sub(rb"akaike = (\S+),", rb"akaike = \1 + %a," % (sign * ERROR), files["check.R"])
            if wrong != files["check.R"]:
                yield f"wrong-{number}{sign:+}", files | {"check.R": wrong}
    if "awkward" in trials:
        for number, analysis in enumerate(analyses(with_awkward_names(config.parent, scratch))):
            yield f"awkward-{number}", files_of(analysis, most)


def is_refused(config):
    try:
        for analysis in analyses(config):
            analysis.validate()
    except AkaikeError:
        return True
    return False


def summarise(folders):
    counts, largest = Counter(), 0.0
    for folder in folders:
        said, trial = (folder / "said.txt").read_text(errors="replace"), folder.name.partition("-")[0]
        is_caught = re.search("R (HIGHER|LOWER).*error: R does not confirm", said, re.DOTALL)
        is_right = bool(is_caught) if trial == "wrong" else said.endswith("finished\n")
        counts[trial, is_right] += 1
        pairs = re.findall(r"^ *(\S+) +(\S+)  agree", said, re.MULTILINE)
        if trial == "written":
            counts["agree"] += len(pairs)
            counts["unchecked"] += said.count(" unchecked ")
            largest = max([largest, *(abs(float(ours) - float(theirs)) for ours, theirs in pairs)])
        if not is_right or " unchecked " in said:
            print(f"{folder.parent.name}, {folder.name}:\n{said}")
    for trial in TRIALS:
        print(f"{trial}: {counts[trial, True]} scripts ended as they should, {counts[trial, False]} did not")
    print(
        f"As written, {counts['agree']} models agree, within {largest:.4f}. {counts['unchecked']} unchecked."
    )
    return any(counts[trial, False] for trial in TRIALS)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=TRIALS)
    parser.add_argument("--models", type=int, default=0, help="to refit in each script, if not the usual")
    parser.add_argument("--keep", type=Path, help="a folder to leave the scripts in")
    arguments = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folders = []
        for config in sorted(path for root in arguments.folders for path in root.rglob("config.yaml")):
            case = f"{config.parent.parent.name}-{config.parent.name}"
            if is_refused(config):
                print(f"{case}: refused, so there is nothing to check")
                continue
            for name, files in scripts(
                config, arguments.trials, arguments.models, Path(temporary, "in", case)
            ):
                folders.append((arguments.keep or Path(temporary)) / case / name)
                write_files(folders[-1], files)
        runner = Path(__file__).parents[1] / "tests" / "r_script" / "source_each.R"
        subprocess.run(["Rscript", runner, *folders], check=True, env=os.environ | {"LC_ALL": "C"})
        return summarise(folders)


if __name__ == "__main__":
    sys.exit(main())
