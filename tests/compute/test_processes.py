import os

import pytest

from evofx import InputError
from evofx.compute.processes import on_processes


def test_a_killed_process_costs_no_result_and_a_second_is_a_clear_error(tmp_path):
    def square(marker, number):
        if number == 7 and not marker.exists():
            marker.touch()
            os._exit(9)
        return number**2

    assert list(on_processes(2, square, tmp_path / "killed", iter(range(40)))) == [n**2 for n in range(40)]
    with pytest.raises(InputError, match="jobs=1"):
        list(on_processes(2, lambda _, status: os._exit(status), None, [9] * 4))
