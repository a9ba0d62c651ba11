find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED CONFIG)

# The modules are copied beside the extension, so that PYTHONPATH=build/python finds the package.
set(package "${CMAKE_CURRENT_BINARY_DIR}/pointveil")
file(MAKE_DIRECTORY "${package}")
file(GLOB modules CONFIGURE_DEPENDS pointveil/*.py pointveil/*.pyi pointveil/py.typed)
foreach(module IN LISTS modules)
  configure_file("${module}" "${package}/" COPYONLY)
endforeach()

Python_add_library(pointveil_python MODULE WITH_SOABI native.cpp ops.cpp)
pointveil_configure(pointveil_python pointveil_command_line pybind11::headers)
target_link_options(pointveil_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(pointveil_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}")
