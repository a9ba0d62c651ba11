#include "pointveil/train/ranks.h"

#include <sched.h>

#include <chrono>
#include <thread>

#include "pointveil/core/threads.h"
#include "pointveil/train/mpi/library.h"
#include "pointveil/train/mpi/nccl.h"

namespace pointveil {
namespace {

MPI_Datatype mpi_type(at::ScalarType type) {
  static const std::map<at::ScalarType, MPI_Datatype> types{{at::kFloat, MPI_FLOAT},
                                                            {at::kDouble, MPI_DOUBLE},
                                                            {at::kLong, MPI_INT64_T},
                                                            {at::kByte, MPI_UINT8_T}};
  return types.at(type);
}

/// MPI's own failures end the job.
class MpiRanks final : public Collective {
 public:
  MpiRanks() {
    int granted = 0;  // a GPU's backward pass calls from a thread of its own, while ours waits
    POINTVEIL_LOADED(MPI_Init_thread)(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
    POINTVEIL_LOADED(MPI_Comm_rank)(MPI_COMM_WORLD, &rank_);
    POINTVEIL_LOADED(MPI_Comm_size)(MPI_COMM_WORLD, &size_);
  }
  ~MpiRanks() override {
    if (std::uncaught_exceptions() == 0) POINTVEIL_LOADED(MPI_Finalize)();
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;

  int64_t rank() const override { return rank_; }
  int64_t size() const override { return size_; }

  void sum(const Tensor& values) override {
    if constexpr (POINTVEIL_CUDA != 0) {
      if (values.is_cuda()) return sum_by_nccl(values, *this);
    }
    const Tensor staged = values.detach().cpu().contiguous();
    POINTVEIL_LOADED(MPI_Allreduce)(MPI_IN_PLACE, staged.data_ptr(),
                                    static_cast<int>(staged.numel()),
                                    mpi_type(staged.scalar_type()), MPI_SUM, MPI_COMM_WORLD);
    if (staged.data_ptr() != values.data_ptr()) values.detach().copy_(staged);
  }

  void meet() override {
    MPI_Request request = MPI_REQUEST_NULL;
    POINTVEIL_LOADED(MPI_Ibarrier)(MPI_COMM_WORLD, &request);
    for (int done = 0; POINTVEIL_LOADED(MPI_Test)(&request, &done, MPI_STATUS_IGNORE), done == 0;)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

 private:
  int rank_ = 0;
  int size_ = 1;
};

/// However the launcher bound the ranks, each core is shared among those that may run on it.
LocalRank seat_on_machine() {
  MPI_Comm machine = MPI_COMM_NULL;
  POINTVEIL_LOADED(MPI_Comm_split_type)(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                                        &machine);
  int number = 0;
  int neighbours = 1;
  POINTVEIL_LOADED(MPI_Comm_rank)(machine, &number);
  POINTVEIL_LOADED(MPI_Comm_size)(machine, &neighbours);

  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int> users(CPU_SETSIZE);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) users[cpu] = CPU_ISSET(cpu, &allowed) ? 1 : 0;
  POINTVEIL_LOADED(MPI_Allreduce)(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM,
                                  machine);
  POINTVEIL_LOADED(MPI_Comm_free)(&machine);

  double share = 1e-6;  // against rounding down
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
    share += CPU_ISSET(cpu, &allowed) ? 1.0 / users[cpu] : 0;
  const int64_t cores =
      std::min(static_cast<int64_t>(share), own_cpu_limit().value_or(INT64_MAX) / neighbours);
  return {number, std::getenv("OMP_NUM_THREADS") != nullptr ? 0 : std::max<int64_t>(1, cores)};
}

}  // namespace

RanksScope::Joined RanksScope::join_by_mpi() {
  return {std::make_unique<MpiRanks>(), seat_on_machine()};
}

}  // namespace pointveil
