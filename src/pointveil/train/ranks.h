#pragma once

#include <memory>

#include "pointveil/core/context.h"

namespace pointveil {

/// If mpirun or srun started this process as one of several, it joins them: the calling thread's
/// context has their collective until the end of the scope. A process may do so once.
///
/// A scope that ends by an exception does not wait for the others. The process must then exit with
/// a failure, which has the launcher end them.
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
