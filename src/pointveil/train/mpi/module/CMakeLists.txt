# The only target that links MPI. train/mpi/ranks.cpp loads it under a launcher: see interface.h.
find_path(MPI_HEADERS mpi.h REQUIRED)
find_library(MPI_LIBRARY mpi REQUIRED)

add_library(pointveil_mpi MODULE module.cpp)
set_target_properties(pointveil_mpi PROPERTIES PREFIX "" OUTPUT_NAME mpi)
target_include_directories(pointveil_mpi SYSTEM PRIVATE ${MPI_HEADERS})
target_compile_definitions(pointveil_mpi PRIVATE OMPI_SKIP_MPICXX)
target_link_libraries(pointveil_mpi PRIVATE ${MPI_LIBRARY})
pointveil_libexec(pointveil_mpi USED_BY train)
