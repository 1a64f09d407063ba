#include "toolchain/libraries.hpp"

#include "base/os/file.hpp"
#include "loader/loaded.hpp"
#include "toolchain/install.hpp"
#include "toolchain/library_file.hpp"
#include "toolchain/library_places.hpp"

namespace gpuprobe::toolchain {
namespace {

struct SearchContext {
  const LibraryRequest& request;
  const Platform& platform;
  const Compiler& compiler;
  const Isolation& isolation;
  const Cache& cache;
};

// What it says is cached for as long as the file stays the same.
LibraryAnswer ask_library_file(const LibraryKind& kind, const std::string& path,
                               const Isolation& isolation, const Cache& cache) {
  const Strings key{"library", path, file_stamp(path)};
  if (const std::optional<std::string> kept = cache.find(key))
    return {path, Version::parse(until(*kept, " ")), Version::parse(after(*kept, " ")), {}};
  LibraryAnswer answer = ask_library(kind, path, isolation);
  if (answer.version)
    cache.keep(key, format("{} {}", {answer.version, answer.cuda}), {parent_path(real_path(path))});
  return answer;
}

Strings paths_of(const std::vector<Given>& hints) {
  Strings paths;
  for (const Given& hint : hints) paths.push_back(hint.value);
  return paths;
}

class LibrarySearch {
 public:
  LibrarySearch(const LibraryKind& kind, const SearchContext& context, Findings& findings)
      : kind_(kind), context_(context), findings_(findings) {}

  Library run(const LibraryHints& hints, const Strings& places) {
    Install install = follow(hints);
    if (install.empty()) {
      install = search(places);
    } else {
      // What a hint gave stands, and the system may only complete it.
      for (const std::string& prefix : library_prefixes(kind_, places))
        complete_from(prefix, install);
      if (!accept_hinted(install)) return {{}, install.library, ""};
    }
    return install.library.empty() ? Library() : settle_version(install);
  }

  /// Why an install was passed over, if none was taken.
  Findings passed_over;

 private:
  void complete_from(const std::string& prefix, Install& install) {
    if (install.complete()) return;
    const Install before = install;
    const Version& toolkit = context_.compiler.toolkit;
    find_header(install, kind_, prefix_folders(prefix, "include", context_.platform, toolkit));
    find_library(install, kind_, prefix_folders(prefix, "lib", context_.platform, toolkit));
    if (install.library != before.library) library_prefix_ = prefix;
    one_install_ = before.empty() && install.complete();
  }

  Install follow(const LibraryHints& hints) {
    Install install;
    find_header(install, kind_, paths_of(hints.include_dirs));
    find_library(install, kind_, paths_of(hints.libraries));
    if (!install.library.empty()) library_prefix_ = parent_path(parent_path(install.library));
    if (install.header.empty()) explain_empty_hints(hints.include_dirs, "has no header of");
    if (install.library.empty()) explain_empty_hints(hints.libraries, "has no library of");
    // A hint at one part is one at the other too.
    std::vector<Given> roots = hints.roots;
    if (!install.header.empty()) roots.push_back({install.header, {}});
    if (!install.library.empty()) roots.push_back({install.library, {}});
    for (const Given& root : roots) {
      for (const std::string& prefix : hinted_prefixes(kind_, root.value))
        complete_from(prefix, install);
    }
    if (install.empty()) explain_empty_hints(hints.roots, "has neither a header nor a library of");
    return install;
  }

  void explain_empty_hints(const std::vector<Given>& hints, const char* lack) {
    for (const Given& hint : hints) {
      const std::string problem =
          exists(hint.value) ? format("{} {}", {lack, kind_.title}) : "does not exist";
      add(findings_, Code::library_not_found,
          format("{} is {}, which {}", {hint.variable, hint.value, problem}),
          whole_install_advice());
    }
  }

  [[nodiscard]] std::string whole_install_advice() const {
    return format("Point {}_ROOT at the folder that holds include/ and lib/ of one whole install.",
                  {upper(kind_.key)});
  }

  bool accept_hinted(const Install& install) {
    if (!install.complete()) {
      const bool has_header = !install.header.empty();
      add(findings_, Code::library_not_found,
          format(
              "{}'s {} is {}, but its {} was not found",
              {kind_.title, has_header ? "header" : "library",
               has_header ? install.header : install.library, has_header ? "library" : "header"}),
          whole_install_advice());
    }
    const std::optional<Finding> mismatch = check_fit(install);
    add(findings_, mismatch);
    return !mismatch;
  }

  Install search(const Strings& places) {
    Install parts;  // The first lone header, and the first lone library.
    for (const std::string& prefix : library_prefixes(kind_, places)) {
      Install install;
      complete_from(prefix, install);
      if (const std::optional<Finding> mismatch = check_fit(install)) {
        add(passed_over, mismatch);
        continue;
      }
      if (install.complete()) return install;
      if (parts.header.empty()) parts.header = install.header;
      if (parts.library.empty()) parts.library = install.library;
    }
    one_install_ = false;
    return parts;
  }

  [[nodiscard]] LibraryAnswer ask(const std::string& library) const {
    if (!kind_.version_call || context_.platform.cross || !context_.request.may_load ||
        !contains(file_name(library), ".so"))
      return {};
    return ask_library_file(kind_, library, context_.isolation, context_.cache);
  }

