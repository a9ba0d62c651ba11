"""The help pages, and the hints that a wrong command line gets."""

import functools
import re

import pytest
from helpers import TINY, call, ok, refused


def entries(page):
    """Maps each command, argument or option that a help page lists to its help text."""
    listed = {}
    for section in re.split(r"\n(?=[A-Z][\w -]*:\n)", page)[1:]:
        title, body = section.split("\n\n")[0].split(":\n", 1)
        if title == "Examples":
            continue
        for entry in re.split(r"\n(?= {2,8}\S)", body.rstrip()):
            name, text = re.fullmatch(r"(?s) +(.*?)(?:(?:  +|\n +)(.*))?", entry).groups("")
            listed[name.strip()] = " ".join(text.split())
    return listed


@functools.cache
def help_page(*command):
    result = call(*command, "--help")
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def commands():
    return [name for name in entries(help_page()) if not name.startswith("-")]


def flags(command):
    return set(re.findall(r"--[a-z-]+", " ".join(entries(help_page(command)))))


def test_every_command_has_examples():
    assert {"pretrain", "probe", "embed", "resume", "info", "recipes"} <= set(commands())
    for command in commands():
        examples = help_page(command).split("Examples:\n")[1].splitlines()
        assert examples and all(line.startswith(f"  pointveil {command}") for line in examples)
        assert set(re.findall(r"--[a-z-]+", " ".join(examples))) <= flags(command)


def test_every_option_has_a_sentence_and_a_default():
    for command in [(), *((name,) for name in commands())]:
        listed = entries(help_page(*command))
        assert len(listed) == 2 if command == ("models",) else len(listed) >= 7, command
        for name, text in listed.items():
            assert re.fullmatch(r"[A-Z]\S*( \S+){2,}\.", text), (command, name)
            if re.match(r"--[a-z-]+ \S", name):
                assert "Default: " in text or text.endswith("Required."), (command, name)
            assert not re.search("TEXT|INT|FLOAT", name), (command, name)


def test_help_fits_a_terminal():
    for command in commands():
        page = help_page(command).split("Examples:")[0]
        assert max(map(len, page.splitlines())) <= 80, command


@pytest.mark.parametrize(
    ("command", "absent", "present"),
    [
        ("pretrain", "--label-field --map --classes", "--unit --colour-bits"),
        ("embed", "--label-field --map --views", "--unit --tile-points"),
        ("reconstruct", "--label-field --map", "--unit --up"),
        ("fewshot", "--label-field --map --unit --colour-bits", "--up --variant"),
        ("info", "--colour-bits --device", "--label-field --map"),
        ("finetune", "--votes", "--label-field --map --no-hold-out"),
    ],
)
def test_a_command_shows_only_the_options_that_apply(command, absent, present):
    assert not flags(command) & set(absent.split())
    assert flags(command) >= set(present.split())


def test_the_tasks_and_heads_are_listed():
    listed = entries(help_page("finetune"))
    assert "segment: Semantic segmentation" in listed["--task classify|parts|segment|detect"]
    assert "(VoteNet)" in listed["--head votenet|groupfree|3detr|second|centerpoint"]


def test_shared_flags_are_accepted_where_they_are_not_shown(run, shapes, tmp_path):
    field = ("--label-field", "label")
    ok("pretrain", shapes, *TINY, *field, "--steps", 0, "--out", tmp_path / "run")
    ok("embed", run, shapes / "test_points.npy", *field, "--out", tmp_path / "x.npy")
    ok("reconstruct", run, shapes / "test_points.npy", *field, "--out", tmp_path / "x.html")
    episode = ("--ways", 2, "--shots", 1, "--episodes", 1, "--steps", 0)
    ok("fewshot", run, shapes, *episode, *field, "--unit", "mm")
    ok("info", shapes, "--colour-bits", 8)


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("eval run data", "unknown command 'eval': did you mean 'evaluate'?"),
        ("pretrian x", "did you mean 'pretrain'?"),
        ("pretrain x --out y --lr 0.01", "'--lr': did you mean '--set train.rate=...'?"),
        ("pretrain x --out y -lr 0.01", "did you mean '--set train.rate=...'?"),
        ("finetune x --learning-rate=0.01", "did you mean '--set train.rate=...'?"),
        ("pretrain x --out y --mask-ratio 0.5", "did you mean '--set task.mask_ratio=...'?"),
        ("pretrain x --out y --num-points 9", "did you mean '--set input.points=...'?"),
        ("pretrain x --out y --batch-size 2", "did you mean '--batch'?"),
        ("pretrain x --out y --step 1", "did you mean '--steps'?"),
        ("pretrain x --output y", "did you mean '--out'?"),
        ("pretrain x -o y", "did you mean '--out'?"),
        ("predict run x -o y", "did you mean '--out'?"),
        ("evaluate run x --tta 4", "did you mean '--votes' or '--views'?"),
        ("evaluate run x --lr 0.01", "'--lr': see 'pointveil evaluate --help'"),
        ("pretrain x --out y --classes 2", "'--classes': see 'pointveil pretrain --help'"),
        ("finetune x --mask-ratio 0.5", "'--mask-ratio': see 'pointveil finetune --help'"),
        ("finetune x --out y --task segmnet", "unknown --task 'segmnet': did you mean 'segment'?"),
        ("embed run x --out y.npy --map 1=2", "unknown option '--map'"),
        ("info x --unit feet", "unknown --unit 'feet'"),
        ("info x y", "'y' is one argument too many"),
        ("pretrain x", "--out is required"),
        ("pretrain -- x", "--out is required"),
        ("--verison", "did you mean '--version'?"),
    ],
)
def test_a_wrong_guess_is_refused_with_the_right_name(words, hint, tmp_path):
    assert hint in refused(2, *words.split(), cwd=tmp_path)
    assert not list(tmp_path.iterdir())
