#include "fleet/profile.hpp"

#include <gpuprobe/results.hpp>

#include "base/finding.hpp"
#include "formats/json.hpp"

namespace {

using namespace gpuprobe::fleet;

// Whatever was read must be written as valid JSON; if it is not, this throws past the catch below.
struct Rewriter final : MachineSink {
  void take(const gpuprobe::Machine& machine, string_view /*label*/,
            Scheduler /*scheduler*/) override {
    const std::string written = to_json(machine);
    string_view text = written;
    try {
      Json::take(text);
    } catch (const SyntaxError&) {
      throw std::exception();
    }
  }
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Rewriter sink;
  try {
    read_reports({reinterpret_cast<const char*>(data), size}, "file", sink);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
