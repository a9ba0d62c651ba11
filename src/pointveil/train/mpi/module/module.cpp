#include <mpi.h>

#include <array>
#include <chrono>
#include <thread>

#include "pointveil/train/mpi/module/interface.h"

namespace {

MPI_Comm machine_communicator = MPI_COMM_NULL;

MPI_Comm communicator(PointveilMpiGroup group) {
  return group == kMpiWorld ? MPI_COMM_WORLD : machine_communicator;
}

void init() {
  // On a GPU, autograd calls from its own thread while the main thread waits.
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                      &machine_communicator);
}

void finalize() {
  MPI_Comm_free(&machine_communicator);
  MPI_Finalize();
}

int rank_in(PointveilMpiGroup group) {
  int rank = 0;
  MPI_Comm_rank(communicator(group), &rank);
  return rank;
}

int size_of(PointveilMpiGroup group) {
  int size = 1;
  MPI_Comm_size(communicator(group), &size);
  return size;
}

void sum(PointveilMpiGroup group, void* values, int count, PointveilMpiType type) {
  const std::array types{MPI_FLOAT, MPI_DOUBLE, MPI_INT64_T, MPI_INT32_T, MPI_UINT8_T};
  MPI_Allreduce(MPI_IN_PLACE, values, count, types[type], MPI_SUM, communicator(group));
}

void barrier() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace

const PointveilMpi pointveil_mpi{POINTVEIL_VERSION, init, finalize, rank_in, size_of, sum, barrier};
