#include "pointveil/train/mpi/nccl.h"

#include <nccl.h>

#include "pointveil/ops/gpu/device.h"

namespace pointveil {

void sum_by_nccl(const Tensor& values, Collective& ranks) {
  static const std::map<at::ScalarType, ncclDataType_t> types{
      {at::kFloat, ncclFloat32}, {at::kDouble, ncclFloat64}, {at::kLong, ncclInt64}};
  static ncclComm_t communicator = nullptr;
  const Tensor packed = values.detach().contiguous();
  ops::gpu::on_stream(values.device(), [&](void* stream) {
    ncclResult_t status = ncclSuccess;
    if (communicator == nullptr) {
      ncclUniqueId id{};
      if (ranks.is_leader()) status = ncclGetUniqueId(&id);
      ranks.broadcast(at::from_blob(&id, {sizeof id}, at::kByte));
      if (status == ncclSuccess)
        status = ncclCommInitRank(&communicator, static_cast<int>(ranks.size()), id,
                                  static_cast<int>(ranks.rank()));
      if (status == ncclInvalidUsage) return "each process needs a GPU of its own";
    }
    if (status == ncclSuccess)
      status = ncclAllReduce(packed.data_ptr(), packed.data_ptr(), packed.numel(),
                             types.at(packed.scalar_type()), ncclSum, communicator,
                             static_cast<cudaStream_t>(stream));
    return status == ncclSuccess ? nullptr : ncclGetErrorString(status);
  });
  if (!values.is_contiguous()) values.detach().copy_(packed);
}

}  // namespace pointveil
