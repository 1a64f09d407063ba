#include "machine/rules/diagnosis.hpp"

#include "machine/rules/card_faults.hpp"

namespace gpuprobe::machine {
namespace {

constexpr const char* pass_gpus_in =
    "Start the container with its GPUs: docker run --gpus all (with the NVIDIA Container Toolkit "
    "on "
    "the host), podman run --device nvidia.com/gpu=all, apptainer run --nv, or nvidia.com/gpu in a "
    "pod's limits. An image build has no GPU.";

class CauseFinder {
 public:
  CauseFinder(const SourceReport& cuda, const SourceReport& nvml, const Devices& devices,
              const Evidence& evidence)
      : cuda_(cuda), nvml_(nvml), devices_(devices), evidence_(evidence) {
    for (const Device& device : devices) {
      if (!is_nvidia(device)) continue;
      if (!card_) card_ = &device;
      usable_ |= device.usable;
      all_hidden_ &= device.hidden;
    }
  }

  [[nodiscard]] Findings run() const {
    Findings causes = diagnose_cards(cuda_, nvml_, devices_, evidence_);
    if (!usable_) add(causes, root_cause(!causes.empty()));
    const bool named_the_lost = find_code(causes, Code::gpu_lost) && nvml_.has_lost_gpu;
    for (const Findings* reported : {&cuda_.findings, &nvml_.findings}) {
      for (const Finding& finding : *reported) {
        if (!named_the_lost || !has_code(finding, Code::gpu_lost)) add(causes, finding);
      }
    }
    if (usable_) add(causes, fault_of_nvml());
    if (usable_ && nvml_.has_empty_mig_gpu) add(causes, empty_mig_gpu());
    if (usable_) add(causes, hidden_gpus());
    Findings findings;
    add_all(findings, causes, usable_ ? Severity::warning : Severity::error);
    return findings;
  }

 private:
  using Cause = std::optional<Finding>;

  static Finding cause(Code code, string_view message, string_view fix) {
    return with_severity(make_finding(code, message, fix), Severity::error);
  }

  // From the library down to the cards: the first fault hides those behind it.
  [[nodiscard]] Cause root_cause(bool cards_at_fault) const {
    if (cuda_.state == SourceReport::State::faulted) return {};  // It has its own finding.
    if (Cause found = fault_of_library()) return found;
    if (cards_at_fault) return {};
    if (Cause found = fault_of_system()) return found;
    return what_is_missing();
  }

  [[nodiscard]] std::string cuda_failure() const {
    if (cuda_.status < 0) return format("{} lacks {}", {cuda_.driver.library, cuda_.failed_call});
    return format("{} in {} gave error {}",
                  {cuda_.failed_call, cuda_.driver.library, cuda_.status});
  }

  [[nodiscard]] std::string remove_library_advice() const {
    if (evidence_.library_variable.empty()) {
      return "Take its folder out of the program's RPATH or of /etc/ld.so.conf.d (then run "
             "ldconfig).";
    }
    return format("Remove it, or its folder, from {}.", {evidence_.library_variable});
  }

