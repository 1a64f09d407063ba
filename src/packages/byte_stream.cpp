#include "packages/byte_stream.hpp"

#include <algorithm>
#include <utility>

namespace gpuprobe::packages {

void read_to_end(ByteStream& stream) {
  while (!stream.next().empty()) {
  }
}

string_view FileStream::next() {
  block_.resize(std::min<std::uint64_t>(stream_block_size, file_.size() - offset_));
  if (!file_.read(offset_, block_.data(), block_.size()))
    throw Damage{"it cannot be read to its end"};
  offset_ += block_.size();
  return block_;
}

PeekedStream::PeekedStream(ByteStream& source) : source_(source) {
  constexpr std::size_t enough = std::size_t{1} << 14U;
  for (string_view block; start_.size() < enough && !(block = source.next()).empty();)
    start_ += block;
}

string_view PeekedStream::next() {
  return std::exchange(has_given_start_, true) ? source_.next() : string_view(start_);
}

PrefetchedStream::PrefetchedStream(ByteStream& source)
    : reader_([this, &source] { read_ahead(source); }) {}

PrefetchedStream::~PrefetchedStream() {
  {
    const std::lock_guard lock(mutex_);
    has_ended_ = true;
  }
  changed_.notify_all();
  reader_.join();
}

void PrefetchedStream::read_ahead(ByteStream& source) {
  constexpr std::size_t most_ahead = 128;
  for (bool goes_on = true; goes_on; changed_.notify_all()) {
    std::string block;
    std::exception_ptr failure;
    try {
      block = source.next();
    } catch (...) {
      failure = std::current_exception();
    }
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return has_ended_ || blocks_.size() < most_ahead; });
    failure_ = failure;
    has_ended_ |= block.empty();
    goes_on = !has_ended_;
    if (goes_on) blocks_.push_back(std::move(block));
  }
}

string_view PrefetchedStream::next() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return has_ended_ || !blocks_.empty(); });
  if (blocks_.empty() && failure_) std::rethrow_exception(failure_);
  if (blocks_.empty()) return {};
  current_ = std::move(blocks_.front());
  blocks_.pop_front();
  changed_.notify_all();
  return current_;
}

}  // namespace gpuprobe::packages
