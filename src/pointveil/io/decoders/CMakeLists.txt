# The decoder programs that io/child_process.cpp starts. Each links only its own library, because
# loading the others, or LibTorch, would take longer than decoding a small file.
set(CMAKE_UNITY_BUILD OFF)

add_library(pointveil_decoder_main OBJECT main.cpp)
target_include_directories(pointveil_decoder_main PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(pointveil_decoder_main PRIVATE POINTVEIL_VERSION="${PROJECT_VERSION}")
target_link_libraries(pointveil_decoder_main PUBLIC fmt::fmt nlohmann_json::nlohmann_json)

function(pointveil_decoder format)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;BRINGS")
  add_executable(decode-${format} ${format}.cpp ${arg_SOURCES})
  target_link_libraries(decode-${format} PRIVATE pointveil_decoder_main ${arg_BRINGS})
  pointveil_libexec(decode-${format} USED_BY io)
endfunction()

pointveil_decoder(laz SOURCES ../las/laszip_codec.cpp BRINGS LAZPERF::lazperf ${LASZIP_LIBRARY})
if(POINTVEIL_E57)
  # libE57Format comes within PDAL's plug-in. The static library beside it needs one version of GCC.
  find_library(E57_LIBRARY pdal_plugin_reader_e57 REQUIRED)
  pointveil_decoder(e57 BRINGS ${E57_LIBRARY})
endif()
if(POINTVEIL_HDF5)
  find_package(HDF5 REQUIRED COMPONENTS C HL)
  find_package(HighFive REQUIRED)
  pointveil_decoder(hdf5 BRINGS HighFive::HighFive hdf5::hdf5_hl)
endif()
