#include "pointveil/train/ranks.h"

#include <dlfcn.h>
#include <sched.h>

#include "pointveil/core/libexec.h"
#include "pointveil/core/threads.h"
#include "pointveil/train/mpi/module/interface.h"
#include "pointveil/train/mpi/nccl.h"

namespace pointveil {
namespace {

const PointveilMpi& load_mpi_module() {
  const Path path = find_in_libexec("mpi.so");
  // Open MPI's plug-ins look for its symbols in the global scope.
  void* const module = ::dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  const auto* mpi =
      module == nullptr ? nullptr : static_cast<PointveilMpi*>(::dlsym(module, "pointveil_mpi"));
  if (mpi == nullptr) {
    throw JobError("cannot load MPI: {}. Install Open MPI, or start a single process", ::dlerror());
  }
  if (std::string_view(mpi->version) != POINTVEIL_VERSION) {
    throw JobError("{} belongs to pointveil {}, but this is {}: install pointveil again",
                   path.string(), mpi->version, POINTVEIL_VERSION);
  }
  return *mpi;
}

PointveilMpiType mpi_type(at::ScalarType type) {
  static const std::map<at::ScalarType, PointveilMpiType> types{{at::kFloat, kMpiFloat32},
                                                                {at::kDouble, kMpiFloat64},
                                                                {at::kLong, kMpiInt64},
                                                                {at::kByte, kMpiUint8}};
  return types.at(type);
}

class MpiCollective final : public Collective {
 public:
  explicit MpiCollective(const PointveilMpi& mpi) : mpi_(mpi) {
    mpi_.init();
    rank_ = mpi_.rank(kMpiWorld);
    size_ = mpi_.size(kMpiWorld);
  }
  ~MpiCollective() override {
    if (std::uncaught_exceptions() == 0) mpi_.finalize();
  }
  MpiCollective(const MpiCollective&) = delete;
  MpiCollective& operator=(const MpiCollective&) = delete;

  int64_t rank() const override { return rank_; }
  int64_t size() const override { return size_; }

  void sum(const Tensor& values) override {
    if constexpr (POINTVEIL_CUDA != 0) {
      if (values.is_cuda()) return sum_by_nccl(values, *this);
    }
    const Tensor staged = values.detach().cpu().contiguous();
    mpi_.sum(kMpiWorld, staged.data_ptr(), static_cast<int>(staged.numel()),
             mpi_type(staged.scalar_type()));
    if (staged.data_ptr() != values.data_ptr()) values.detach().copy_(staged);
  }

  void barrier() override { mpi_.barrier(); }

 private:
  const PointveilMpi& mpi_;
  int rank_ = 0;
  int size_ = 1;
};

/// Finds this process's rank on its machine, and its number of cores. However the launcher has
/// bound the processes, each core is divided equally among those whose CPU affinity includes it.
LocalRank find_local_rank(const PointveilMpi& mpi) {
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<int32_t> processes_on_cpu(CPU_SETSIZE);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
    processes_on_cpu[cpu] = CPU_ISSET(cpu, &allowed) ? 1 : 0;
  mpi.sum(kMpiMachine, processes_on_cpu.data(), CPU_SETSIZE, kMpiInt32);

  double fractional_cores = 1e-6;  // so that a rounding error cannot lose a whole core
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu)
    fractional_cores += CPU_ISSET(cpu, &allowed) ? 1.0 / processes_on_cpu[cpu] : 0;
  const int64_t cores = std::min(static_cast<int64_t>(fractional_cores),
                                 process_cpu_limit().value_or(INT64_MAX) / mpi.size(kMpiMachine));
  return {mpi.rank(kMpiMachine),
          std::getenv("OMP_NUM_THREADS") != nullptr ? 0 : std::max<int64_t>(1, cores)};
}

}  // namespace

RanksScope::Joined RanksScope::join_by_mpi() {
  const PointveilMpi& mpi = load_mpi_module();
  return {std::make_unique<MpiCollective>(mpi), find_local_rank(mpi)};
}

}  // namespace pointveil
