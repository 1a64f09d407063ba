# A toolchain file for the wheel and the tarball: conda-forge's GCC with glibc 2.28, and a static
# libarchive. The environment variable GPUPROBE_PORTABLE_TOOLS names the conda environment.
set(tools "$ENV{GPUPROBE_PORTABLE_TOOLS}")
file(GLOB CMAKE_CXX_COMPILER "${tools}/bin/*-conda-linux-gnu-g++")
set(CMAKE_EXE_LINKER_FLAGS_INIT -static-libstdc++)
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc")

set(LibArchive_INCLUDE_DIR "${tools}/include" CACHE PATH "")
set(LibArchive_LIBRARY "${tools}/lib/libarchive.a" CACHE FILEPATH "")
set(ZLIB_INCLUDE_DIR "${tools}/include" CACHE PATH "")
set(ZLIB_LIBRARY "${tools}/lib/libz.a" CACHE FILEPATH "")
set(OPENSSL_INCLUDE_DIR "${tools}/include" CACHE PATH "")
set(OPENSSL_CRYPTO_LIBRARY "${tools}/lib/libcrypto.a" CACHE FILEPATH "")
set(
  needs
  crypto
  zstd
  lzma
  lz4
  bz2
  z
  iconv
)
list(TRANSFORM needs REPLACE ".+" "${tools}/lib/lib\\0.a")
set(GPUPROBE_LIBARCHIVE_NEEDS "${needs}" CACHE STRING "")

# These are only headers. The system's include folder as a whole would bring its newer glibc.
set(headers "${CMAKE_BINARY_DIR}/system-headers")
file(MAKE_DIRECTORY "${headers}")
foreach(folder IN ITEMS CL CLI vk_video vulkan)
  file(CREATE_LINK /usr/include/${folder} "${headers}/${folder}" SYMBOLIC)
endforeach()
set(GPUPROBE_VULKAN_INCLUDE_DIR "${headers}" CACHE PATH "")
set(GPUPROBE_OPENCL_INCLUDE_DIR "${headers}" CACHE PATH "")
set(GPUPROBE_CLI11_INCLUDE_DIR "${headers}" CACHE PATH "")
