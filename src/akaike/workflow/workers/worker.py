"""A worker's process. Usage: python -m akaike.workflow.workers.worker PARENT [MODULE ...]"""

import json
import os
import runpy
import sys
import traceback
from contextlib import suppress
from importlib import import_module

from akaike.processes import exit_after, exit_with
from akaike.workflow.jobs.process import tell
from akaike.workflow.workers import END


def serve(parent: int, modules: list[str]) -> int:
    """Takes a script and its arguments from each line of input."""
    exit_with(parent)
    for module in modules:
        with suppress(Exception):  # the job that needs it will say what is wrong
            import_module(module)
    for line in sys.stdin:
        os.write(2, b"%b%d\n" % (END, _run(json.loads(line))))
    return 0


def _run(words: list[str]) -> int:
    sys.argv = words
    try:
        runpy.run_path(words[0], run_name="__main__")
    except SystemExit as ending:
        if isinstance(ending.code, str):
            tell(ending.code)
        return int(bool(ending.code))
    except Exception:
        tell(traceback.format_exc())
        return 1
    return 0


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        exit_after(lambda: serve(int(sys.argv[1]), sys.argv[2:]))
