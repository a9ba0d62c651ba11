"""One function for each command. Its keywords are the flags, and it returns what --json prints."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, Unpack

from pointveil import _native
from pointveil._listener import Listener
from pointveil._options import (
    Changes,
    Changing,
    Codes,
    Compute,
    Describing,
    Finetuning,
    Passes,
    PathLike,
    Training,
    Using,
)

type Result = dict[str, Any]
type Task = Literal["classify", "parts", "segment", "detect"]


def _text(value: object) -> str:
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Iterable):
        return ",".join(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _flags(options: Mapping[str, object]) -> Iterator[str]:
    """A value is joined to its flag, so that none is taken for another flag."""
    for name, value in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        if isinstance(value, Mapping):
            yield from (f"{flag}={key}={_text(one)}" for key, one in value.items())
        elif value is not None and _text(value):
            yield f"{flag}={_text(value)}"


def _run(command: str, arguments: Sequence[PathLike | None], **options: Any) -> Result:
    listener = Listener(options.pop("progress", None))
    words = [command, *_flags(options), "--", *(word for word in arguments if word is not None)]
    result: Result = json.loads(_native.run_command(list(map(os.fsencode, words)), listener))
    for warning in result.get("warnings", ()):
        listener.warn(warning)
    return result


def info(path: PathLike, **options: Unpack[Describing]) -> Result:
    """Describes a file, a data folder or a run."""
    return _run("info", [path], **options)


def pretrain(data: PathLike, *, out: PathLike, **options: Unpack[Training]) -> Result:
    """Trains an encoder on unlabelled data. The same call again resumes it."""
    return _run("pretrain", [data], out=out, **options)


def finetune(
    data: PathLike,
    *,
    task: Task,
    out: PathLike,
    from_: PathLike | None = None,
    labels: PathLike | None = None,
    hold_out: bool = True,
    **options: Unpack[Finetuning],
) -> Result:
    """Trains a model on labelled data, from the encoder of the run `from_` or from scratch."""
    return _run(
        "finetune",
        [data],
        task=task,
        out=out,
        from_=from_,
        labels=labels,
        hold_out=hold_out,
        **options,
    )


def compare(
    data: PathLike,
    *,
    task: Task,
    from_: PathLike,
    out: PathLike | None = None,
    labels: Sequence[PathLike] | None = None,
    seeds: int | None = None,
    longer: bool = False,
    **options: Unpack[Finetuning],
) -> Result:
    """Did pre-training help? Fine-tunes with and without it, for each of `labels`."""
    return _run(
        "compare",
        [data],
        task=task,
        from_=from_,
        out=out,
        labels=labels,
        seeds=seeds,
        longer=longer,
        **options,
    )


def resume(run: PathLike, *, data: PathLike | None = None, **options: Unpack[Compute]) -> Result:
    """Goes on from a run's last checkpoint."""
    return _run("resume", [run], data=data, **options)


def evaluate(
    run: PathLike,
    data: PathLike,
    *,
    classes: Codes | None = None,
    iou: float | None = None,
    **options: Unpack[Passes],
) -> Result:
    """Scores a model on held-out labels."""
    return _run("evaluate", [run, data], classes=classes, iou=iou, **options)


def predict(
    run: PathLike,
    *paths: PathLike,
    out: PathLike,
    format: str | None = None,
    min_score: float | None = None,
    keep: Codes | None = None,
    unlabelled: Codes | None = None,
    category: str | None = None,
    overwrite: bool = False,
    **options: Unpack[Passes],
) -> Result:
    """Labels files and folders. For arrays, see `load`."""
    return _run(
        "predict",
        [run, *paths],
        out=out,
        format=format,
        min_score=min_score,
        keep=keep,
        unlabelled=unlabelled,
        category=category,
        overwrite=overwrite,
        **options,
    )


def probe(
    run: PathLike,
    data: PathLike,
    *,
    classes: Codes | None = None,
    protocol: Literal["standardised", "paper"] | None = None,
    c: float | None = None,
    labels: PathLike | None = None,
    seed: int | None = None,
    **options: Unpack[Using],
) -> Result:
    """Scores a linear classifier on the frozen encoder, beside the same one untrained."""
    return _run(
        "probe",
        [run, data],
        classes=classes,
        protocol=protocol,
        c=c,
        labels=labels,
        seed=seed,
        **options,
    )


def fewshot(
    run: PathLike,
    data: PathLike,
    *,
    ways: int | None = None,
    shots: int | None = None,
    episodes: int | None = None,
    classes: Codes | None = None,
    best_epoch: bool = False,
    recipe: PathLike | None = None,
    size: Literal["use", "ignore"] | None = None,
    **options: Unpack[Changing],
) -> Result:
    """Fine-tunes and scores episodes of a few shapes."""
    return _run(
        "fewshot",
        [run, data],
        ways=ways,
        shots=shots,
        episodes=episodes,
        classes=classes,
        best_epoch=best_epoch,
        recipe=recipe,
        size=size,
        **options,
    )


def embed(
    run: PathLike,
    *paths: PathLike,
    out: PathLike,
    per_point: bool = False,
    tile_points: int | None = None,
    overwrite: bool = False,
    **options: Unpack[Using],
) -> Result:
    """Writes the features of files and folders. For arrays, see `load`."""
    return _run(
        "embed",
        [run, *paths],
        out=out,
        per_point=per_point,
        tile_points=tile_points,
        overwrite=overwrite,
        **options,
    )


def reconstruct(
    run: PathLike,
    path: PathLike,
    *,
    out: PathLike,
    index: int | None = None,
    seed: int | None = None,
    mask_ratio: float | None = None,
    overwrite: bool = False,
    **options: Unpack[Using],
) -> Result:
    """Writes a page with the input, its mask and the prediction."""
    return _run(
        "reconstruct",
        [run, path],
        out=out,
        index=index,
        seed=seed,
        mask_ratio=mask_ratio,
        overwrite=overwrite,
        **options,
    )


def reproduce(
    table: PathLike | None = None,
    *,
    data: PathLike | Mapping[str, PathLike] | None = None,
    out: PathLike | None = None,
    small: bool = False,
    dry_run: bool = False,
    pretrain_set: Mapping[str, object] | None = None,
    pretrain_steps: int | None = None,
    classes: Codes | None = None,
    labels: PathLike | None = None,
    **options: Unpack[Changing],
) -> Result:
    """Runs a paper's table. Without one, it lists them."""
    return _run(
        "reproduce",
        [table],
        data=data,
        out=out,
        small=small,
        dry_run=dry_run,
        pretrain_set=pretrain_set,
        pretrain_steps=pretrain_steps,
        classes=classes,
        labels=labels,
        **options,
    )


def recipes(name: PathLike | None = None, **options: Unpack[Changes]) -> Result:
    """Resolves a recipe. Without one, it lists them."""
    return _run("recipes", [name], **options)
