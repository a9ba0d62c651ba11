add_executable(pointveil_bench_step step.cpp)
pointveil_configure(pointveil_bench_step pointveil::train)

if(POINTVEIL_CPU_KERNELS AND POINTVEIL_PROGRAM)
  find_package(dnnl REQUIRED)
  add_executable(pointveil_bench native.cpp)
  pointveil_configure(pointveil_bench pointveil::train pointveil::io DNNL::dnnl)
endif()