  // Faults of the libcuda that was loaded.
  [[nodiscard]] Cause fault_of_library() const {
    const std::string& library = cuda_.driver.library;

    if (cuda_.status == cuda_status::stub_library) {
      return cause(Code::stub_driver,
                   format("{} is the toolkit's stub, which is only for linking; the driver's own "
                          "libcuda is needed",
                          {library}),
                   remove_library_advice());
    }
    if (cuda_.status == cuda_status::not_initialized) {
      return cause(
          Code::forked_after_init,
          format("{}: this process was forked after its parent initialised CUDA", {cuda_failure()}),
          "Fork before the first CUDA call, or start workers with exec or spawn.");
    }
    if (evidence_.wsl && cuda_.state == SourceReport::State::failed &&
        !contains(library, "/wsl/")) {
      return cause(Code::driver_shadowed,
                   format("{} is a Linux driver, and hides WSL's in /usr/lib/wsl/lib", {library}),
                   "Uninstall the Linux driver packages; WSL uses the Windows driver.");
    }
    // Any libcuda that is newer than the kernel module takes itself for a forward-compatibility
    // one. After an upgrade without a reboot, NVML is too new as well.
    const bool mismatch = cuda_.status == cuda_status::driver_mismatch ||
                          cuda_.status == cuda_status::compat_not_supported;
    const bool is_compat =
        contains(library, "compat") || contains(evidence_.library_file, "compat") ||
        (cuda_.status == cuda_status::compat_not_supported &&
         (nvml_.state == SourceReport::State::answered || evidence_.library_version.empty()));
    if (mismatch && is_compat && nvml_.status != nvml_status::version_mismatch) {
      return cause(Code::driver_shadowed,
                   format("{}: this forward-compatibility library hides the host's driver, and "
                          "does not support this GPU or kernel module",
                          {cuda_failure()}),
                   format("{} Or upgrade the host's driver.", {remove_library_advice()}));
    }
    if (!mismatch && nvml_.status != nvml_status::version_mismatch) return {};
    const auto known = [](const std::string& v) {
      return v.empty() ? "version unknown" : v.c_str();
    };
    return cause(Code::driver_mismatch,
                 format("the loaded kernel module ({}) and the driver's libraries ({}) differ; {}",
                        {known(evidence_.kernel_module), known(evidence_.library_version),
                         mismatch ? cuda_failure().c_str() : "NVML gave error 18"}),
                 "Reboot, to load the module that was installed with the libraries. If that does "
                 "not help, reinstall the driver.");
  }

  static Finding empty_mig_gpu() {
    return cause(
        Code::gpu_unavailable,
        "a GPU is in MIG mode, and has no instance that this process can use",
        "Create one on the host (sudo nvidia-smi mig -cgi PROFILE -C), and give it to the job or "
        "container. Or turn MIG off: sudo nvidia-smi -mig 0");
  }

  [[nodiscard]] Cause fault_of_jetson() const {
    if (!evidence_.denied_node.empty())
      return cause(Code::permission_denied,
                   format("this process may not open {}", {evidence_.denied_node}),
                   evidence_.container ? "Start the container with --group-add video, and with the "
                                         "number of the host's group render."
                                       : "Join the groups video and render (sudo usermod -aG "
                                         "video,render $USER), and log in again.");
    if (evidence_.lacks_jetson_nodes && evidence_.container &&
        cuda_.state == SourceReport::State::failed)
      return cause(Code::driver_error,
                   format("{}, and the container has no /dev/nvmap", {cuda_failure()}),
                   "Start it with --runtime nvidia.");
    return {};
  }

