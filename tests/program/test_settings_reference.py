"""docs/settings.md is what the declarations generate, and names every key of a recipe."""

import re
import subprocess

import pytest
from helpers import BUILD, ROOT, ok

PAGE = (ROOT / "docs/settings.md").read_text()


def test_the_committed_page_is_current():
    program = BUILD / "pointveil_settings_reference"
    generated = subprocess.run([program], check=True, capture_output=True, text=True).stdout
    assert generated == PAGE, "run `make docs`"


def keys_under(heading):
    """The keys in a component's table, and those that it shares with another by a link."""
    text = re.split(r"(?m)^#+ ", re.split(rf"(?m)^#+ {heading}\n", PAGE)[1])[0]
    shared = "".join(re.findall(r"(?m)^As for .*", text))
    return sorted(re.findall(r"(?m)^\| `(\w+)`", text) + re.findall(r"`(\w+)`", shared))


@pytest.mark.parametrize(
    ("name", "kind"),
    [("umae", "Shapes"), ("msp", "Scenes"), ("3detr-scannet", "Frames"), ("centerpoint", "Frames")],
)
def test_it_lists_each_key_of_a_recipe_once(name, kind):
    recipe = ok("recipes", name)
    assert keys_under(kind) == sorted(recipe["input"])
    assert keys_under("Train") == sorted(recipe["train"])
    for section in (recipe["encoder"], recipe["task"]):
        assert keys_under(section.pop("name")) == sorted(section)
