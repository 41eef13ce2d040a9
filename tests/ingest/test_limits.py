"""Input past each limit is refused in a process whose memory and CPU time are capped."""

import json
import os
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow

from akaike.config.files import MAX_DATA_BYTES

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000, 1_500_000_000))
from akaike.config.load import load_config
from akaike.boundary.candidates import Candidates
from akaike.errors import AkaikeError
from akaike.ingest.frames import read_frames

def outcome(name):
    try:
        found = load_config(name + ".yaml")["a"]
        if isinstance(found, AkaikeError):
            raise found
        frames = read_frames(found)
        if isinstance(frames[""], AkaikeError):
            raise frames[""]
        Candidates(frames[""].specs, frames[""].constraints, frames[""].table)
        return str(list(frames))
    except AkaikeError as error:
        return str(error)

print(json.dumps({name: outcome(name) for name in sys.argv[1:]}))
"""
ALIASES = "".join(f"k{depth + 1}: &k{depth + 1} [{f'*k{depth}, ' * 9}]\n" for depth in range(12))
MODELS = ", ".join(f"m{index}: y ~ x0" for index in range(10_001))


def config(formula="y ~ x0", data="wide.csv", more=""):
    return f"datasets:\n  a:\n    data: {data}\n    all_subsets: {formula}\n    {more}"


CASES = {
    "config size": (config(more="#" * 3_000_000), "limit is 2 MB"),
    "config nesting": (config(more="keep: " + "[" * 500), "nested more than 20"),
    "aliases": (f"k0: &k0 x\n{ALIASES}", "500,000 values"),
    "alias in itself": ("datasets: &a {a: *a}", "inside itself"),
    "formula length": (config("y ~ " + "x0 + " * 5_000 + "1"), "limit is 20,000"),
    "brackets": (config("y ~ " + "(" * 9_000 + "x0" + ")" * 9_000), "nested more than 100"),
    "signs": (config("y ~ " + "-" * 9_000 + "x0"), "nested more than 100"),
    "long calculation": (config("y ~ I(" + "x0+" * 6_000 + "1)"), "nested more than 100"),
    "long sum": (config("y ~ " + "x0+" * 6_000 + "1"), "['']"),
    "terms": (config("y ~ .^10"), "too many terms"),
    "products": (config("y ~ " + "*".join(f"x{index}" for index in range(40))), "too many terms"),
    "levels": (config("y ~ id", "long.csv"), "limit for a predictor is 1,000"),
    "analyses": (config("y ~ a", "long.csv", "by: id"), "from 1 to 10,000"),
    "file size": (config(data="huge.csv"), "limit is 2,000 MB"),
    "columns": (config(data="widest.csv"), "20,000 columns"),
    "cells": (config(data="cells.csv"), "100,000,000 cells"),
    "cell length": (config(data="cell.csv"), "never closed"),
    "stray cell": (config(data="stray.xlsx"), "row 1,048,576 and column 16,384"),
    "stray ods cell": (config(data="stray.ods"), "row 90,002 and column 1,001"),
    "unpacked size": (config(data="packed.xlsx"), "unpacks to over 1,000 MB"),
    "files": (config(data="parts/*.csv"), "limit is 10,000"),
    "named models": (f"datasets: {{a: {{data: wide.csv, models: {{{MODELS}}}}}}}", "10,000"),
    "candidates": (config("y ~ ."), "1,099,511,627,776 candidates"),
}


def save_stray_ods(path):
    table, book = Table(name="plots"), OpenDocumentSpreadsheet()
    for repeats, gap in ((1, 0), (90_000, None), (1, 1_000)):
        table.addElement(row := TableRow(numberrowsrepeated=repeats))
        if gap != 0:
            row.addElement(TableCell(numbercolumnsrepeated=gap or 16_384))
        if gap is not None:
            row.addElement(TableCell(valuetype="float", value=1))
    book.spreadsheet.addElement(table)
    book.save(str(path))


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")

    def header(width):
        return ",".join(["y", *(f"x{index}" for index in range(width))]) + "\n"

    (folder / "wide.csv").write_text(header(40) + "".join(f"{row}," * 40 + f"{row}\n" for row in (1, 2, 7)))
    (folder / "widest.csv").write_text(header(30_000) + "1,2\n")
    (folder / "cells.csv").write_text(header(1_000) + "1,2\n" * 300_000)
    (folder / "cell.csv").write_text('y,x0\n1,"2\n' + "1,2\n" * 50_000)
    rows = (f"{row % 7},p{row},a{row % 101},b{row % 103}\n" for row in range(10_001))
    (folder / "long.csv").write_text("y,id,a,b\n" + "".join(rows))
    with (folder / "huge.csv").open("wb") as sparse:
        sparse.truncate(MAX_DATA_BYTES + 1)
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "y", 1
    book.save(folder / "stray.xlsx")
    save_stray_ods(folder / "stray.ods")
    with (
        zipfile.ZipFile(folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as part,
    ):
        for _ in range(101):
            part.write(bytes(10_000_000))
    (folder / "parts").mkdir()
    for index in range(10_001):
        (folder / "parts" / f"{index}.csv").touch()
    for name, (text, _) in CASES.items():
        (folder / f"{name}.yaml").write_text(text)
    threads = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    run = subprocess.run(
        [sys.executable, "-c", CAPPED, *CASES], cwd=folder, env=threads, capture_output=True, check=False
    )
    assert run.returncode == 0, run.stderr.decode()
    return json.loads(run.stdout)


@pytest.mark.parametrize("name", CASES)
def test_a_limit_is_stated_when_passed(outcomes, name):
    assert CASES[name][1] in outcomes[name]