  // cuDNN tells which toolkit it was built with, and NCCL's file does. Otherwise a label must do.
  [[nodiscard]] std::optional<Finding> check_fit(const Install& install) const {
    if (install.library.empty()) return {};
    const LibraryFile file = describe_library_file(install.library);
    const std::string& processor = context_.platform.processor;
    if (!file.processor.empty() && is_one_of(processor, {"x86_64", "aarch64", "ppc64le"}) &&
        file.processor != processor)
      return make_finding(
          Code::library_mismatch,
          format("{} in {} is not used: it is for {}, and this build is for {}",
                 {kind_.title, parent_path(install.library), file.processor, processor}),
          format("Install its build for {}, and name that in {}_ROOT.",
                 {processor, upper(kind_.key)}));
    const Version& toolkit = context_.compiler.toolkit;
    if (!toolkit) return {};
    Version told = is_cudnn(kind_) ? ask(install.library).cuda : Version();
    if (!told) told = file.toolkit;
    const Number major = told ? Number(told.major) : labelled_cuda_major(kind_, library_prefix_);
    if (!major || *major == toolkit.major) return {};
    return make_finding(
        Code::library_mismatch,
        format(
            "{} in {} is not used: it was built for CUDA {}, and the compiler is {}",
            {kind_.title, parent_path(install.library), *major, compiler_label(context_.compiler)}),
        format("Install its build for CUDA {}, and name that in {}_ROOT.",
               {toolkit.major, upper(kind_.key)}));
  }

  Library settle_version(const Install& install) {
    const Version header = header_version(kind_, install.header);
    Version library = version_in_file_name(install.library);
    if (library.minor < 0 && (is_cudnn(kind_) || !header || !one_install_)) {
      if (const Version told = ask(install.library).version) library = told;
    }
    if (header && library &&
        (header.major != library.major || (library.minor >= 0 && header.minor != library.minor))) {
      add(findings_, Code::library_mismatch,
          format("{}'s header {} is version {}, but its library {} is {}",
                 {kind_.title, install.header, header, install.library, library}),
          whole_install_advice());
      return {library, install.library, ""};
    }
    const Version version = header ? header : library.minor >= 0 ? library : Version();
    if (install.header.empty()) return {version, install.library, ""};
    if (!version) {
      add(findings_, Code::library_version_unknown,
          format("{} was found, but its version cannot be read from {}",
                 {kind_.title, install.header}),
          "Check that the header is readable and whole.");
    }
    return {version, install.library, parent_path(install.header)};
  }

  const LibraryKind& kind_;
  const SearchContext& context_;
  Findings& findings_;
  std::string library_prefix_;  ///< Of the library that was found last.
  bool one_install_ = false;    ///< Its header was found there too.
};

// With both folders on the include path, one would hide the other's headers.
bool clashes_with_toolkit(const LibraryKind& kind, const Library& library,
                          const Compiler& compiler) {
  if (compiler.include_dir.empty() ||
      real_path(library.include_dir) == real_path(compiler.include_dir))
    return false;
  Install toolkits_own;
  find_header(toolkits_own, kind, {compiler.include_dir});
  return !toolkits_own.empty() || is_file(join_path(library.include_dir, "cuda_runtime_api.h"));
}

// It lies beside the main library, and is named as that is.
std::string part_of_tensorrt(const Library& tensorrt, string_view stem) {
  const string_view name = file_name(tensorrt.path);
  const std::string path = join_path(
      parent_path(tensorrt.path),
      format("{}{}{}", {name.substr(0, name.find("nvinfer")), stem, after(name, "nvinfer")}));
  return contains(name, "nvinfer") && is_file(path) ? path : "";
}

Strings static_cudnn_dependencies(const SearchContext& context) {
  const Compiler& compiler = context.compiler;
  Strings found;
  for (const char* name :
       {"cublasLt_static", "cublas_static", "nvrtc_static", "nvrtc-builtins_static",
        "nvptxcompiler_static", "cudart_static", "culibos"}) {
    Strings files;
    for (const std::string& folder :
         prefix_folders(compiler.root, "lib", context.platform, compiler.toolkit))
      add_matches(files, folder, format("lib{}.a", {name}));
    if (!compiler.root.empty() && !files.empty()) found.push_back(files[0]);
  }
  return found;
}

}  // namespace

LibraryFacts find_libraries(const LibraryRequest& request, const Platform& platform,
                            const Compiler& compiler, const Isolation& isolation,
                            const Cache& cache) {
  const SearchContext context{request, platform, compiler, isolation, cache};
  const Strings places = search_places(request, platform, compiler);
  LibraryFacts facts;
  for (std::size_t i = 0; i < std::size(library_kinds); ++i) {
    const LibraryKind& kind = library_kinds[i];
    LibrarySearch search(kind, context, facts.findings);
    const Library& library = facts.found.*kind.member = search.run(request.hints[i], places);
    if (!can_build_with(library)) {
      add_all(facts.findings, search.passed_over, Severity::note);
    } else if (clashes_with_toolkit(kind, library, compiler)) {
      append_all(facts.headers_to_set_apart, library_headers(kind, library.include_dir));
    }
  }
  if (can_build_with(facts.found.nccl))
    facts.nccl_toolkit = describe_library_file(facts.found.nccl.path).toolkit;
  if (can_build_with(facts.found.tensorrt)) {
    facts.tensorrt_onnxparser = part_of_tensorrt(facts.found.tensorrt, "nvonnxparser");
    facts.tensorrt_plugin = part_of_tensorrt(facts.found.tensorrt, "nvinfer_plugin");
  }
  const Library& cudnn = facts.found.cudnn;
  if (!can_build_with(cudnn) || !request.may_load) return facts;
  facts.cudnn_archives = cudnn_archives(parent_path(cudnn.path));
  if (!facts.cudnn_archives.empty()) facts.cudnn_dependencies = static_cudnn_dependencies(context);

  return facts;
}

}  // namespace gpuprobe::toolchain
