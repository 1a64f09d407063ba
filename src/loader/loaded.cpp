#include "loader/loaded.hpp"

#include "base/isolation.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "gpu/tables/releases.hpp"
#include "loader/cudnn_parts.hpp"
#include "loader/locator.hpp"

namespace gpuprobe::loader {
namespace {

std::string loader_name(const LibraryKind& kind, int major) {
  return format(on_windows ? "{}64_{}.dll" : "lib{}.so.{}", {kind.stem, major});
}

std::int64_t call_for_size(const VendorApi& library, const char* name) {
  void* function = library.prepare(name);
  return function ? static_cast<std::int64_t>(reinterpret_cast<std::size_t (*)()>(function)()) : 0;
}

void send_versions(Sink& sink, const LibraryKind& kind, const std::string& name) {
  // cuDNN passes these questions on to a part, which the library path may offer from another
  // install.
  Strings own_part;
  if (is_cudnn(kind) && is_absolute(name))
    add_matches(own_part, parent_path(real_path(name)), "libcudnn_graph.so.*");
  if (!own_part.empty()) static_cast<void>(SharedLibrary(own_part[0]));  // It stays loaded.

  const VendorApi library(sink, name, kind.version_call);
  int code = 0;
  if (is_cudnn(kind)) {
    send(sink, "version",
         library_version_from_number(call_for_size(library, kind.version_call)).str());
    send(sink, "cuda",
         cuda_version_from_number(call_for_size(library, "cudnnGetCudartVersion")).str());
  } else if (library.call(kind.version_call, &code) == 0) {
    send(sink, "version", library_version_from_number(code).str());
  }
}

// The argument is the library's key, a space, and its name or path.
void library_task(Sink& sink, const std::string& argument) {
  for (const LibraryKind& kind : library_kinds) {
    if (kind.key == until(argument, " "))
      send_versions(sink, kind, std::string(after(argument, " ")));
  }
  finish(sink);
}

}  // namespace

LibraryAnswer ask_library(const LibraryKind& kind, const std::string& name,
                          const Isolation& isolation) {
  LibraryAnswer answer;
  Worker worker(library_task, format("{} {}", {kind.key, name}), isolation);
  for (Record record; worker.next(record);) {
    if (record.key == "library") answer.path = record.value;
    if (record.key == "version") answer.version = Version::parse(record.value);
    if (record.key == "cuda") answer.cuda = Version::parse(record.value);
  }
  worker.report_fault(answer.faults, name);
  return answer;
}

Version version_in_file_name(const std::string& path) {
  return first_version(after(file_name(real_path(path)), ".so."));
}

LoadedLibrary load_library(const LibraryKind& kind, int major, const Isolation& isolation) {
  const std::string name = loader_name(kind, major);
  // On Windows a bare name would be looked for in the system's folder alone.
  const std::string located =
      on_windows && !SharedLibrary::already_loaded(name) ? LibraryLocator().find(name, "") : "";
  const LibraryAnswer answer = ask_library(kind, located.empty() ? name : located, isolation);
  LoadedLibrary loaded{{answer.version, answer.path, ""}, answer.faults};
  if (is_cudnn(kind) && answer.version) add(loaded.faults, find_stray_cudnn_part(loaded.library));
  return loaded;
}

std::optional<int> linked_major(const LibraryKind& kind, int built_major) {
  for (const int step : {0, -1, 1, -2}) {
    if (SharedLibrary::already_loaded(loader_name(kind, built_major + step)))
      return built_major + step;
  }
  return {};
}

}  // namespace gpuprobe::loader
