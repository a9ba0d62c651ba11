# A program of its own, as it registers components that the other tests must not see.
set(example "${PROJECT_SOURCE_DIR}/examples/extend")
set(components "${example}/pointnet.cpp" "${example}/cosine_classifier.cpp")
set_source_files_properties(${components} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(pointveil_conformance ${sources} ${components} ../support/support.cpp)
pointveil_configure(pointveil_conformance pointveil::workflows GTest::gmock GTest::gtest_main)
target_include_directories(pointveil_conformance PRIVATE ..)
if(POINTVEIL_CPU_KERNELS)
  target_link_libraries(pointveil_conformance PRIVATE hwy::hwy)
endif()
add_test(NAME conformance COMMAND pointveil_conformance --gtest_brief=1)

if(TARGET pointveil_mock_gpu)
  add_test(NAME conformance-on-mock-gpu
    COMMAND pointveil_conformance --gtest_brief=1 --gtest_filter=*OnAGpu*)
  set_tests_properties(conformance-on-mock-gpu PROPERTIES
    ENVIRONMENT "LD_PRELOAD=$<TARGET_FILE:pointveil_mock_gpu>"
    FAIL_REGULAR_EXPRESSION SKIPPED)
endif()

add_executable(pointveil_extend EXCLUDE_FROM_ALL "${example}/main.cpp" ${components})
pointveil_configure(pointveil_extend pointveil::workflows)
