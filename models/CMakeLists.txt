# The built-in models go into libexec/pointveil, where run/builtin_models.h finds them.
file(GLOB models CONFIGURE_DEPENDS *.safetensors)
foreach(model IN LISTS models)
  cmake_path(GET model FILENAME name)
  configure_file("${model}" "${PROJECT_BINARY_DIR}/${POINTVEIL_LIBEXEC}/${name}" COPYONLY)
endforeach()
set_property(GLOBAL PROPERTY POINTVEIL_MODELS ${models})
