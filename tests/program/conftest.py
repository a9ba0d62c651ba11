import pytest
from helpers import SHARED, TINY, ok, write_shapes


@pytest.fixture(scope="session")
def shared():
    if SHARED is None:
        pytest.skip("POINTVEIL_TEST_DATA is not set")
    return SHARED


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    return write_shapes(tmp_path_factory.mktemp("shapes"))


@pytest.fixture(scope="session")
def run(shapes, tmp_path_factory):
    """A finished run. Tests that change it take a copy."""
    folder = tmp_path_factory.mktemp("runs") / "tiny"
    ok("pretrain", shapes, *TINY, "--steps", 20, "--out", folder)
    return folder
