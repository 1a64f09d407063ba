#pragma once

#ifndef _WIN32
#include <pthread.h>
#endif

#include "base/os/environment.hpp"

namespace gpuprobe::base {

/// While one lives, a request to cancel this thread waits. Acting on it inside a destructor, which
/// may close a file or wait for a child, would end the whole program.
class DeferredCancellation {
 public:
#ifdef _WIN32
  DeferredCancellation() = default;
  void sleep(double seconds) const { sleep_seconds(seconds); }
#else
  DeferredCancellation() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &callers_state_); }
  ~DeferredCancellation() { pthread_setcancelstate(callers_state_, nullptr); }

  /// Here the thread can be cancelled, if its caller allows that.
  void sleep(double seconds) const {
    pthread_setcancelstate(callers_state_, nullptr);
    sleep_seconds(seconds);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
  }
#endif
  DeferredCancellation(const DeferredCancellation&) = delete;
  DeferredCancellation& operator=(const DeferredCancellation&) = delete;

 private:
  int callers_state_ = 0;
};

}  // namespace gpuprobe::base
