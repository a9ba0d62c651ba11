# What every target shares: LibTorch, the warnings and one precompiled header.
find_package(Torch REQUIRED)
find_package(OpenMP REQUIRED) # without it, at::parallel_for is silently serial
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(pointveil_base INTERFACE)
target_include_directories(pointveil_base INTERFACE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(pointveil_base INTERFACE
  torch OpenMP::OpenMP_CXX fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(pointveil_base INTERFACE
  POINTVEIL_VERSION="${PROJECT_VERSION}"
  POINTVEIL_CPU_KERNELS=$<BOOL:${POINTVEIL_CPU_KERNELS}>)

# Kernels ask for fused multiply-adds by name. Left to the compiler, they would round distances
# differently from the references, and break ties differently.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)

file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/precompiled.cpp" CONTENT "")
add_library(pointveil_precompiled OBJECT "${PROJECT_BINARY_DIR}/precompiled.cpp")
target_link_libraries(pointveil_precompiled PRIVATE pointveil_base)
target_precompile_headers(pointveil_precompiled PRIVATE
  <ATen/ATen.h> <ATen/Parallel.h> <torch/autograd.h> <torch/nn/module.h> <torch/utils.h>
  <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp> <filesystem>)

# Links TARGET to its dependencies and gives it the precompiled header.
function(pointveil_configure target)
  target_link_libraries(${target} PUBLIC pointveil_base ${ARGN})
  target_precompile_headers(${target} REUSE_FROM pointveil_precompiled)
endfunction()

# pointveil_layer(NAME [USES layers...] [BRINGS libraries...]) builds src/pointveil/NAME.
function(pointveil_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;BRINGS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${name}/*.cpp")
  if(NOT POINTVEIL_CPU_KERNELS)
    list(FILTER sources EXCLUDE REGEX "/cpu/")
  endif()
  add_library(pointveil_${name} STATIC ${sources})
  add_library(pointveil::${name} ALIAS pointveil_${name})
  list(TRANSFORM arg_USES PREPEND pointveil::)
  pointveil_configure(pointveil_${name} ${arg_USES})
  target_link_libraries(pointveil_${name} PRIVATE ${arg_BRINGS})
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
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
endfunction()
