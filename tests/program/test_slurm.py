"""examples/slurm.sbatch, with stand-ins for Slurm's commands."""

import os
import re
import signal
import subprocess

import pytest
from helpers import ROOT, wait_until

SCRIPT = ROOT / "examples/slurm.sbatch"
MOCKS = {
    # Like the ranks, it takes a while to save once it is asked to stop.
    "srun": """trap 'sleep 0.2; echo saved >> calls; exit $STATUS_WHEN_STOPPED' TERM
echo "srun $*" >> calls
[ -z "$STATUS_AT_ONCE" ] || exit $STATUS_AT_ONCE
echo $$ > pid.new && mv pid.new pid
for _ in $(seq 600); do sleep 0.05; done""",
    "scancel": 'echo "scancel $*" >> calls; kill -TERM $(cat pid)',
    "scontrol": 'echo "scontrol $*" >> calls',
}


def submit(folder, **env):
    for name, text in MOCKS.items():
        (folder / name).write_text(f"#!/bin/bash\n{text}\n")
        (folder / name).chmod(0o755)
    env |= {"PATH": f"{folder}:{os.defpath}", "SLURM_JOB_ID": "42", "SLURM_CPUS_PER_TASK": "8"}
    command = ["bash", SCRIPT, "data", "run"]
    return subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.PIPE)


def calls(folder):
    return (folder / "calls").read_text().splitlines()


@pytest.mark.parametrize("status", [0, 1, 2])
def test_a_job_that_ends_in_time_keeps_its_status_and_is_not_requeued(status, tmp_path):
    assert submit(tmp_path, STATUS_AT_ONCE=str(status)).wait(timeout=30) == status
    [srun] = calls(tmp_path)
    assert "--cpus-per-task=8" in srun.split(" pointveil ")[0]


@pytest.mark.parametrize(("status", "requeued"), [(1, ["scontrol requeue 42"]), (0, [])])
def test_at_its_time_limit_a_job_saves_and_is_requeued_unless_done(status, requeued, tmp_path):
    [name] = re.findall(r"^#SBATCH --signal=B:(\w+)@\d+$", SCRIPT.read_text(), re.MULTILINE)
    job = submit(tmp_path, STATUS_WHEN_STOPPED=str(status))
    wait_until((tmp_path / "pid").exists, job)
    job.send_signal(getattr(signal, f"SIG{name}"))
    assert job.wait(timeout=30) == 0
    assert calls(tmp_path)[1:] == ["scancel --signal=TERM 42", "saved", *requeued]
