# LibTorch adds link directories under MKL_ROOT even if that is unset, which gives paths such as
# /lib/intel64. They would end up in the RUNPATH of everything that links LibTorch.
if(TARGET caffe2::mkl)
  set(pointveil_mkl_folders "")
  if(IS_ABSOLUTE "${MKL_ROOT}")
    file(GLOB pointveil_mkl_folders "${MKL_ROOT}/lib" "${MKL_ROOT}/lib/intel64") # those that exist
  endif()
  set_target_properties(caffe2::mkl PROPERTIES INTERFACE_LINK_DIRECTORIES "${pointveil_mkl_folders}")
endif()
