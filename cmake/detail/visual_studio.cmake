# Under Visual Studio, the generator's CUDA toolset decides the toolkit. CMAKE_CUDA_COMPILER, CUDACXX and PATH
# play no part, and the host compiler is that of the platform's toolset.

# Appends to the variable `records`, and sets in the caller the compilers that the generator will take.
function(_gpuprobe_ask_visual_studio)
  _gpuprobe_record(records GENERATOR_FINDS_HOST_COMPILER ON)
  if(DEFINED CMAKE_CXX_COMPILER_ID AND CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
    set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}" PARENT_SCOPE)
  endif()
  if(NOT CMAKE_CUDA_COMPILER_LOADED)
    _gpuprobe_variable(version CMAKE_VS_PLATFORM_TOOLSET_CUDA)
    _gpuprobe_record(records CUDA_TOOLSET "${version}")
    _gpuprobe_variable(custom CMAKE_VS_PLATFORM_TOOLSET_CUDA_CUSTOM_DIR)
    string(REPLACE "." "_" suffix "${version}")
    _gpuprobe_environment(installed CUDA_PATH_V${suffix})
    set(nvcc "")
    foreach(folder IN ITEMS "${installed}" "${custom}" "${custom}/nvcc") # The last that has one.
      cmake_path(SET folder NORMALIZE "${folder}")
      if(NOT folder MATCHES "^(/nvcc)?$" AND EXISTS "${folder}/bin/nvcc.exe")
        set(nvcc "${folder}/bin/nvcc.exe")
      endif()
    endforeach()
    set(CMAKE_CUDA_COMPILER "${nvcc}" PARENT_SCOPE)
  endif()
  set(records "${records}" PARENT_SCOPE)
endfunction()
