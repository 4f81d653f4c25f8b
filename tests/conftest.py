import os
from pathlib import Path

import pytest

from evofx.files import cache_folder


@pytest.fixture(scope="session", autouse=True)
def bundled_rates_only(tmp_path_factory):
    """No test reads or writes the user's own downloads, but compiled code stays where it is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NUMBA_CACHE_DIR", os.environ.get("NUMBA_CACHE_DIR", str(cache_folder())))
        patch.setenv("EVOFX_CACHE_DIR", str(tmp_path_factory.mktemp("downloads")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of publishers' files, which their licences keep out of this repository."""
    folder = Path(os.environ.get("EVOFX_TEST_FILES", Path(__file__).parents[2] / "shared"))
    if not (folder / "exports").is_dir():
        pytest.skip("the publishers' files are not on this machine")
    return folder
