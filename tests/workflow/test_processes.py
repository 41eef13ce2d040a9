import os
from collections import Counter

import pytest

from akaike.processes import in_brief_processes


@pytest.mark.parametrize(("count", "workers"), [(1, 1), (5, 1), (6, 2), (7, 2), (23, 3)])
def test_results_keep_their_order_and_no_process_takes_too_many_items(count, workers):
    results = list(in_brief_processes(lambda item: (item, os.getpid()), range(count), workers, most=3))
    assert [item for item, _ in results] == list(range(count))
    assert max(Counter(process for _, process in results).values()) <= 3


def test_a_fault_of_the_machine_reaches_the_caller():
    def write(item):
        if item == 7:
            raise OSError(28, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        list(in_brief_processes(write, range(12), workers=2, most=3))
