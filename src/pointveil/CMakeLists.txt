# One target for each layer. A layer may use only those above it in this file.
if(POINTVEIL_CPU_KERNELS)
  find_package(hwy REQUIRED)
  find_package(dnnl REQUIRED)
  set(highway hwy::hwy hwy::hwy_contrib)
  set(onednn DNNL::dnnl)
endif()

pointveil_layer(core)
pointveil_layer(ops USES core BRINGS ${highway})
pointveil_layer(transforms USES ops)
pointveil_layer(nn USES ops BRINGS ${highway} ${onednn})
pointveil_layer(encoders USES nn)
pointveil_layer(tasks USES encoders transforms)
pointveil_layer(train USES tasks)

if(NOT POINTVEIL_PROGRAM)
  return()
endif()

find_package(LAZPERF REQUIRED)
find_package(PROJ REQUIRED CONFIG)
# libE57Format comes within PDAL's plugin. The archive beside it links with one version of GCC alone.
find_library(E57_LIBRARY pdal_plugin_reader_e57 REQUIRED)
find_package(assimp REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(HighFive REQUIRED)
find_package(liblzf REQUIRED)
find_package(libzip REQUIRED)
find_package(ZLIB REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(SVM_LIBRARY svm REQUIRED)

pointveil_layer(io USES core BRINGS LAZPERF::lazperf PROJ::proj ${E57_LIBRARY} assimp::assimp
  HighFive::HighFive hdf5::hdf5_hl liblzf::liblzf libzip::zip ZLIB::ZLIB)
pointveil_layer(data USES io transforms)
pointveil_layer(inference USES data tasks)
pointveil_layer(report USES core)
pointveil_layer(workflows USES train inference report BRINGS yaml-cpp::yaml-cpp ${SVM_LIBRARY})

file(GLOB page_files CONFIGURE_DEPENDS report/page/*)
pointveil_embed(pointveil_report page_files ${page_files})
file(GLOB recipe_files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/recipes/*.yaml")
pointveil_embed(pointveil_workflows recipe_files ${recipe_files})
