// Which GPUs to use.
#pragma once

#include <gpuprobe/gpuprobe.hpp>

#include "base/finding.hpp"
#include "gpu/device.hpp"
#include "inventory/module.hpp"

namespace gpuprobe::inventory {

/// A way to compute on a GPU, with its own numbering.
struct ComputeApi {
  const char* name;
  Number Device::*index;
};

inline constexpr ComputeApi compute_apis[] = {
    {"cuda", &Device::cuda_index}, {"hip", &Device::hip_index}, {"dml", &Device::directml_index}};

/// Null when there is none of that name.
const ComputeApi* find_api(string_view name);
/// Whether a program can use `device` through `api`.
bool serves(const ComputeApi& api, const Device& device);
/// The API of that name, or for an empty one the machine's own: see CountOptions. Throws Error.
const ComputeApi& choose_api(const Machine& machine, string_view name);
int count_served(const ComputeApi& api, const Devices& devices);
/// Says which APIs besides `chosen` have a GPU.
void note_other_apis(Findings& findings, const Machine& machine, string_view chosen);
/// "cuda:1" for the first API that numbers the device; empty when none does.
std::string device_address(const Device& device);

/// Reads "first", "last", "random", "load" or "memory". Throws Error.
SelectOptions::Order parse_order(string_view name);
/// Bytes, from "8GiB" or a bare number of `unit` bytes. Throws Error.
std::int64_t parse_free_memory(string_view text, std::int64_t unit);
/// Seconds, from a number; "forever" and nothing have no end. Throws Error.
double parse_wait(string_view text);
/// The free ones of `machine`. `seed` drives the random order. Throws Error for bad options.
Selection select_devices(const Machine& machine, const SelectOptions& options, std::uint32_t seed);

/// How many of the GPUs that `options` ask for would be free if nobody used them.
int count_worth_waiting_for(const Machine& machine, const SelectOptions& options);

/// Whether `a` is the better GPU for a program: by verdict, discrete before integrated, then size.
bool is_better_choice(const DeviceVerdict& a, const DeviceVerdict& b);

}  // namespace gpuprobe::inventory
