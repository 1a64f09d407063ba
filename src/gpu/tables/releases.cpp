#include "gpu/tables/releases.hpp"

namespace gpuprobe::gpu {

const CudaRelease* find_release(const Version& cuda) {
  for (const CudaRelease& release : cuda_releases) {
    if (release.cuda == Version{cuda.major, cuda.minor}) return &release;
  }
  return nullptr;
}

Version cuda_version_from_number(std::int64_t number) {
  if (number < 1000 || number > 99999) return {};
  return {static_cast<int>(number / 1000), static_cast<int>(number % 1000 / 10)};
}

Version cuda_of_driver(string_view driver_version) {
  // Windows numbers run past their branch: 591.86 belongs to 590.
  const int number = first_version(driver_version).major;
  Version cuda;
  for (const CudaRelease& release : cuda_releases) {
    if (release.driver_branch <= number) cuda = release.cuda;
  }
  return cuda;
}

bool driver_is_too_old(const Driver& driver, const Version& toolkit) {
  if (driver.cuda && driver.cuda.major < toolkit.major) return true;
  const Version present = first_version(driver.version);
  for (const FirstDriver& first : first_drivers) {
    Version needed = Version::parse(first.version);
    if (present.patch < 0) needed.patch = -1;
    if (toolkit.major == first.toolkit.major && toolkit >= first.toolkit &&
        present.major == needed.major)
      return present.minor >= 0 && present < needed;
  }
  return false;
}

std::string driver_needed_for(const Version& cuda, const Driver& present) {
  for (const FirstDriver& first : first_drivers) {
    if (cuda == Version{first.toolkit.major, 0} &&
        until(present.version, ".") == until(first.version, "."))
      return format("driver {} or newer", {first.version});
  }
  const CudaRelease* release = find_release(cuda);
  return release ? format("driver {} or newer", {release->driver_branch})
                 : format("a driver for CUDA {}", {cuda});
}

std::string driver_label(const Driver& driver) {
  if (driver.version.empty()) return format("a driver for CUDA {}", {driver.cuda});
  return format(driver.cuda ? "{} {} (CUDA {})" : "{} {}",
                {contains(driver.library, "/compat/") ? "cuda-compat" : "driver", driver.version,
                 driver.cuda});
}

Number last_driver_branch_for(Capability capability) {
  if (capability >= sm(75)) return {};
  return capability < sm(30) ? 390 : capability < sm(50) ? 470 : 580;
}

bool driver_has_dropped(string_view driver_version, Capability capability) {
  const Number last = last_driver_branch_for(capability);
  return last && first_version(driver_version).major / 10 > *last / 10;
}

Version cuda_for_ptx(const Version& isa) {
  for (const CudaRelease& release : cuda_releases) {
    if (release.ptx >= isa) return release.cuda;
  }
  return {isa.major + 4, isa.minor};  // The two have moved in step since CUDA 11.
}

Version ptx_of(const Version& toolkit) {
  const CudaRelease* release = find_release(toolkit);
  return release ? release->ptx : Version{toolkit.major - 4, toolkit.minor};
}

Version cuda_for_ptx_of(const Version& toolkit) {
  return find_release(toolkit) ? cuda_for_ptx(ptx_of(toolkit))
                               : Version{toolkit.major, toolkit.minor};
}

Version library_version_from_number(std::int64_t number) {
  if (number < 1000 || number > 9999999) return {};
  const int value = static_cast<int>(number);
  const int scale = value < 10000 ? 1000 : 10000;
  return {value / scale, value % scale / 100, value % 100};
}

Version first_cudnn_for(Capability capability) {
  if (capability >= sm(100)) return {9, 7};
  if (capability >= sm(89)) return {8, 6};
  return capability >= sm(80) ? Version{8, 0} : Version{};
}

Version last_cudnn_for(Capability capability) {
  if (capability < sm(50)) return {8, 9};
  return capability < sm(75) ? Version{9, 10} : Version{};
}

}  // namespace gpuprobe::gpu
