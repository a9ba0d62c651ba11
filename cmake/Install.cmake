# What `cmake --install` puts in place: the program, and the library for find_package(pointveil).
# A wheel has the program and the Python package instead.

# Installs TARGETS, and passes the other arguments to install(). They are linked with their final
# RUNPATH. CMake would otherwise pad it with empty entries, which the loader reads as the working folder.
function(pointveil_install targets)
  set_target_properties(${targets} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  set_property(TARGET ${targets} APPEND PROPERTY INSTALL_RPATH "${TORCH_INSTALL_PREFIX}/lib")
  install(TARGETS ${targets} ${ARGN})
endfunction()

get_property(libexec_targets GLOBAL PROPERTY POINTVEIL_LIBEXEC_TARGETS)
get_property(models GLOBAL PROPERTY POINTVEIL_MODELS)

function(pointveil_install_libexec folder)
  pointveil_install("${libexec_targets}" DESTINATION "${folder}")
  install(FILES ${models} DESTINATION "${folder}")
endfunction()

# The Python package has its own copy of libexec/pointveil, so that it works wherever it is put.
function(pointveil_install_python folder)
  pointveil_install(pointveil_python DESTINATION "${folder}")
  pointveil_install_libexec("${folder}/${POINTVEIL_LIBEXEC}")
endfunction()

if(SKBUILD)
  pointveil_install(pointveil DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  pointveil_install_libexec("${SKBUILD_DATA_DIR}/${POINTVEIL_LIBEXEC}")
  pointveil_install_python(pointveil)
  return()
endif()

# All layers form one shared library, so its users need only the packages that its headers include.
get_property(objects GLOBAL PROPERTY POINTVEIL_OBJECTS)
add_library(pointveil_library SHARED ${objects})
target_link_libraries(pointveil_library PUBLIC pointveil_base PRIVATE pointveil::workflows)
set_target_properties(pointveil_library PROPERTIES
  OUTPUT_NAME pointveil EXPORT_NAME pointveil LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(pointveil_base PROPERTIES EXPORT_NAME base)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(pointveilConfigVersion.cmake COMPATIBILITY SameMinorVersion)
pointveil_install(pointveil)
pointveil_install_libexec("${POINTVEIL_LIBEXEC}")
pointveil_install(pointveil_library EXPORT pointveilTargets)
install(TARGETS pointveil_base EXPORT pointveilTargets)
install(EXPORT pointveilTargets NAMESPACE pointveil:: DESTINATION lib/cmake/pointveil)
install(FILES cmake/pointveilConfig.cmake cmake/TorchLinkDirectories.cmake
  "${PROJECT_BINARY_DIR}/pointveilConfigVersion.cmake" DESTINATION lib/cmake/pointveil)
install(DIRECTORY src/pointveil DESTINATION include FILES_MATCHING PATTERN "*.h"
  REGEX "/(cpu|mpi|page)$" EXCLUDE)

if(POINTVEIL_PYTHON_DIRECTORY)
  pointveil_install_python("${POINTVEIL_PYTHON_DIRECTORY}/pointveil")
  install(DIRECTORY python/pointveil DESTINATION "${POINTVEIL_PYTHON_DIRECTORY}"
    PATTERN __pycache__ EXCLUDE)
endif()
