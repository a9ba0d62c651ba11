# The stubs define the same functions as the real readers, so they are tested in a separate program.
find_package(GTest REQUIRED)
file(GLOB stubs CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/pointveil/io/*/no_*.cpp")
add_executable(pointveil_stub_tests stubs_test.cpp ${stubs})
pointveil_configure(pointveil_stub_tests GTest::gmock GTest::gtest_main)
add_test(NAME unit-stubs COMMAND pointveil_stub_tests --gtest_brief=1)
