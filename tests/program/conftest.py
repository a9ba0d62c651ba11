import pytest
from boxes import detect, write_yards
from helpers import CLASSIFY, PARTS, SHARED, TINY, ok, write_shapes, write_tools
from scans import MSP, SEGMENT, write_survey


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


@pytest.fixture(scope="session")
def survey(tmp_path_factory):
    return write_survey(tmp_path_factory.mktemp("survey"))


@pytest.fixture(scope="session")
def segmenter(survey, tmp_path_factory):
    """A model of ground (2), trees (5) and buildings (6)."""
    folder = tmp_path_factory.mktemp("runs") / "segmenter"
    ok("finetune", survey, *SEGMENT, "--steps", 150, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def scene_run(survey, tmp_path_factory):
    """Pre-trained on the survey."""
    folder = tmp_path_factory.mktemp("runs") / "scenes"
    ok("pretrain", survey, *MSP, "--steps", 60, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def yards(tmp_path_factory):
    return write_yards(tmp_path_factory.mktemp("yards"))


@pytest.fixture(scope="session")
def detector(yards, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "detector"
    # Long enough to find every box, however the processor rounds.
    ok("finetune", yards, *detect("centerpoint"), "--steps", 1000, "--batch", 4, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def classifier(shapes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "classifier"
    ok("finetune", shapes, *CLASSIFY, "--out", folder)
    return folder


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    return write_tools(tmp_path_factory.mktemp("tools"))


@pytest.fixture(scope="session")
def part_labeller(tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "parts"
    ok("finetune", tools, *PARTS, "--out", folder)
    return folder
