#include "gpu/tables/nvidia_libraries.hpp"
#include "packages/frameworks.hpp"
#include "packages/package_metadata.hpp"
#include "packages/rules/versions.hpp"
#include "packages/rules/wheel_tags.hpp"
#include "support.hpp"

namespace gpuprobe::test {

TEST_CASE("which versions a specifier allows") {
  const struct {
    const char* version;
    const char* specifier;
    bool allowed;
  } rows[] = {
      {"2.5.1+cu124", "==2.5.1", true},
      {"2.16.0", "==2.5.1", false},
      {"2.5", "==2.5.0", true},
      {"13.4.1.3", "==13.4.*", true},
      {"13.40", "==13.4.*", false},
      {"9.28.1", "~=9.0", true},
      {"10.0", "~=9.0", false},
      {"3.10.0", "~=3.9.0", false},
      {"9.10", "<10.0,>=9.3", true},
      {"9.2", "<10.0,>=9.3", false},
      {"8.3.2", "!=8.3.*", false},
      {"1", "", true},
      {"2.6.0rc1", ">=2.6.0", false},
      {"2.6.0.dev3", "<2.6", false},
      {"2.6.post1", ">2.6", false},
      {"2.6+cpu", "==2.6+cu124", false},
      {"1!1.0", ">=2", true},
      {"2.6-1", "==2.6.post1", true},
      {"1.1.1w", ">=1.1.1,<1.1.2a", true},
      {"12.4.1", "12.4.*", true},
      {"12.4.1", "=12.4", true},
  };
  for (const auto& row : rows)
    CHECK_MESSAGE(satisfies(row.version, row.specifier) == row.allowed, row.version, row.specifier);
  CHECK(lowest_allowed("<10.0,>=9.10.2.21") == Version{9, 10, 2});
  CHECK(!lowest_allowed("<10"));
}

TEST_CASE("which wheels an interpreter takes") {
  const struct {
    const char* abi;
    const char* tag;
    bool taken;
  } rows[] = {
      {"cp312", "cp312-cp312-manylinux_2_28_x86_64", true},
      {"cp312", "cp311-cp311-linux_x86_64", false},
      {"cp312", "cp312-cp312-manylinux_2_28_aarch64", false},
      {"cp312", "cp312-cp312-macosx_11_0_x86_64", false},
      {"cp312", "cp39-abi3-manylinux2014_x86_64.manylinux_2_17_x86_64", true},
      {"cp38", "cp310-abi3-linux_x86_64", false},
      {"cp313t", "cp39-abi3-linux_x86_64", false},
      {"cp313t", "cp313-cp313-linux_x86_64", false},
      {"cp313t", "cp313-cp313t-linux_x86_64", true},
      {"cp36", "cp36-cp36m-linux_x86_64", true},
      {"cp312", "py2.py3-none-any", true},
      {"", "cp36-cp36m-linux_x86_64", true},
  };
  for (const auto& row : rows)
    CHECK_MESSAGE(takes_tag({row.abi, "linux", "x86_64"}, row.tag) == row.taken, row.abi, row.tag);
}

TEST_CASE("from which GPU on Triton takes its second ptxas") {
  const auto second_from = [](const char* function) {
    Package package;
    read_triton_compiler(package, format("\ndef get_ptxas({}\n\n\nif arch >= 80:", {function}));
    return package.second_ptxas_from.value_or(sm(0)).number();
  };
  CHECK(second_from("):\n    return ptxas") == 0);
  CHECK(second_from("arch):\n    return second if arch >= 100 else first") == 100);
  CHECK(second_from("arch):\n    if arch < 90:\n        return first\n    return second") == 90);
}

TEST_CASE("a wheel's dependencies") {
  Package package;
  read_wheel_metadata(
      package,
      "Name: Py_Torch\r\nVersion: 2.5.1\r\n"
      "Requires-Dist: cuda-toolkit[cudart, cufft] (==13.2) ; platform_system == \"Linux\"\r\n"
      "Requires-Dist: mkl; sys_platform == 'win32'\r\n"
      "Requires-Dist: uvloop; sys_platform != 'win32' and extra == 'And_Cuda'\r\n"
      "Requires-Dist: odd==1\"$(reboot)\r\n\r\nRequires-Dist: prose\r\n",
      "linux");
  Strings found;
  for (const Dependency& need : package.dependencies)
    found.push_back(
        format("{}[{}]{} {}", {need.name, join(need.extras, ","), need.specifier, need.extra}));
  CHECK(package_label(package) == "py-torch 2.5.1");
  CHECK(join(found, "|") == "cuda-toolkit[cudart,cufft]==13.2 |uvloop[] and-cuda|odd[]==1 ");
}

TEST_CASE("a wheel's record keeps what may be binary") {
  Package package;
  package.root = "site";
  read_wheel_record(package,
                    "a.py,sha256=x,1\r\n\"a,b.so\",sha256=y,20\r\nx.dist-info/RECORD,,\r\n");
  REQUIRE(package.files.size() == 2);
  CHECK(package.files[0].path == "site/a,b.so");
  CHECK(package.files[0].size == Number(20));
}

TEST_CASE("which library a package or a file stands for") {
  CHECK(library_in_package("nvidia-cuda-runtime-cu12") == library_in_file("libcudart.so.12"));
  CHECK(library_in_package("nvidia-cublas") == library_in_file("cublasLt64_13.dll"));
  CHECK(library_in_package("libcudnn") == library_in_file("libcudnn_ops.so.9"));
  CHECK(library_in_package("nvidia-cudnn-frontend").empty());
}

}  // namespace gpuprobe::test
