// Whether a compiler that a package starts at run time makes code that a GPU can load.
#pragma once

#include "binary/rules/software.hpp"
#include "packages/module.hpp"

namespace gpuprobe::packages {

/// Something beside the compiler that a compilation needs, and that is not there.
struct MissingHelper {
  std::string name;  ///< "a C compiler".
  std::string fix;
  Effect effect = Effect::fails;  ///< Partial where only some kernels need it.
};

struct RunTimeCompiler {
  /// Which architecture the package asks it for.
  enum class Target {
    own,      ///< The GPU's.
    capped,   ///< The GPU's, or the compiler's newest where that is lower.
    nearest,  ///< The nearest that it knows, and that is not above the GPU.
    unknown,
  };
  enum class Output { machine_code, ptx, unknown };

  std::string use;   ///< What depends on it: "torch.compile".
  std::string name;  ///< "ptxas".
  /// How to get another. It goes on with "CUDA 12.9 or newer".
  std::string remedy;
  Target target = Target::own;
  Output output = Output::machine_code;
  bool is_essential = true;     ///< Its own package does nothing on a GPU without it.
  bool has_stand_in = false;    ///< Where it fails, the package may find another way.
  Capability from = sm(0);      ///< It is chosen for the GPUs from this one on,
  Capability before = sm(999);  ///< and before this one.
  std::string path = {};        ///< Empty when it is not there.
  Version release = {};         ///< Of CUDA. Unknown when the file does not say.
  std::vector<MissingHelper> missing = {};
};

/// What a package's compilers can and cannot do on some GPUs.
struct CompilerFit {
  std::vector<Fault> faults;  ///< Each names its hosts.
  Hosts compiles_for;         ///< Those on which an essential one works.
};

/// Adds to `fit` what `compiler` means for `hosts`. `package` is its user's label.
void fit_compiler(const RunTimeCompiler& compiler, const std::string& package, const Hosts& hosts,
                  CompilerFit& fit);

}  // namespace gpuprobe::packages
