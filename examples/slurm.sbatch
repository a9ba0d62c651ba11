#!/bin/bash
# Pre-trains on 16 GPUs: sbatch examples/slurm.sbatch DATA RUN. A requeued job goes on where it stopped.
#SBATCH --job-name=pointveil
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=8
#SBATCH --time=24:00:00
#SBATCH --requeue
# Two minutes before the limit, the ranks are asked to save and stop.
#SBATCH --signal=TERM@120
set -euo pipefail

# The cache is best on a disk of the node's own.
export POINTVEIL_CACHE=${TMPDIR:-/var/tmp}

srun --mpi=pmix --kill-on-bad-exit pointveil pretrain --recipe umae --out "$2" -- "$1"
