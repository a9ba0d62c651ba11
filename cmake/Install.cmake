# What `cmake --install` puts in place: the program, and the library for find_package(pointveil).
# A wheel has the program and the Python package instead.
if(SKBUILD)
  install(TARGETS pointveil DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  install(TARGETS pointveil_python DESTINATION pointveil)
  return()
endif()

# All layers as one shared library, so that its users need only the packages that its headers name.
get_property(objects GLOBAL PROPERTY POINTVEIL_OBJECTS)
add_library(pointveil_library SHARED ${objects})
target_link_libraries(pointveil_library PUBLIC pointveil_base PRIVATE pointveil::workflows)
set_target_properties(pointveil_library PROPERTIES
  OUTPUT_NAME pointveil EXPORT_NAME pointveil LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(pointveil_base PROPERTIES EXPORT_NAME base)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(pointveilConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS pointveil)
install(TARGETS pointveil_library pointveil_base EXPORT pointveilTargets)
install(EXPORT pointveilTargets NAMESPACE pointveil:: DESTINATION lib/cmake/pointveil)
install(FILES cmake/pointveilConfig.cmake "${PROJECT_BINARY_DIR}/pointveilConfigVersion.cmake"
  DESTINATION lib/cmake/pointveil)
install(DIRECTORY src/pointveil DESTINATION include FILES_MATCHING PATTERN "*.h"
  REGEX "/(cpu|mpi|page)$" EXCLUDE)

if(POINTVEIL_PYTHON_DIRECTORY)
  install(TARGETS pointveil_python DESTINATION "${POINTVEIL_PYTHON_DIRECTORY}/pointveil")
  install(DIRECTORY python/pointveil DESTINATION "${POINTVEIL_PYTHON_DIRECTORY}"
    PATTERN __pycache__ EXCLUDE)
endif()
