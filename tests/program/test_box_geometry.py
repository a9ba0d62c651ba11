"""The geometry of boxes against Shapely, and their matching against SciPy."""

import subprocess

import numpy as np
import pytest
import shapely
from boxes import plan
from helpers import BUILD
from safetensors.numpy import load_file, save_file
from scipy.optimize import linear_sum_assignment


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    rng = np.random.default_rng(0)

    def boxes():
        free = np.c_[rng.normal(size=(40, 3)), rng.uniform(0.1, 4, (40, 3)), rng.uniform(-7, 7, 40)]
        # On a lattice and at multiples of 45°, so that edges and corners coincide.
        turns = rng.integers(-4, 5, 30) * np.pi / 4
        snapped = np.c_[rng.integers(-2, 3, (30, 3)) / 2, rng.integers(1, 4, (30, 3)), turns]
        return np.r_[free, snapped].astype("f4")

    given = {"a": boxes(), "b": boxes(), "xyz": rng.normal(size=(300, 3)).astype("f4")}
    costs = [rng.normal(size=(20, 12, 30)), rng.integers(0, 4, (20, 12, 30))]
    given["costs"] = np.concatenate(costs).astype("f4")
    folder = tmp_path_factory.mktemp("boxes")
    save_file(given, folder / "in")
    subprocess.run([BUILD / "pointveil_dump_boxes", folder / "in", folder / "out"], check=True)
    return {key: values.astype("f8") for key, values in (given | load_file(folder / "out")).items()}


def overlaps(a, b):
    first, second = plan(a), plan(b)
    area = shapely.intersection(first, second, grid_size=1e-9).area
    faces = np.array([[box[2] - box[5] / 2, box[2] + box[5] / 2] for box in (a, b)])
    shared = area * max(0, faces[:, 1].min() - faces[:, 0].max())
    either = a[3:6].prod() + b[3:6].prod() - shared
    around = shapely.MultiPolygon([first, second]).envelope.area * np.ptp(faces)
    ground = area / (first.area + second.area - area)
    return ground, shared / either, shared / either - 1 + either / around


def test_overlaps_agree_with_shapely(results):
    expected = np.array([[overlaps(a, b) for b in results["b"]] for a in results["a"]])
    assert 0.3 < (expected[..., 1] > 0).mean() < 0.9
    for i, name in enumerate(("ground", "volume", "generalised")):
        np.testing.assert_allclose(results[name], expected[..., i], atol=1e-6)
    np.testing.assert_allclose(results["paired"], expected[..., 2].diagonal(), atol=1e-6)


def test_points_in_boxes_agree_with_shapely(results):
    x, y, z = results["xyz"].T
    expected = [
        shapely.contains_xy(plan(b), x, y) & (abs(z - b[2]) < b[5] / 2) for b in results["a"]
    ]
    assert np.sum(expected) > 1000
    assert np.array_equal(results["inside"], expected)


def test_matches_cost_what_scipys_do(results):
    for costs, columns in zip(results["costs"], results["matches"].astype(int), strict=True):
        assert len(set(columns)) == len(costs)
        least = costs[linear_sum_assignment(costs)].sum()
        assert costs[np.arange(len(costs)), columns].sum() == pytest.approx(least)
