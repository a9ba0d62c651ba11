find_package(GTest REQUIRED)

# The folders mirror the layers, so that those up to train are tested without the rest.
set(layers core ops transforms nn encoders tasks metrics train)
set(top_layer pointveil::train pointveil::metrics)
if(POINTVEIL_PROGRAM)
  list(APPEND layers io data inference report config workflows)
  set(top_layer pointveil::workflows)
endif()
list(TRANSFORM layers APPEND "/*_test.cpp")
file(GLOB sources CONFIGURE_DEPENDS ${layers})

add_executable(pointveil_tests ${sources} support/support.cpp)
pointveil_configure(pointveil_tests ${top_layer} GTest::gmock GTest::gtest_main)
target_include_directories(pointveil_tests PRIVATE .)
if(POINTVEIL_CPU_KERNELS)
  find_package(hwy REQUIRED)
  target_link_libraries(pointveil_tests PRIVATE hwy::hwy)
endif()
add_test(NAME unit COMMAND pointveil_tests --gtest_brief=1)

if(NOT POINTVEIL_CUDA)
  add_library(pointveil_mock_gpu MODULE support/mock_gpu.cpp)
  pointveil_configure(pointveil_mock_gpu)
  add_test(NAME unit-on-mock-gpu COMMAND pointveil_tests --gtest_brief=1 --gtest_filter=*OnAGpu*)
  set_tests_properties(unit-on-mock-gpu PROPERTIES
    ENVIRONMENT "LD_PRELOAD=$<TARGET_FILE:pointveil_mock_gpu>"
    FAIL_REGULAR_EXPRESSION SKIPPED)
endif()

if(POINTVEIL_PROGRAM)
  add_subdirectory(conformance)
  add_executable(pointveil_dump_step support/dump_step.cpp)
  pointveil_configure(pointveil_dump_step pointveil::workflows)
  add_executable(pointveil_dump_boxes support/dump_boxes.cpp)
  pointveil_configure(pointveil_dump_boxes pointveil::ops pointveil::io)
  add_executable(pointveil_settings_reference ../tools/settings_reference.cpp)
  pointveil_configure(pointveil_settings_reference pointveil::config)

  # It takes the one parser of the data layer as source, so that its preset need not build the rest.
  set(data "${PROJECT_SOURCE_DIR}/src/pointveil/data")
  add_executable(pointveil_fuzz EXCLUDE_FROM_ALL
    fuzz/parsers.cpp "${data}/labels/class_names.cpp" "${data}/index/folders.cpp")
  pointveil_configure(pointveil_fuzz pointveil::io ${UTF8PROC_LIBRARY})
  target_link_options(pointveil_fuzz PRIVATE -fsanitize=fuzzer)

  # The tests build it against the installed library. It is a target here for the linter's sake.
  add_library(pointveil_example OBJECT EXCLUDE_FROM_ALL ../examples/label/label.cpp)
  pointveil_configure(pointveil_example)

  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME program COMMAND Python::Interpreter -m pytest -q -rs -n 2
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(program PROPERTIES ENVIRONMENT
    "POINTVEIL_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
  if(POINTVEIL_SANITIZE) # leaks are sought in the unit tests, as Python and MPI have their own
    set_property(TEST program APPEND PROPERTY ENVIRONMENT "LD_PRELOAD=${POINTVEIL_ASAN_RUNTIME}")
    set_property(TEST program PROPERTY ENVIRONMENT_MODIFICATION "ASAN_OPTIONS=string_append::detect_leaks=0")
  endif()
endif()
