#pragma once

#include <memory>

#include "pointveil/core/context.h"

namespace pointveil {

/// Joins the process group, if mpirun or srun started this process as one of several. Until the end
/// of the scope, the calling thread's `Context` has the group's `Collective`. A process can join
/// only once. Without a launcher this does nothing, and MPI is not loaded.
///
/// A scope that ends with an exception does not wait for the other ranks. The process must then
/// exit with a failure status, so that the launcher kills them.
class RanksScope {
 public:
  RanksScope();

 private:
  struct Joined {
    std::unique_ptr<Collective> ranks;
    LocalRank local_rank;
  };
  static Joined join();
  static Joined join_by_mpi();
  Context joined_context() const;

  Joined joined_ = join();
  ContextScope scope_;
};

}  // namespace pointveil
