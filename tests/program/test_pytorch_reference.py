"""The C++ models against their PyTorch yardsticks."""

import subprocess
from unittest import mock

import msp
import msp_data
import point_umae as reference
import pytest
import torch
from helpers import BUILD, ok
from safetensors.torch import load_file, save_file


def shared_state(model):
    return {k: v for k, v in model.state_dict().items() if "num_batches_tracked" not in k}


def relative_error(actual, expected):
    return ((actual - expected).norm() / expected.norm()).item()


def run_in(dtype, model, *inputs, scales):
    """The reference casts to float32 after its autocast regions; here it keeps to `dtype`."""
    scales = [
        {key: x.to(dtype) if x.is_floating_point() else x for key, x in scale.items()}
        for scale in scales
    ]
    with mock.patch.object(torch.Tensor, "float", lambda x: x):
        return model(*(x.to(dtype) for x in inputs), scales)


def errors(recipe, preset, seed, dtype, folder):
    torch.manual_seed(seed)
    model = reference.PointUMAE(preset).to(dtype)
    with torch.no_grad():  # so that no bias or norm weight hides behind its initial 0 or 1
        for vector in (p for p in model.parameters() if p.dim() == 1):
            vector += 0.002 * torch.randn_like(vector)
    clouds = torch.rand(2, preset.points, 3) * 2 - 1
    given, dumped = folder / "in.safetensors", folder / "out.safetensors"
    save_file({"clouds": clouds, **shared_state(model)}, given)
    subprocess.run([BUILD / "pointveil_dump_step", recipe, given, dumped], check=True)
    ours = load_file(dumped)

    # Only the order of the centres, which is the mask, is taken from the C++ side.
    centres = ours["centres"].float()
    sampled = reference.gather(clouds, reference.farthest_points(clouds, preset.patches[0]))
    assert torch.equal(centres.sort(1).values, sampled.sort(1).values)
    near = reference.knn(centres.double(), clouds.double(), preset.neighbours[0])[1]
    patches = reference.gather(clouds, near) - centres.unsqueeze(2)
    scales = reference.plan_scales(centres[:, : preset.patches[0] // 4], preset, 0.25)
    for i, scale in enumerate(scales[1:], 1):
        # These are float32 on both sides. Once checked, they must not round differently.
        ranked, order = scale["weights"].sort(-1, descending=True)
        torch.testing.assert_close(ours[f"weights{i}"], ranked, atol=1e-5, rtol=0)
        scale.update(sources=scale["sources"].gather(-1, order), weights=ours[f"weights{i}"])
    loss = run_in(dtype, model, patches, centres, scales=scales)
    loss.backward()

    # In evaluation mode, with the running statistics that the step above left.
    patches, _, scales = reference.patchify(clouds, preset, 0)
    tokens = run_in(dtype, model.eval().encoder, patches, scales=scales)
    features = torch.cat([tokens.amax(1), tokens.mean(1)], 1)

    gradients = {name: p.grad for name, p in model.named_parameters()}
    whole = torch.cat([g.flatten() for g in gradients.values()])
    floor = 0.01 * whole.norm()  # a bias just before a batch norm has no gradient but rounding
    return {
        "loss": relative_error(ours["loss"], loss),
        "features": relative_error(ours["features"], features),
        "gradient": relative_error(torch.cat([ours[name].flatten() for name in gradients]), whole),
        **{n: ((ours[n] - g).norm() / (g.norm() + floor)).item() for n, g in gradients.items()},
    }


SIZES = [("umae-small", "small", 0), ("umae-small", "small", 1), ("umae", "paper", 0)]


@pytest.mark.parametrize(("recipe", "size", "seed"), SIZES)
def test_the_loss_and_every_gradient_agree_in_float64(recipe, size, seed, tmp_path):
    # Among a million ReLUs and maxima, float32 rounding turns one in most batches. The gradients of
    # the float32 kernels are compared with those of these reference ops in tests/conformance/.
    found = errors(recipe, reference.PRESETS[size], seed, torch.float64, tmp_path)
    assert found.pop("features") < 1e-5  # each side has its own float32 interpolation weights
    assert max((error, name) for name, error in found.items())[0] < 1e-8, found


@pytest.mark.parametrize(("recipe", "size", "seed"), SIZES)
def test_the_loss_and_features_of_the_float32_kernels_agree(recipe, size, seed, tmp_path):
    found = errors(recipe, reference.PRESETS[size], seed, torch.float32, tmp_path)
    assert found["loss"] < 1e-4 and found["features"] < 1e-4


def test_masked_shape_prediction_agrees_from_points_to_gradients(tmp_path):
    torch.manual_seed(0)
    model = msp.ShapePrediction()
    clouds = torch.rand(2, 2500, 3) * torch.tensor([50, 50, 6])
    attributes = torch.cat([torch.rand(2, 2500, 4), torch.randint(1, 4, (2, 2500, 2))], 2)
    given, dumped, recipe = tmp_path / "in", tmp_path / "out", tmp_path / "recipe.yaml"
    recipe.write_text("like: msp-small\ninput: { voxel: 1, colour: false }")
    save_file({"clouds": clouds, "attributes": attributes, **shared_state(model)}, given)
    subprocess.run([BUILD / "pointveil_dump_step", recipe, given, dumped], check=True)
    ours = load_file(dumped)

    # Only the augmentation, the mask and the choice of keypoints are taken from the C++ side.
    crops = []
    for i in range(2):
        xyz = ours[f"xyz{i}"]
        masked, visible, hidden = (
            torch.cdist(ours[f"{name}{i}"].double(), xyz.double()).argmin(1)
            for name in ("all_hidden", "visible", "hidden")
        )
        is_hidden = torch.isin(torch.arange(len(xyz)), masked)
        crops.append(msp_data.Crop(xyz, ours[f"attributes{i}"], is_hidden, visible, hidden))
    loss = model(msp_data.collate(crops))
    loss.backward()
    assert relative_error(ours["loss"], loss) < 1e-5
    gradients = {name: p.grad for name, p in model.named_parameters() if p.requires_grad}
    whole = [torch.cat([side[name].flatten() for name in gradients]) for side in (ours, gradients)]
    assert relative_error(*whole) < 1e-3


def test_a_saved_model_loads_into_the_reference(shapes, tmp_path):
    ok("pretrain", shapes, "--steps", 1, "--batch", 2, "--out", tmp_path)
    model = reference.PointUMAE(reference.PRESETS["small"])
    weights = load_file(tmp_path / "model.safetensors")
    assert weights.keys() == shared_state(model).keys()
    model.load_state_dict(weights)

    facts = ok("info", tmp_path)
    assert facts["parameters"] == sum(p.numel() for p in model.parameters())
    products = []
    for layer in (m for m in model.modules() if isinstance(m, torch.nn.Linear)):
        layer.register_forward_hook(lambda m, _, out: products.append(out.numel() * m.in_features))
    patches, _, scales = reference.patchify(torch.rand(1, 1024, 3), reference.PRESETS["small"], 0)
    model.encoder(patches, scales)
    assert facts["multiply_adds"] == sum(products)
