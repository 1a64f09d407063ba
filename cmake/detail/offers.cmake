# Cache entries that give the plan to other people's CMake code, in its own spelling.

function(_gpuprobe_offer name value)
  set(${name} "${value}" CACHE STRING "Filled in by GpuProbe. Set it to overrule that." FORCE)
  set(_GPUPROBE_OFFER_${name} "${value}" CACHE INTERNAL "")
  _gpuprobe_cached(names _GPUPROBE_OFFERS)
  list(APPEND names ${name})
  list(REMOVE_DUPLICATES names)
  set(_GPUPROBE_OFFERS "${names}" CACHE INTERNAL "")
endfunction()

# Removes those of the last configure that the user has not touched, so that whatever stays is the user's.
function(_gpuprobe_withdraw_offers)
  _gpuprobe_cached(names _GPUPROBE_OFFERS)
  foreach(name IN LISTS names)
    _gpuprobe_cached(value ${name})
    _gpuprobe_cached(offered _GPUPROBE_OFFER_${name})
    _gpuprobe_given_with_d(given ${name})
    if(value STREQUAL offered AND NOT given)
      unset(${name} CACHE)
    endif()
    unset(_GPUPROBE_OFFER_${name} CACHE)
  endforeach()
  unset(_GPUPROBE_OFFERS CACHE)
endfunction()

# Publishes the answer's CUDA list in other spellings. find_package(Torch) ignores
# CMAKE_CUDA_ARCHITECTURES, and prefers its variable to the environment's.
function(_gpuprobe_publish_spellings)
  set(GpuProbe_TORCH_CUDA_ARCH_LIST "${_gp_as_torch}" CACHE INTERNAL "")
  set(GpuProbe_NVCC_FLAGS "${_gp_as_nvcc}" CACHE INTERNAL "")
  _gpuprobe_variable(now TORCH_CUDA_ARCH_LIST)
  _gpuprobe_cached(offered _GPUPROBE_OFFER_TORCH_CUDA_ARCH_LIST)
  if(now STREQUAL offered AND NOT _gp_as_torch STREQUAL "")
    _gpuprobe_offer(TORCH_CUDA_ARCH_LIST "${_gp_as_torch}")
  endif()
endfunction()
