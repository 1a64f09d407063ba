#include "base/isolation.hpp"

#include "base/os/environment.hpp"

namespace gpuprobe::base {
namespace {

SharedLibrary load_announced(Sink& sink, const std::string& name) {
  announce(sink, format("loading {}", {name}));
  return SharedLibrary(name);
}

}  // namespace

void send(Sink& sink, string_view key, string_view value) { sink.write(encode_record(key, value)); }
void announce(Sink& sink, string_view call) { send(sink, "call", call); }
void finish(Sink& sink) { send(sink, "finished", ""); }

VendorApi::VendorApi(Sink& sink, const std::string& name, const char* known_symbol)
    : sink_(sink), library_(load_announced(sink, name)) {
  send(sink, library_ ? "library" : "absent",
       library_ ? library_.path(known_symbol) : library_.error());
}

void* VendorApi::prepare(const char* name) const {
  last_call_ = name;
  announce(sink_, name);
  return library_.symbol(name);
}

bool VendorApi::check(int status) const {
  if (status != 0) send(sink_, "failed", format("{} {}", {last_call_, status}));
  return status == 0;
}

Worker::Worker(Task task, const std::string& argument, const Isolation& isolation)
    : timeout_(isolation.timeout) {
  renew(0);
  try {
    if (!isolation.in_process) child_ = std::make_unique<Child>(task, argument);
  } catch (const Error&) {
    if (!isolation.may_do_without_child) throw;
  }
  if (!child_) task(*this, argument);
}

void Worker::write(string_view data) { buffer_ += data; }

void Worker::renew(double grace) { deadline_ = monotonic_seconds() + timeout_ + grace; }

bool Worker::next(Record& record) {
  while (state_ == State::running) {
    string_view unread = string_view(buffer_).substr(taken_);
    if (take_record(unread, record)) {
      taken_ = buffer_.size() - unread.size();
      if (record.key == "finished") {
        state_ = State::finished;
      } else if (record.key == "call") {
        last_call_ = record.value;
      } else {
        return true;
      }
      continue;
    }
    buffer_.erase(0, taken_);
    taken_ = 0;
    const bool readable = child_ && buffer_.size() < max_child_output;
    const Child::Read read = readable ? child_->read(buffer_, deadline_) : Child::Read::ended;
    if (read == Child::Read::timed_out) state_ = State::timed_out;
    if (read == Child::Read::ended) {
      state_ = State::crashed;
      if (child_) child_->wait(death_);
    }
  }
  return false;
}

bool Worker::report_fault(Findings& findings, string_view subject) const {
  if (state_ == State::timed_out) {
    const auto millis = static_cast<std::int64_t>(timeout_ * 1000);
    add(findings, Code::probe_timeout,
        format(millis % 1000 ? "{} did not return from {} within {} ms"
                             : "{} did not return from {} within {} s",
               {subject, last_call_, millis % 1000 ? millis : millis / 1000}),
        "Look for GPU errors in the kernel log (dmesg); a hung driver usually needs a reboot. If "
        "it is only slow, raise GPUPROBE_TIMEOUT.");
  } else if (state_ == State::crashed) {
    add(findings, Code::probe_crashed,
        format("{} crashed in {} ({})", {subject, last_call_, death_}),
        "Reinstall it, and look for a stray copy on the library path.");
  }
  return state_ == State::timed_out || state_ == State::crashed;
}

}  // namespace gpuprobe::base
