#!/bin/bash
# Pre-trains on 16 GPUs: sbatch examples/slurm.sbatch DATA RUN. Shortly before its time limit the job
# saves a checkpoint and requeues itself, and the next job resumes from it.
#SBATCH --job-name=pointveil
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=8
#SBATCH --time=24:00:00
# This only permits requeueing: Slurm does not itself requeue a job that runs out of time.
#SBATCH --requeue
#SBATCH --open-mode=append
# Two minutes before the time limit, Slurm signals this script, but not the ranks.
#SBATCH --signal=B:USR1@120
set -euo pipefail

# The cache is fastest on the node's local disk.
export POINTVEIL_CACHE=${TMPDIR:-/var/tmp}

out_of_time=false
stop_ranks() {
  out_of_time=true
  # The ranks save a checkpoint and stop. If the signal fails, the run resumes from an earlier one.
  scancel --signal=TERM "$SLURM_JOB_ID" || kill "$step" || true
}
trap stop_ranks USR1

# Not every version of srun inherits --cpus-per-task. It runs in the background, because the shell
# would otherwise handle the signal only after srun had ended.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --mpi=pmix --kill-on-bad-exit \
  pointveil pretrain --recipe umae --out "$2" -- "$1" &
step=$!

status=0
wait "$step" || status=$?
if $out_of_time; then
  # The signal ended the first wait. A run that finished meanwhile is not requeued.
  wait "$step" || exec scontrol requeue "$SLURM_JOB_ID"
  status=0
fi
exit "$status"
