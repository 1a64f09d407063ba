#pragma once

namespace gpuprobe::base {

#ifdef _WIN32
inline constexpr bool on_windows = true;
#else
inline constexpr bool on_windows = false;
#endif

}  // namespace gpuprobe::base
