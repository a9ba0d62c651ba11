// The C interface of the MPI module, libexec/pointveil/mpi.so. Only that module links MPI, and it
// is loaded only under a launcher: Open MPI's transports patch the C library as they load, which
// would cost every command half a second.
#pragma once

#include <cstdint>

extern "C" {

enum PointveilMpiType : uint8_t { kMpiFloat32, kMpiFloat64, kMpiInt64, kMpiInt32, kMpiUint8 };

/// All processes of the job, or only those on this machine.
enum PointveilMpiGroup : uint8_t { kMpiWorld, kMpiMachine };

/// No function returns an error, because MPI's default error handler aborts the job.
struct PointveilMpi {
  const char* version;  ///< The version of pointveil that built the module. It must stay first.

  /// Must be called first. Any thread may call the other functions, but only one at a time.
  void (*init)();
  void (*finalize)();
  int (*rank)(PointveilMpiGroup group);
  int (*size)(PointveilMpiGroup group);
  /// Replaces `count` values in host memory with their sum over the group (an all-reduce).
  void (*sum)(PointveilMpiGroup group, void* values, int count, PointveilMpiType type);
  /// Returns once all processes have called it. It sleeps while it waits, so the core stays free.
  void (*barrier)();
};

/// The only symbol that the module exports.
extern const PointveilMpi pointveil_mpi;
}
