// Gathers the lines of a profile into machines, whatever form they have.
#pragma once

#include "fleet/profile.hpp"
#include "formats/json.hpp"

namespace gpuprobe::fleet {

/// Its functions throw SyntaxError.
class ReportBuilder {
 public:
  ReportBuilder(string_view label, MachineSink& sink) : label_(label), sink_(sink) {}

  /// Hands on a machine that came in one piece.
  void take_whole(const Machine& machine, string_view label = {},
                  Scheduler scheduler = Scheduler::none);
  /// Adds a GPU, and looks it up by name if it has no architecture. It belongs to the next machine
  /// if its host or driver differs, or if its index has been taken. False when the machine has it
  /// already.
  bool add_gpu(Device gpu, const Driver& driver, string_view host, const char* where);
  /// Notes that the GPU with this index, or else the last one, is in MIG mode. Only its slices can
  /// then be used.
  void split_gpu(const Number& index);
  void add_slice(const Number& index, string_view profile, const Number& memory, const char* where);
  void set_processor(string_view name);
  /// Whether the machine has a GPU with the same index or address already.
  [[nodiscard]] bool has_seen(const Device& gpu, string_view host) const;
  /// A GPU that nvidia-smi shows as failed.
  void add_failed_gpu(string_view message, string_view host);
  /// An error message of nvidia-smi's, or of what should have started it.
  void add_failure(string_view line);
  /// What follows a heading such as "=== node1 ===" is that host's. One without a report is broken.
  void begin_section(string_view host);
  /// For a report that an error message may precede.
  void begin_machine();
  void end_machine();
  void finish();

  /// A line that is neither part of a report nor decoration.
  void pass_over(string_view line) { unread_.push_back(line); }

  /// Something that a report should have, and lacks.
  struct Gap {
    const char* where;
    std::string message;
  };
  void note_gap(const char* where, std::string message) {
    gaps_.push_back({where, std::move(message)});
  }
  [[nodiscard]] const std::vector<Gap>& gaps() const { return gaps_; }

  [[nodiscard]] bool has_begun() const {
    return machines_ > 0 || !machine_.devices.empty() || !machine_.findings.empty();
  }
  [[nodiscard]] int machines() const { return machines_; }
  [[nodiscard]] const std::vector<string_view>& unread() const { return unread_; }

 private:
  Device* find_card(const Number& index);

  string_view label_;
  MachineSink& sink_;
  std::string section_;
  int machines_before_section_ = 0;
  Machine machine_;
  int machines_ = 0;
  std::vector<string_view> unread_;
  std::vector<Gap> gaps_;
};

/// "x86_64" for "amd64" too. Empty for what is no processor's name.
std::string normal_processor(string_view name);
/// Sets the architecture from the device's name. Returns why it could not; empty on success.
std::string identify_by_name(Device& device);
/// Appends to a machine, or throws SyntaxError at `where` if that would pass the limit.
void add_reported_device(Machine& machine, const Device& device, const char* where);
/// Sets the driver's CUDA version from its number, where the report has only that.
void complete_driver(Machine& machine);

}  // namespace gpuprobe::fleet
