import html
import json
import os
import re
import shutil
import subprocess

import pytest
from helpers import CLASSIFY, ok, refused, write_shapes
from scans import SEGMENT

HOSTILE = "</script><b>x"

# Runs after the page's own script, uses its first canvas as a user would, and reports.
INSPECTOR = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const painted = (c) => c.getContext("2d").getImageData(0, 0, c.width, c.height).data.some((v) => v);
const seen = { errors, painted: all("canvas").map(painted), text: main.innerText };
for (const tag of ["b", "circle", "polyline"]) seen[tag] = all(tag).length;
const canvas = all("canvas")[0];
if (canvas) {
  const acts = [
    () => canvas.dispatchEvent(new PointerEvent("pointermove", { buttons: 1, movementX: 50 })),
    () => canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: -300 })),
    () => all("input").forEach((box) => box.click()),
  ];
  const after = (act) => (act(), canvas.toDataURL());
  seen.views = new Set([canvas.toDataURL(), ...acts.map(after)]).size;
}
document.body.replaceChildren(html("output", {}, JSON.stringify(seen)));
</script>"""
WATCHER = "<script>const errors = []; onerror = (text) => errors.push(text);</script>"


@pytest.fixture
def visit(tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("Chromium is not installed")

    def inspect(page):
        text = page.read_text()
        assert not re.search(r"(src|href)=", text)
        copy = tmp_path / "inspected.html"
        copy.write_text(text.replace("<main>", WATCHER + "<main>", 1) + INSPECTOR)
        flags = [
            "--headless",
            "--disable-gpu",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ]
        flags += [f"--user-data-dir={tmp_path / 'browser'}"] + ["--no-sandbox"] * (
            os.geteuid() == 0
        )
        dom = subprocess.check_output(
            [browser, *flags, "--dump-dom", copy.as_uri()],
            text=True,
            timeout=120,
            env=os.environ | {"LD_PRELOAD": ""},  # a sanitizer would hang the browser
        )
        seen = json.loads(html.unescape(re.search("<output>(.*)</output>", dom)[1]))
        assert (seen["errors"], seen["b"]) == ([], 0)
        assert all(seen["painted"])
        assert not seen["painted"] or seen["views"] == 4
        return seen

    return inspect


def test_a_report_shows_scores_and_pictures_and_keeps_names_as_text(visit, tmp_path):
    data = write_shapes(tmp_path / "data")
    (data / "classes.txt").write_text(f"{HOSTILE}\n=1+1\n__proto__\n")
    ok("finetune", data, *CLASSIFY, "--steps", 5, "--out", tmp_path / "run")
    ok("evaluate", tmp_path / "run", data)
    seen = visit(tmp_path / "run/report.html")
    assert len(seen["painted"]) == 2 + 9
    assert seen["polyline"] == 3
    for text in (HOSTILE, "=1+1", "__proto__", "Truth", "Prediction", "principal components"):
        assert text in seen["text"]


def test_a_report_of_scans_shows_truth_beside_prediction(visit, segmenter, survey, tmp_path):
    run = shutil.copytree(segmenter, tmp_path / "run")
    ok("evaluate", run, survey)
    seen = visit(run / "report.html")
    assert len(seen["painted"]) == 2 + 9
    assert "c.laz" in seen["text"]


def test_a_shapes_reconstruction_has_each_scale_masked_both_ways(visit, run, shapes, tmp_path):
    command = ("reconstruct", run, shapes, "--index", 4, "--out", tmp_path / "a.html")
    ok(*command, "--mask-ratio", 0.5)
    seen = visit(tmp_path / "a.html")
    assert len(seen["painted"]) == 9
    visible = [int(count) for count in re.findall(r"(\d+) of \d+ tokens visible", seen["text"])]
    assert visible[:3] == [8, 4, 2]
    assert visible[3] > visible[4] > visible[5] == 2
    assert "exists" in refused(2, *command)


def test_a_scans_reconstruction_has_its_cubes(visit, scene_run, segmenter, survey, tmp_path):
    ok("reconstruct", scene_run, survey / "test/c.laz", "--out", tmp_path / "a.html")
    seen = visit(tmp_path / "a.html")
    assert len(seen["painted"]) == 3
    assert "masked cubes" in seen["text"]
    assert "likeliest bins" in seen["text"]
    other = ("--out", tmp_path / "b.html")
    assert "reconstructs nothing" in refused(2, "reconstruct", segmenter, survey, *other)


def test_a_comparison_has_a_dot_for_each_run(visit, scene_run, survey, tmp_path):
    options = ("--from", scene_run, "--steps", 1, "--seeds", 2, "--labels", "9/scene,all")
    result = ok("compare", survey, *SEGMENT, *options, "--out", tmp_path / "cmp")
    seen = visit(tmp_path / "cmp/report.html")
    assert (seen["circle"], seen["polyline"]) == (8, 2)
    assert result["rows"][0]["verdict"] in seen["text"]


def test_a_detectors_report_draws_true_and_found_boxes(visit, detector, yards, tmp_path):
    run = shutil.copytree(detector, tmp_path / "run")
    ok("evaluate", run, yards)
    seen = visit(run / "report.html")
    assert len(seen["painted"]) == 4 + 6
    for picture in json.loads((run / "scores.json").read_text())["pictures"]:
        assert {layer["name"] for layer in picture if layer["lines"]} == {"crate", "post"}
    assert "ap bev" in seen["text"]
