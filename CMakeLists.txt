cmake_minimum_required(VERSION 3.25)

if(POINTVEIL_INSTALL_ENVIRONMENT)
  execute_process(COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/tools/environment.sh" COMMAND_ERROR_IS_FATAL ANY)
endif()

project(pointveil VERSION 0.1.0 LANGUAGES CXX)

option(POINTVEIL_CPU_KERNELS "Build the tuned CPU kernels (needs Highway and oneDNN)" ON)
option(POINTVEIL_PROGRAM "Build the layers above train, and the program" ON)
option(POINTVEIL_TESTS "Build the tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

include(cmake/Targets.cmake)
add_subdirectory(src/pointveil)
if(POINTVEIL_PROGRAM)
  add_subdirectory(apps)
endif()
if(POINTVEIL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
