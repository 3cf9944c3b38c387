"""The fuzzer's checks, on its seeds. An input that fails them under `make fuzz` becomes a seed."""

import pytest

from tests.fuzzing import readers


@pytest.mark.parametrize("reader", readers.SEEDS)
def test_a_reader_neither_crashes_nor_misreads(reader, tmp_path):
    for data in readers.SEEDS[reader]:
        reader(data, tmp_path)
