"""Times the reading of data.csv in a process of its own. Usage: timed_ingest.py pandas|akaike"""

import json
import sys
import timeit
from pathlib import Path

import pandas as pd

from akaike.config.load import load_config
from akaike.ingest.frames import read_frames

READERS = {
    "pandas": lambda: pd.read_csv("data.csv"),
    "akaike": lambda: read_frames(load_config(Path("config.yaml"))["bench"]),
}

print(json.dumps({"seconds": timeit.timeit(READERS[sys.argv[1]], number=1)}))
