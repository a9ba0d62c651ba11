# What every target shares: LibTorch, the warnings and one precompiled header.
if(POINTVEIL_CUDA)
  set(TORCH_CUDA_ARCH_LIST "7.5;8.0;9.0+PTX" CACHE STRING "The GPUs to compile for")
  enable_language(CUDA)
  set(host_compiler "${CMAKE_CUDA_HOST_COMPILER}")
endif()
find_package(Torch REQUIRED)
include("${CMAKE_CURRENT_LIST_DIR}/TorchLinkDirectories.cmake")
set(CMAKE_CUDA_HOST_COMPILER "${host_compiler}") # LibTorch sets it to a clang that nvcc refuses
find_package(OpenMP REQUIRED COMPONENTS CXX) # without it, at::parallel_for is silently serial
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(pointveil_base INTERFACE)
target_compile_features(pointveil_base INTERFACE cxx_std_20)
target_include_directories(pointveil_base INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>" "$<INSTALL_INTERFACE:include>")
target_link_libraries(pointveil_base INTERFACE
  fmt::fmt nlohmann_json::nlohmann_json torch OpenMP::OpenMP_CXX) # pip's torch has another fmt
target_compile_definitions(pointveil_base INTERFACE
  POINTVEIL_VERSION="${PROJECT_VERSION}"
  POINTVEIL_CUDA=$<BOOL:${POINTVEIL_CUDA}>
  POINTVEIL_MPI=$<BOOL:${POINTVEIL_MPI}>
  POINTVEIL_CPU_KERNELS=$<BOOL:${POINTVEIL_CPU_KERNELS}>)

# Kernels use fused multiply-add (FMA) explicitly. If the compiler chose where to fuse, distances
# would round differently from the reference implementations, and ties would break differently.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-ffp-contract=off;-fPIC>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xcompiler=-fPIC>")

if(POINTVEIL_SANITIZE) # with the shared runtime, which Python can preload for the package
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" --print-file-name=libclang_rt.asan-x86_64.so
    OUTPUT_VARIABLE POINTVEIL_ASAN_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET POINTVEIL_ASAN_RUNTIME PARENT_PATH runtime_folder)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr)
  add_compile_options(${sanitizers} -fno-sanitize-recover=all -gline-tables-only -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers} -shared-libasan "LINKER:-rpath,${runtime_folder}")
endif()

file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/precompiled.cpp" CONTENT "")
add_library(pointveil_precompiled OBJECT "${PROJECT_BINARY_DIR}/precompiled.cpp")
target_link_libraries(pointveil_precompiled PRIVATE pointveil_base)
target_precompile_headers(pointveil_precompiled PRIVATE
  <ATen/ATen.h> <ATen/Parallel.h> <torch/autograd.h> <torch/nn/module.h> <torch/utils.h>
  <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp> <filesystem> <fstream> <future>
  <numbers> <ranges> <span>)

# Links TARGET to its dependencies and gives it the precompiled header.
function(pointveil_configure target)
  target_link_libraries(${target} PUBLIC pointveil_base ${ARGN})
  target_precompile_headers(${target} REUSE_FROM pointveil_precompiled)
endfunction()

# pointveil_layer(NAME [USES layers...] [BRINGS libraries...] [OPTIONAL folders...]) builds
# src/pointveil/NAME. An OPTIONAL folder, such as e57, is compiled if its option, POINTVEIL_E57, is
# on. Otherwise only its stub, no_e57.cpp, is compiled.
function(pointveil_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;BRINGS;OPTIONAL")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/decoders/|/mpi/module/") # separate targets, in libexec
  if(NOT POINTVEIL_CPU_KERNELS)
    list(FILTER sources EXCLUDE REGEX "/cpu/")
  endif()
  if(NOT POINTVEIL_MPI)
    list(FILTER sources EXCLUDE REGEX "/mpi/")
  endif()
  if(NOT POINTVEIL_CUDA)
    list(FILTER sources EXCLUDE REGEX "/nccl")
  endif()
  foreach(folder IN LISTS arg_OPTIONAL)
    string(TOUPPER "POINTVEIL_${folder}" option)
    set(stub "${name}/${folder}/no_${folder}.cpp")
    if(${option})
      list(REMOVE_ITEM sources "${stub}")
    else()
      list(FILTER sources EXCLUDE REGEX "^${name}/${folder}/")
      list(APPEND sources "${stub}")
    endif()
  endforeach()
  set(kernels ${sources})
  list(FILTER kernels INCLUDE REGEX "/cpu/") # Highway includes each once for every instruction set
  set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  if(POINTVEIL_SANITIZE AND NOT POINTVEIL_SANITIZE_KERNELS)
    set_source_files_properties(${kernels} PROPERTIES
      COMPILE_OPTIONS "-fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/cmake/unsanitized.txt")
  endif()
  add_library(pointveil_${name} STATIC ${sources})
  add_library(pointveil::${name} ALIAS pointveil_${name})
  set_property(GLOBAL APPEND PROPERTY POINTVEIL_OBJECTS "$<TARGET_OBJECTS:pointveil_${name}>")
  list(TRANSFORM arg_USES PREPEND pointveil::)
  pointveil_configure(pointveil_${name} ${arg_USES})
  target_link_libraries(pointveil_${name} PRIVATE ${arg_BRINGS})
endfunction()

# pointveil_libexec(TARGET USED_BY layer) puts a program or module that the layer needs at run time
# into libexec/pointveil, where core/libexec.h finds it. Install.cmake installs all such targets.
function(pointveil_libexec target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "USED_BY" "")
  set(folder "${PROJECT_BINARY_DIR}/${POINTVEIL_LIBEXEC}")
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${folder}" LIBRARY_OUTPUT_DIRECTORY "${folder}" UNITY_BUILD OFF)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_compile_definitions(${target} PRIVATE POINTVEIL_VERSION="${PROJECT_VERSION}")
  add_dependencies(pointveil_${arg_USED_BY} ${target})
  set_property(GLOBAL APPEND PROPERTY POINTVEIL_LIBEXEC_TARGETS ${target})
endfunction()

# Compiles text files into TARGET, as `const std::map<std::string, std::string>& FUNCTION()`,
# which maps each file's name to its content.
function(pointveil_embed target function)
  set(entries "")
  foreach(path IN LISTS ARGN)
    cmake_path(GET path FILENAME name)
    file(READ "${path}" text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  configure_file("${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in" "${function}.cpp" @ONLY)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties("${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
