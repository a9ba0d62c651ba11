#include "pointveil/train/ranks.h"

#include <cstdlib>

#include "pointveil/core/error.h"
#include "pointveil/core/text.h"

namespace pointveil {
namespace {

/// Returns the world size that mpirun or srun has put in the environment, or 1 without a launcher.
int64_t launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* count = std::getenv(name)) return number_in<int64_t>(count).value_or(1);
  }
  return 1;
}

}  // namespace

RanksScope::RanksScope() : scope_(joined_context()) {}

RanksScope::Joined RanksScope::join() {
  const int64_t launched = launched_ranks();
  if (launched == 1) return {};
  if constexpr (POINTVEIL_MPI != 0) {
    Joined joined = join_by_mpi();
    if (joined.ranks->size() == launched) return joined;
    throw UsageError("{} processes were started, but MPI joins {}: use srun --mpi=pmix, or mpirun",
                     launched, joined.ranks->size());
  }
  throw UsageError(
      "this build has no MPI: start one process, not {}, or build with -DPOINTVEIL_MPI=ON",
      launched);
}

Context RanksScope::joined_context() const {
  Context joined = context();
  if (joined_.ranks != nullptr) joined.collective = joined_.ranks.get();
  joined.local_rank = joined_.local_rank;
  return joined;
}

}  // namespace pointveil
