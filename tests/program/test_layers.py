import re

from helpers import ROOT


def test_a_layer_includes_only_those_that_it_links():
    source = ROOT / "src" / "pointveil"
    declared = re.findall(
        r"pointveil_layer\((\w+)(?: USES ([a-z ]+))?", (source / "CMakeLists.txt").read_text()
    )
    allowed = {}
    for layer, uses in declared:
        allowed[layer] = {layer}.union(*(allowed[used] for used in uses.split()))
    assert allowed.keys() == {path.name for path in source.iterdir() if path.is_dir()}
    for layer, layers in allowed.items():
        for path in filter(lambda p: p.is_file(), (source / layer).rglob("*")):
            assert set(re.findall(r'#include "pointveil/(\w+)/', path.read_text())) <= layers, path
