#include "inventory/launch.hpp"

#include "machine/cuda_driver.hpp"

namespace gpuprobe::inventory {

const char* const trial_ptx = R"(
.version 6.0
.target sm_30
.address_size 64

.visible .entry gpuprobe_trial(.param .u64 values)
{
  .reg .b32 %block, %width, %i, %value;
  .reg .b64 %address, %offset;
  mov.u32 %block, %ctaid.x;
  mov.u32 %width, %ntid.x;
  mov.u32 %i, %tid.x;
  mad.lo.u32 %i, %block, %width, %i;
  ld.param.u64 %address, [values];
  cvta.to.global.u64 %address, %address;
  mul.wide.u32 %offset, %i, 4;
  add.u64 %address, %address, %offset;
  ld.global.u32 %value, [%address];
  mad.lo.u32 %value, %value, 3, %i;
  st.global.u32 [%address], %value;
  ret;
}
)";

namespace {

constexpr unsigned trial_blocks = 8;
constexpr unsigned trial_threads = 128;

unsigned trial_input(unsigned i) { return i * 2654435761U; }

void compute_trial(const VendorApi& cuda, void* function) {
  std::vector<unsigned> values(std::size_t{trial_blocks} * trial_threads);
  for (unsigned i = 0; i < values.size(); ++i) values[i] = trial_input(i);
  const std::size_t size = values.size() * sizeof(unsigned);
  unsigned long long memory = 0;
  if (!cuda.check(cuda.call("cuMemAlloc_v2", &memory, size))) return;
  void* parameters[] = {&memory};
  void* const default_stream = nullptr;
  void** const no_extras = nullptr;
  const bool ran =
      cuda.check(
          cuda.call("cuMemcpyHtoD_v2", memory, static_cast<const void*>(values.data()), size)) &&
      cuda.check(cuda.call("cuLaunchKernel", function, trial_blocks, 1U, 1U, trial_threads, 1U, 1U,
                           0U, default_stream, &parameters[0], no_extras)) &&
      cuda.check(cuda.call("cuCtxSynchronize")) &&
      cuda.check(cuda.call("cuMemcpyDtoH_v2", static_cast<void*>(values.data()), memory, size));
  cuda.call("cuMemFree_v2", memory);
  int wrong = 0;
  for (unsigned i = 0; i < values.size(); ++i) wrong += values[i] == trial_input(i) * 3 + i ? 0 : 1;
  if (ran)
    send(cuda.sink(), wrong ? "wrong" : "passed", format("{} of {}", {wrong, values.size()}));
}

void load_trial(const VendorApi& cuda, const std::string& image) {
  void* module = nullptr;
  void* function = nullptr;
  if (!cuda.check(cuda.call("cuModuleLoadData", &module, static_cast<const void*>(image.c_str()))))
    return;
  if (cuda.check(cuda.call("cuModuleGetFunction", &function, module, "gpuprobe_trial")))
    compute_trial(cuda, function);
  cuda.call("cuModuleUnload", module);
}

// The argument is the device's index, a space, and the image.
void trial_task(Sink& sink, const std::string& argument) {
  const VendorApi cuda(sink, cuda_library, "cuInit");
  const auto index = static_cast<int>(parse_number(until(argument, " ")).value_or(0));
  int handle = 0;
  void* context = nullptr;
  if (cuda.check(cuda.call("cuInit", 0U)) && cuda.check(cuda.call("cuDeviceGet", &handle, index)) &&
      cuda.check(cuda.call("cuDevicePrimaryCtxRetain", &context, handle))) {
    void* callers = nullptr;  // In the caller's own process, its context must be current again.
    cuda.call("cuCtxGetCurrent", &callers);
    if (cuda.check(cuda.call("cuCtxSetCurrent", context)))
      load_trial(cuda, std::string(after(argument, " ")));
    cuda.call("cuCtxSetCurrent", callers);
    cuda.call("cuDevicePrimaryCtxRelease_v2", handle);
  }
  finish(sink);
}

void add_trial_failure(Findings& findings, const std::string& gpu, string_view call,
                       std::int64_t status) {
  Code code = Code::kernel_failed;
  const char* fix = "Look for Xid errors in the kernel log (dmesg).";
  if (status == cuda_status::out_of_memory || status == cuda_status::device_unavailable) {
    code = Code::gpu_unavailable;
    fix = "Another process has all its memory, or has it exclusively. nvidia-smi shows which.";
  } else if (status == cuda_status::no_binary_for_gpu) {
    code = Code::no_kernel_image;
    fix = "Add this GPU's architecture to the list.";
  } else if (status == cuda_status::unsupported_ptx_version) {
    code = Code::ptx_too_new;
    fix = "Build machine code for this GPU, or install a newer driver.";
  } else if (status == cuda_status::jit_compiler_not_found || status == cuda_status::jit_disabled) {
    code = Code::jit_disabled;
    fix =
        "Unset CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT, and see that the driver's "
        "libnvidia-ptxjitcompiler is installed.";
  }
  add(findings, Severity::error, code,
      format(status < 0 ? "no kernel ran on {}: the driver lacks {}"
                        : "no kernel ran on {}: {} gave error {}",
             {gpu, call, status}),
      fix);
}

}  // namespace

bool run_trial_kernel(const Device& device, string_view image, const Isolation& isolation,
                      Findings& findings) {
  const std::int64_t index = device.cuda_index.value_or(0);
  const std::string gpu = format("cuda:{}, {}", {index, device_label(device)});
  Worker worker(trial_task, format("{} {}", {index, image}), for_cuda(isolation));
  bool passed = false;
  for (Record record; worker.next(record);) {
    passed |= record.key == "passed";
    if (record.key == "failed")
      add_trial_failure(findings, gpu, until(record.value, " "),
                        parse_number(after(record.value, " ")).value_or(-1));
    if (record.key != "wrong") continue;
    add(findings, Code::kernel_failed,
        format("a kernel ran on {}, but {} results are wrong", {gpu, record.value}),
        "Undo any overclocking and reboot. If the results stay wrong, the GPU or its memory is "
        "faulty.");
  }
  return !worker.report_fault(findings, format("the CUDA driver, on {},", {gpu})) && passed;
}

}  // namespace gpuprobe::inventory
