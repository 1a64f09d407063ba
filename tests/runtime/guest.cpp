// A program in which GpuProbe is a guest. It prints how many of its questions found a GPU.
#include <dlfcn.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <gpuprobe/gpuprobe.hpp>
#include <thread>

namespace {

void forbid(unsigned call, unsigned outcome) {
  sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
                          BPF_STMT(BPF_RET | BPF_K, outcome),
                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog program{4, filter};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
    std::abort();
}

// Neighbouring mappings become one, which a fork cannot account for.
void map_more_than_the_machine_has() {
  struct sysinfo machine {};
  sysinfo(&machine);
  for (int i = 0; i < 8; ++i) {
    if (mmap(nullptr, machine.totalram * machine.mem_unit / 2, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
      return;
  }
}

// At moments that fall into the asking, and into the pause between two questions.
void cancel_waiting_threads() {
  const auto wait = [](void*) -> void* {
    gpuprobe::SelectOptions options;
    options.wait = 600;
    options.interval = 0.01;
    gpuprobe::select(options);
    std::abort();
  };
  for (unsigned microseconds = 0; microseconds < 60000; microseconds += 3000) {
    pthread_t thread{};
    pthread_create(&thread, nullptr, wait, nullptr);
    usleep(microseconds);
    pthread_cancel(thread);
    pthread_join(thread, nullptr);
  }
}

}  // namespace

int main(int /*count*/, char** arguments) {
  const std::string situation = arguments[1];
  std::atomic<bool> done{false};
  std::vector<std::thread> threads;
  if (situation == "no-fork") forbid(SYS_clone, SECCOMP_RET_ERRNO | EAGAIN);
  if (situation == "child-is-killed") forbid(SYS_setpgid, SECCOMP_RET_KILL_PROCESS);
  if (situation == "huge") map_more_than_the_machine_has();
  if (situation == "cancel") cancel_waiting_threads();
  if (situation == "held-lock") {
    threads.emplace_back([] {
      dl_iterate_phdr([](dl_phdr_info*, size_t, void*) { return usleep(300000) + 1; }, nullptr);
    });
    usleep(50000);
  }
  for (int i = 0; situation == "loading" && i < 2; ++i) {
    threads.emplace_back([&done, library = arguments[2 + i]] {
      while (!done) dlclose(dlopen(library, RTLD_NOW));
    });
  }
  int found = 0;
  for (int i = 0; i < (situation == "loading" ? 2000 : 1); ++i)
    found += gpuprobe::is_available() ? 1 : 0;
  std::printf("%d %s\n", found,
              situation == "probe" ? gpuprobe::probe().toolkit.compiler.c_str() : "");
  done = true;
  for (std::thread& thread : threads) thread.join();
}
