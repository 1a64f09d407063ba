#pragma once

#include "base/text.hpp"
#include "cli/module.hpp"

namespace gpuprobe::cli {

/// A line on stderr that says where a long run is, at a terminal only.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(const std::string& text);

 private:
  bool wanted_;
  bool shown_ = false;
  double due_;
};

}  // namespace gpuprobe::cli
