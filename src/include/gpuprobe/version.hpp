#ifndef GPUPROBE_VERSION_HPP
#define GPUPROBE_VERSION_HPP

#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) < 201703L
#error "GpuProbe's C++ API needs C++17. Raise the standard, or use <gpuprobe/gpuprobe.h>."
#endif

#include <gpuprobe/export.h>

#include <string>
#include <string_view>

// These settings of libstdc++ change how strings and vectors are laid out. With the tag, a program
// that differs in them from the library does not link, where it would otherwise crash.
#if defined(_GLIBCXX_DEBUG) && defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
#define GPUPROBE_DETAIL_ABI                                                                      \
  __attribute__((                                                                                \
      abi_tag("put_GLIBCXX_DEBUG_and_GLIBCXX_USE_CXX11_ABI_in_CMAKE_CXX_FLAGS_so_that_GpuProbe_" \
              "gets_them_too")))
#elif defined(_GLIBCXX_DEBUG)
#define GPUPROBE_DETAIL_ABI \
  __attribute__((abi_tag("put_GLIBCXX_DEBUG_in_CMAKE_CXX_FLAGS_so_that_GpuProbe_gets_it_too")))
#elif defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
#define GPUPROBE_DETAIL_ABI \
  __attribute__((           \
      abi_tag("put_GLIBCXX_USE_CXX11_ABI_in_CMAKE_CXX_FLAGS_so_that_GpuProbe_gets_it_too")))
#else
#define GPUPROBE_DETAIL_ABI
#endif

namespace gpuprobe {

/// A dotted version or a compute capability. A default-constructed one is unknown: it converts to
/// false and sorts below every known version. Parts that were not given compare as zero.
struct GPUPROBE_API Version {
  int major = -1;
  int minor = -1;
  int patch = -1;

  /// Reads "9", "8.6" or "535.54.03". Anything else gives an unknown version.
  static Version parse(std::string_view text);

  /// "8.6", or an empty string when unknown.
  [[nodiscard]] std::string str() const;
  [[nodiscard]] int compare(const Version& other) const;

  explicit operator bool() const { return major >= 0; }
  friend bool operator==(const Version& a, const Version& b) { return a.compare(b) == 0; }
  friend bool operator!=(const Version& a, const Version& b) { return a.compare(b) != 0; }
  friend bool operator<(const Version& a, const Version& b) { return a.compare(b) < 0; }
  friend bool operator<=(const Version& a, const Version& b) { return a.compare(b) <= 0; }
  friend bool operator>(const Version& a, const Version& b) { return a.compare(b) > 0; }
  friend bool operator>=(const Version& a, const Version& b) { return a.compare(b) >= 0; }
};

}  // namespace gpuprobe

#endif