  // Faults between a working libcuda and the cards.
  [[nodiscard]] Cause fault_of_system() const {
    const bool nvml_denied =
        nvml_.status == nvml_status::no_permission || nvml_.status == nvml_status::operating_system;
    if (evidence_.mask && card_ && all_hidden_ && cuda_sees_nothing()) {
      return cause(Code::devices_hidden,
                   format("CUDA_VISIBLE_DEVICES=\"{}\" hides every GPU, such as {}",
                          {*evidence_.mask, device_label(*card_)}),
                   "Unset it, or list valid indices or UUIDs, each once. Under a scheduler, ask "
                   "for a GPU (srun --gpus=1).");
    }
    if (cuda_.state == SourceReport::State::absent) return {};
    if (Cause found = evidence_.jetson ? fault_of_jetson() : Cause()) return found;
    if (nvml_.has_empty_mig_gpu && cuda_sees_nothing()) return empty_mig_gpu();
    if (!evidence_.denied_node.empty() || nvml_denied) {
      return cause(
          Code::permission_denied,
          format("this process may not open {}",
                 {evidence_.denied_node.empty() ? "/dev/nvidia*" : evidence_.denied_node.c_str()}),
          evidence_.container
              ? "The container has no access, or lost it when systemd reloaded on the "
                "host. Create it anew with its GPUs."
              : "Join the group that owns the node (often video) and log in again. Under "
                "a scheduler, ask for a GPU.");
    }
    if (cuda_.status >= cuda_status::first_of_mps && cuda_.status <= cuda_status::last_of_mps) {
      return cause(
          Code::mps_unavailable,
          format("{}: the Multi-Process Service (MPS) does not take this process",
                 {cuda_failure()}),
          "Look in MPS's log, in /var/log/nvidia-mps: its server may be starting, full, or another "
          "user's. To do without it, stop it with: echo quit | nvidia-cuda-mps-control");
    }
    if (cuda_.status == cuda_status::not_licensed) {
      return cause(Code::vgpu_unlicensed,
                   format("{}: this virtual GPU has no licence for CUDA", {cuda_failure()}),
                   "See the License Status in `nvidia-smi -q`. Install the client token, and "
                   "restart nvidia-gridd.");
    }
    if (cuda_.status == cuda_status::system_not_ready) {
      return cause(Code::fabric_not_ready,
                   format("{}: the NVSwitch fabric is not ready", {cuda_failure()}),
                   "Start nvidia-fabricmanager, in the same version as the driver.");
    }
    if (cuda_.status == cuda_status::operating_system) {
      return cause(Code::permission_denied,
                   format("{}: the system blocked a call that the driver needs", {cuda_failure()}),
                   "Relax the sandbox (seccomp, Landlock) that this process runs in.");
    }
    if (cuda_.status != cuda_status::unknown || cuda_.failed_call != "cuInit" || evidence_.jetson)
      return {};
    return cause(Code::uvm_unavailable,
                 format("{}, and /dev/nvidia-uvm {}",
                        {cuda_failure(), evidence_.uvm == Evidence::Node::missing ? "is missing"
                                         : evidence_.uvm == Evidence::Node::broken
                                             ? "does not open"
                                             : "may be stale, as after a suspend"}),
                 "Reload the module (sudo rmmod nvidia_uvm; sudo modprobe nvidia_uvm) or reboot.");
  }

  [[nodiscard]] bool cuda_sees_nothing() const {
    return cuda_.state == SourceReport::State::answered || cuda_.status == cuda_status::no_device ||
           cuda_.status == cuda_status::invalid_device;
  }

