"""The ops on torch tensors, against plain PyTorch and SciPy."""

import pytest
import torch
from scipy.optimize import linear_sum_assignment

from pointveil import ops


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_knn_ball_query_and_fps_agree_with_brute_force():
    xyz, queries = torch.rand(3, 500).T, torch.rand(40, 3)  # not contiguous
    distances = (queries[:, None] - xyz).square().sum(2)
    indices, squared = ops.nearest_neighbours(queries, xyz, 5)
    expected = distances.topk(5, largest=False)
    assert torch.equal(indices, expected.indices) and torch.allclose(squared, expected.values)
    assert torch.equal(
        ops.ball_query(queries, xyz, 0.4, 3)[0], (distances[0] < 0.16).nonzero()[:3, 0]
    )

    chosen = [0]
    while len(chosen) < 20:
        chosen.append(int((xyz[:, None] - xyz[chosen]).square().sum(2).amin(1).argmax()))
    assert ops.farthest_points(xyz, 20).tolist() == chosen

    voxels, inverse = ops.voxelise(4 * xyz)
    assert torch.equal(voxels[inverse], (4 * xyz).long()) and len(voxels) == len(
        voxels.unique(dim=0)
    )
    assert (
        ops.shape_context(torch.zeros(1, 3), torch.tensor([[0.1, 0.2, 0.3], [5, 0, 0]]), 1, 2).sum()
        == 2
    )


def test_distances_have_the_gradients_of_their_definitions():
    a, b = torch.rand(4, 9, 3, requires_grad=True), torch.rand(4, 9, 3, requires_grad=True)
    squared = (a[:, :, None] - b[:, None]).square().sum(3)
    matches = [linear_sum_assignment(one.detach())[1].tolist() for one in squared]
    assert ops.cheapest_assignment(squared).tolist() == matches
    for op, expected in {
        ops.chamfer_distance: squared.amin(1).mean(1) + squared.amin(2).mean(1),
        ops.chamfer_l1_distance: (squared.amin(1).sqrt() + squared.amin(2).sqrt()).mean(1) / 2,
        ops.earth_movers_distance: squared.gather(2, torch.tensor(matches)[..., None]).mean((1, 2)),
    }.items():
        torch.testing.assert_close(op(a, b), expected)
        torch.testing.assert_close(
            torch.autograd.grad(op(a, b).sum(), (a, b)),
            torch.autograd.grad(expected.sum(), (a, b), retain_graph=True),
        )


def test_interpolation_and_boxes_are_differentiable():
    xyz, features = torch.rand(8, 3), torch.rand(8, 2, requires_grad=True)
    torch.testing.assert_close(ops.interpolate(features, xyz, xyz), features, atol=1e-4, rtol=0)
    ops.interpolate(features, xyz, torch.rand(5, 3)).sum().backward()
    assert features.grad.sum() == pytest.approx(5 * 2)

    a, b = (torch.rand(2, 3, 7, dtype=torch.double) + torch.tensor([0, 0, 0, 1, 1, 1, 0])).unbind()
    assert torch.autograd.gradcheck(ops.paired_gious, (a.requires_grad_(), b.requires_grad_()))


def test_box_iou_and_nms_match_known_values():
    boxes = torch.tensor([[0.0, 0, 0, 2, 2, 2, 0], [0, 0, 1, 2, 2, 2, 0]])
    assert ops.box_ious(boxes, boxes)[0].tolist() == pytest.approx([1, 1 / 3])
    scores, groups = torch.tensor([0.1, 0.9]), torch.zeros(2, dtype=torch.long)
    assert ops.suppress(boxes, scores, groups, 0.5).tolist() == [1, 0]
    assert ops.suppress(boxes, scores, groups, 0.5, from_above=True).tolist() == [1]
    assert ops.points_in_boxes(torch.tensor([[0, 0, 1.5]]), boxes).tolist() == [[False], [True]]


def test_wrong_tensors_are_refused():
    xyz = torch.rand(5, 3)
    for wrong in (xyz.double(), xyz[:, :2], xyz[:0], xyz[None], xyz / 0):
        for op in (
            lambda x: ops.farthest_points(x, 2),
            lambda x: ops.nearest_neighbours(x, xyz, 2),
            lambda x: ops.ball_query(xyz, x, 1, 2),
            lambda x: ops.interpolate(xyz, xyz, x),
            lambda x: ops.shape_context(xyz, x, 1, 1),
            ops.voxelise,
        ):
            with pytest.raises(RuntimeError, match=r"must|not finite"):
                op(wrong)
