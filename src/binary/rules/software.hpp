// What is assessed: the parts of a program or a package, and what is known to be wrong with them.
#pragma once

#include <functional>
#include <vector>
#include "binary/device_code.hpp"
#include "gpu/host.hpp"

namespace gpuprobe::binary {

/// What a cause does to the answer. Mildest first.
enum class Effect {
  meant,    ///< A gap that is meant. The answer is yes, without that part.
  hollow,   ///< Some kernels do nothing.
  partial,  ///< Some code cannot run.
  doubt,    ///< No rule says whether it runs.
  unread,   ///< Something that decides could not be read.
  fails,
};

/// A kernel of the user's own that does nothing on a GPU, though its source has code for it.
struct HollowKernel {
  std::string name;
  const char* state;  ///< "a trap", "empty" or "absent".
  bool may_need_suffix = false;
};

struct KernelsOnGpu {
  Gpu gpu;
  std::vector<HollowKernel> hollow;
  bool any_works = false;
};

struct CodeFile {
  std::string path;  ///< As people are told it.
  DeviceCode code;
  std::vector<KernelsOnGpu> kernels = {};  ///< For each GPU on which it has hollow ones.
  Gpus unjudged_on = {};  ///< The others on which one of its own kernels may be hollow.
};

struct Complaint;

/// A file, or several of which one is loaded.
struct Part {
  enum class Role {
    core,      ///< It has to work.
    library,   ///< So does this, unless all of its code is evidently for other GPUs.
    optional,  ///< Its package works without it.
  };

  std::vector<const CodeFile*> files;
  Role role = Role::core;
  std::string package = {};  ///< "torch 2.16.0", if one owns it.
  /// For a package: a fix that keeps the `working` GPUs. Empty where it knows no better than the
  /// usual.
  std::function<std::string(const Complaint& complaint, const Gpus& working)> advise = {};
  bool is_seen_at_work = false;  ///< Its package has just computed on a GPU here.
};

/// What is wrong apart from the code in its files, such as a missing library.
struct Fault {
  Effect effect = Effect::fails;
  Finding finding;         ///< Its severity is not read.
  std::string part;        ///< The file or package that it concerns.
  std::string reason;      ///< In a few words, for the answer.
  bool only_here = false;  ///< Another machine may be set up otherwise.
  Hosts hosts = {};        ///< Those that it holds for. Empty when it holds for all.
};

/// What has to work together: a package with what it needs, or the files that were named.
struct Software {
  std::vector<Part> parts;
  std::vector<Fault> faults;
  Hosts compiles_for = {};  ///< Those for which it is known to compile its kernels at run time.
};

bool has_code_for(const Software& software, Vendor vendor);

/// Of the GPUs of one machine or one build, those for whose vendor and processor it has code. All
/// of them when there is none, so that they get their no.
Hosts hosts_that_count(const Hosts& hosts, const Software& software);

}  // namespace gpuprobe::binary
