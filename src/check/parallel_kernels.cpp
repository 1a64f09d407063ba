#include "check/parallel_kernels.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <numeric>

#include "base/os/environment.hpp"

namespace gpuprobe::check {
namespace {

// Lets threads decompress side by side while their code objects fit a budget. A larger one goes
// alone.
class MemoryShare {
 public:
  struct Budget {
    std::mutex mutex;
    std::condition_variable freed;
    std::uint64_t used = 0;
  };

  MemoryShare(Budget& budget, std::uint64_t size) : budget_(budget), size_(size) {
    constexpr std::uint64_t limit = std::uint64_t{96} << 20U;
    std::unique_lock lock(budget.mutex);
    budget.freed.wait(lock, [&] { return budget.used == 0 || budget.used + size <= limit; });
    budget.used += size;
  }
  MemoryShare(const MemoryShare&) = delete;
  MemoryShare& operator=(const MemoryShare&) = delete;
  ~MemoryShare() {
    const std::lock_guard lock(budget_.mutex);
    budget_.used -= size_;
    budget_.freed.notify_all();
  }

 private:
  Budget& budget_;
  std::uint64_t size_;
};

}  // namespace

FileKernels read_kernels_in_parallel(const FileKernelReader& reader,
                                     const std::function<void(std::size_t done)>& announce) {
  FileKernels units(reader.unit_count());
  // The largest go first, so that no thread is left with one of them at the end.
  std::vector<std::size_t> order(units.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&reader](std::size_t a, std::size_t b) {
    return reader.peak_size(a) > reader.peak_size(b);
  });
  MemoryShare::Budget budget;
  std::atomic<std::size_t> next{0};
  const auto work = [&](bool announces) {
    ZstdContext zstd;
    for (std::size_t i = next++; i < units.size(); i = next++) {
      if (announces) announce(i);
      const MemoryShare share(budget, reader.peak_size(order[i]));
      units[order[i]] = reader.read_unit(order[i], zstd);
    }
  };
  const std::size_t threads =
      std::min(static_cast<std::size_t>(processor_count().value_or(1)), units.size());
  std::vector<std::future<void>> helpers;
  // A helper that gets no thread is deferred, and finds nothing left to do.
  for (std::size_t i = 1; i < threads; ++i)
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, work, false));
  work(true);
  for (std::future<void>& helper : helpers) helper.get();
  return units;
}

}  // namespace gpuprobe::check
