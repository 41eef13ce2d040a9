"""Times `akaike.compare` in a process of its own. Usage: timed_compare.py DATA SETTINGS_JSON REPEATS"""

import json
import sys
import time

import pandas as pd

import akaike


def analyse(frame, settings):
    result = akaike.compare(frame, resamples=0, threads=1, **settings)
    return result.selection, result.importance, result.coefficients


def main(path, settings, repeats):
    frame, settings, times = pd.read_csv(path), json.loads(settings), []
    analyse(
        frame.head(2000), settings | {"max_terms": 1, "keep": []}
    )  # R's packages are loaded before its clock starts too
    for _ in range(int(repeats)):
        start = time.perf_counter()
        selection, importance, _ = analyse(frame, settings)
        times.append(time.perf_counter() - start)
    weights = selection.weight.head(10).tolist()
    print(
        json.dumps({"seconds": sorted(times)[len(times) // 2], "weights": weights, "terms": len(importance)})
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
