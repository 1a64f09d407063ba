// Slurm's lists of hosts.
#pragma once

#include "base/text.hpp"
#include "fleet/module.hpp"

namespace gpuprobe::fleet {

inline constexpr std::size_t most_hosts = 200'000;

/// The hosts of "gpu[01-03,07],r[1-2]n[1-4]". Empty when the list is malformed, or has more than
/// `most_hosts`.
std::optional<Strings> expand_host_ranges(string_view list);

}  // namespace gpuprobe::fleet
