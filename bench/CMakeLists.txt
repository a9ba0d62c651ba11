find_package(dnnl REQUIRED)
add_executable(pointveil_bench native.cpp)
pointveil_configure(pointveil_bench pointveil::train DNNL::dnnl)