  // What is missing altogether.
  [[nodiscard]] Finding what_is_missing() const {
    const bool absent = cuda_.state == SourceReport::State::absent;
    if (!absent && !cuda_sees_nothing()) {
      return cause(
          Code::driver_error, cuda_failure(),
          "Look for NVRM messages in the kernel log (dmesg). Reboot, or reinstall the driver.");
    }
    if (absent && !evidence_.library_elsewhere.empty() &&
        (card_ || !evidence_.kernel_module.empty() || evidence_.wsl || evidence_.container)) {
      return cause(Code::no_driver,
                   format("the CUDA driver is in {}, where the loader does not look ({})",
                          {evidence_.library_elsewhere, cuda_.load_error}),
                   format("Add {} to LD_LIBRARY_PATH.", {evidence_.library_elsewhere}));
    }
    // WSL has no PCI bus to look at, so only DirectX can say that its GPU is another vendor's.
    if (!card_ && evidence_.wsl && evidence_.directx_answered)
      return cause(Code::no_gpu, "no NVIDIA GPU was found",
                   "If one is installed, install NVIDIA's driver in Windows.");
    if (!card_ && !evidence_.wsl && evidence_.kernel_module.empty()) {
      for (const Device& device : devices_) {
        if (!includes(device.apis, "kfd")) continue;
        return with_severity(
            make_finding(Code::no_gpu, "no NVIDIA GPU was found, so CUDA programs will not run",
                         ""),
            Severity::note);
      }
      return cause(Code::no_gpu, "no NVIDIA GPU was found",
                   evidence_.container ? pass_gpus_in
                                       : "If one is installed, check that the firmware enables it "
                                         "and that a virtual machine passes it through.");
    }
    const std::string card = card_ ? device_label(*card_) : "a GPU";
    if (absent) {
      return cause(
          Code::no_driver,
          format("{} is present, but the CUDA driver does not load ({})", {card, cuda_.load_error}),
          missing_driver_advice());
    }
    if (evidence_.kernel_module.empty() && nvml_.state != SourceReport::State::answered &&
        !evidence_.jetson) {
      return cause(Code::no_driver,
                   format("{} is present and {} loads, but no kernel driver answers",
                          {card, cuda_.driver.library}),
                   evidence_.container || evidence_.wsl
                       ? missing_driver_advice()
                       : "Load it (sudo modprobe nvidia). If that fails, rebuild it for this "
                         "kernel (dkms), and sign it when Secure Boot is on.");
    }
    if (cuda_.incomplete || nvml_.incomplete) {
      return cause(Code::gpu_lost, format("{} is present, but CUDA cannot reach it", {card}),
                   "Look for Xid errors in the kernel log (dmesg), and reboot.");
    }
    return cause(Code::driver_error, format("{} is present, but CUDA lists no device", {card}),
                 // A container whose NVML lists the GPU was started with it.
                 evidence_.container && nvml_.devices.empty()
                     ? pass_gpus_in
                     : "Look for NVRM messages in the kernel log (dmesg): the driver may not "
                       "support this GPU.");
  }

  [[nodiscard]] std::string missing_driver_advice() const {
    if (evidence_.container && nvml_.state == SourceReport::State::answered) {
      return format("Add compute to NVIDIA_DRIVER_CAPABILITIES, which is \"{}\".",
                    {evidence_.driver_capabilities});
    }
    if (evidence_.container) return pass_gpus_in;
    if (evidence_.wsl)
      return "Install NVIDIA's driver in Windows, never in WSL, then run: wsl --shutdown";
    return "Install NVIDIA's driver, with its libcuda, and reboot. The toolkit does not include "
           "it.";
  }

  [[nodiscard]] Cause fault_of_nvml() const {
    if (nvml_.state != SourceReport::State::failed) return {};
    const bool mismatch = nvml_.status == nvml_status::version_mismatch;
    return cause(
        mismatch                                     ? Code::driver_mismatch
        : nvml_.status == nvml_status::no_permission ? Code::permission_denied
                                                     : Code::driver_error,
        format("CUDA works, but {} in {} gave error {}, so load, free memory and processes are "
               "unknown",
               {nvml_.failed_call, nvml_.driver.library, nvml_.status}),
        mismatch ? "That library and the kernel module are of different versions. Reboot, or "
                   "remove the stray copy."
                 : "Check that nvidia-smi works for this user, and look for a stray copy of "
                   "that library.");
  }

  [[nodiscard]] Cause hidden_gpus() const {
    int hidden = 0;
    for (const Device& device : devices_) hidden += is_nvidia(device) && device.hidden ? 1 : 0;
    if (hidden == 0) return {};
    return with_severity(make_finding(Code::devices_hidden,
                                      format("CUDA_VISIBLE_DEVICES=\"{}\" hides {} of the GPUs",
                                             {evidence_.mask.value_or(""), hidden}),
                                      "Unset it to use them all."),
                         Severity::note);
  }

  const SourceReport& cuda_;
  const SourceReport& nvml_;
  const Devices& devices_;
  const Evidence& evidence_;
  const Device* card_ = nullptr;
  bool usable_ = false;
  bool all_hidden_ = true;
};

}  // namespace

Findings diagnose(const SourceReport& cuda, const SourceReport& nvml, const Devices& devices,
                  const Evidence& evidence) {
  return CauseFinder(cuda, nvml, devices, evidence).run();
}

}  // namespace gpuprobe::machine
