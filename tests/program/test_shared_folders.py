"""Several jobs in one folder, on file systems with and without locks."""

import errno
import os
import signal
import subprocess
import time

import pytest
from helpers import ROOT, TINY, TOOLS, call, model_bytes, ok, start
from scans import landscape, write_las


@pytest.fixture(scope="module")
def no_flock(tmp_path_factory):
    library = tmp_path_factory.mktemp("shim") / "no_flock.so"
    source = ROOT / "tests/support/no_flock.c"
    subprocess.run([TOOLS / "clang", "-shared", "-fPIC", source, "-o", library], check=True)
    return {"LD_PRELOAD": str(library), "FLOCK_ERRNO": str(errno.ENOSYS)}


@pytest.fixture(params=["with locks", "without locks"])
def env(request, no_flock):
    return no_flock if request.param == "without locks" else {}


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_training_goes_on_without_locks_and_says_so(code, no_flock, run, shapes, tmp_path):
    env = no_flock | {"FLOCK_ERRNO": str(code)}
    for words in (("pretrain", shapes, *TINY, "--steps", 20, "--out"), ("resume",)):
        result = call(*words, tmp_path, env=env)
        assert result.returncode == 0 and result.stderr.count("cannot lock files") == 1
        assert model_bytes(tmp_path) == model_bytes(run)
        (tmp_path / "model.safetensors").unlink()


def drafts_in(folder):
    return list(folder.glob("*.pointveil-draft"))


def paused_while_writing(command, out, env):
    """A job that is stopped with a draft that has content."""
    for _ in range(10):
        job = start(*command, env=env)
        while job.poll() is None:
            time.sleep(0.001)
            if not drafts_in(out):
                continue
            job.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, job.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            if any(draft.stat().st_size > 0 for draft in drafts_in(out)):
                return job
            job.send_signal(signal.SIGCONT)
    pytest.fail("the job was never seen writing")


@pytest.fixture
def labelling(segmenter, tmp_path):
    write_las(tmp_path / "in/a.las", *landscape(0, side=120))
    (tmp_path / "out").mkdir()
    options = ("--out", tmp_path / "out", "--format", "csv", "--overwrite")
    return ("predict", segmenter, tmp_path / "in", *options)


def test_two_jobs_on_one_folder_both_finish(labelling, env, tmp_path):
    first = paused_while_writing(labelling, tmp_path / "out", env)
    try:
        ok(*labelling, env=env)
        of_second = (tmp_path / "out/a.csv").read_bytes()
    finally:
        first.send_signal(signal.SIGCONT)
    stderr = first.communicate()[1]
    assert first.returncode == 0, stderr
    assert [path.read_bytes() for path in (tmp_path / "out").iterdir()] == [of_second]


def test_the_draft_of_a_killed_job_is_removed(labelling, env, tmp_path):
    killed = paused_while_writing(labelling, tmp_path / "out", env)
    killed.kill()
    killed.communicate()
    (tmp_path / f"out/a.csv.{killed.pid}.pointveil-draft").touch()  # as release 0.1.0 names them
    assert len(drafts_in(tmp_path / "out")) == 2
    ok(*labelling, env=env)
    assert not drafts_in(tmp_path / "out")


def test_the_draft_of_another_host_is_removed_only_when_long_idle(shapes, env, tmp_path):
    fresh, idle = (tmp_path / f"scores.json.7-elsewhere-{n}.pointveil-draft" for n in range(2))
    for draft in (fresh, idle):
        draft.write_text("{")
    os.utime(idle, (0, time.time() - 7200))
    ok("pretrain", shapes, *TINY, "--steps", 0, "--out", tmp_path, env=env)
    assert drafts_in(tmp_path) == [fresh]
