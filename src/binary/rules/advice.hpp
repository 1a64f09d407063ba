// What to do about a cause. A fix keeps every GPU that works today, and never asks for what a file
// has.
#pragma once

#include "binary/rules/assessment.hpp"

namespace gpuprobe::binary {

/// A cause, with all that share it.
struct Complaint {
  Cause cause;  ///< The first file's, on the first host.
  Host host;
  Gpus gpus;
  Strings subjects;
  DeviceCode code;        ///< The fat binaries of all its files, without their origins.
  Version driver_needed;  ///< The CUDA version of a driver that ends all causes on these GPUs.
  bool driver_lacks_gpu = false;  ///< So no other build helps.
};

/// `working` are the other GPUs that were asked about, on which the software runs.
std::string advice_for(const Complaint& complaint, const Gpus& working);

/// The setting that keeps all that `code` has, and gives each of `gpus` machine code.
std::string rebuild_advice(const DeviceCode& code, const Gpus& gpus);

/// "Install driver 580 or newer". Empty if such a driver has dropped one of `gpus` or a GPU beside
/// them.
std::string driver_advice(const Version& cuda, const Gpus& gpus, const Gpus& working);

}  // namespace gpuprobe::binary
