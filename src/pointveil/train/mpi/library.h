// Open MPI, loaded when it is first used. Linked in, its transports would patch the C library at
// every start, which costs each command half a second.
#pragma once

#include <dlfcn.h>
#include <mpi.h>

#include "pointveil/core/error.h"

namespace pointveil {

inline void* mpi_symbol(const char* name) {
  static void* const library = ::dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL);
  void* const symbol = library == nullptr ? nullptr : ::dlsym(library, name);
  if (symbol == nullptr) throw Error("cannot load Open MPI: {}", ::dlerror());
  return symbol;
}

}  // namespace pointveil

#define POINTVEIL_LOADED(function) reinterpret_cast<decltype(&(function))>(mpi_symbol(#function))

// Constants such as MPI_COMM_WORLD are addresses within the library.
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) static_cast<type>(mpi_symbol(#global))
