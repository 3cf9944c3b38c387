"""The fuzzer's checks on its seeds, and on each smallest input that once failed them."""

import pytest

from tests.fuzzing import readers

FAILED_ONCE = {}


@pytest.mark.parametrize("reader", readers.SEEDS)
def test_a_reader_neither_crashes_nor_misreads(reader, tmp_path):
    for data in (*readers.SEEDS[reader], *FAILED_ONCE.get(reader, ())):
        reader(data, tmp_path)
