#include <gpuprobe/results.hpp>

#include "base/os/file.hpp"
#include "saved_reports.hpp"

namespace gpuprobe::test {
namespace {

// "sm_80+sm_90@12.2 sm_75@", one word for each machine.
std::string summary(string_view text) {
  Strings words;
  for (const Machine& machine : read(text)) {
    Strings archs;
    for (const Device& device : machine.devices) archs.push_back(device.arch);
    words.push_back(format("{}@{}", {join(archs, "+"), machine.driver.cuda}));
  }
  return join(words, " ");
}

}  // namespace

TEST_CASE("a released profile opens whole") {
  std::string saved;
  REQUIRE(read_file(GPUPROBE_TESTS_DIR "/profiles/schema-1.json", max_profile_size, saved));
  const std::vector<Machine> machines = read(saved);
  REQUIRE(machines.size() == 1);
  // Later releases may add keys, so each saved line must come back, in its order.
  const std::string written = to_json(machines[0]);
  string_view rest = written;
  for (const std::string& line : split(saved, ",\n")) {
    REQUIRE_MESSAGE(contains(rest, line), line);
    rest = after(rest, line);
  }
}

TEST_CASE("nvidia-smi's CSV in its shapes") {
  CHECK(summary("name, compute_cap, driver_version\nNVIDIA A100, 8.0, 535.54.03\nNVIDIA H100, 9.0, "
                "535.54.03\n") == "sm_80+sm_90@12.2");
  CHECK(summary("name, memory.total [MiB]\nTesla T4, 15360 MiB\n") == "sm_75@");
  CHECK(summary("NVIDIA H100 80GB HBM3, 9.0, 81559 MiB\n") == "sm_90@");
  CHECK(summary("8.6\n") == "sm_86@");
  CHECK(summary("Our GPUs\n\nNAME;COMPUTE_CAP\n;\nNVIDIA A40;8,6\nNVIDIA A100;8\n") ==
        "sm_86+sm_80@");
  CHECK(summary(
            "0: name, compute_cap\n1: name, compute_cap\n1: NVIDIA L4, 8.9\n0: Tesla T4, 7.5\n") ==
        "sm_75@ sm_89@");
  CHECK(summary("name\nTesla T4\nname\nNVIDIA L4\nConnection to node2 closed.\n") ==
        "sm_75@ sm_89@");
}

TEST_CASE("a size of memory with its separators and its unit") {
  const auto mebibytes = [](const char* title, const char* cell) {
    return read(format("name;memory.total{}\nNVIDIA A100;{}\n", {title, cell}))
               .at(0)
               .devices.at(0)
               .memory_total.value_or(0) >>
           20;
  };
  for (const char* cell : {"40960", "40960 MiB", "40,960", "40.960", "40 960", "40'960",
                           "40\u00a0960", "40,960.00", "40.960,0", "40 GiB", "40GB"})
    CHECK_MESSAGE(mebibytes(" [MiB]", cell) == 40960, std::string(cell));
  CHECK(mebibytes(" [GiB]", "39,5") == 40448);
  CHECK(mebibytes(" (GB)", "39.500") == 40448);
  for (const char* cell : {"40", "4.10E+04", "lots"})
    CHECK_HAS(fault(format("name;memory.total\nNVIDIA A100;{}\n", {cell})),
              "node:2:1: memory.total is");
}

TEST_CASE("CSV by its quoting rules") {
  CHECK(summary("host,name,notes\nn1,NVIDIA A100,\"old; on \"\"loan\"\",\nback in May\"\nn2,NVIDIA "
                "H100,new\n") == "sm_80@ sm_90@");
  CHECK(summary("NVIDIA A100, 8.0\nNVIDIA H100, 9.0\nname, compute_cap\n") == "sm_80+sm_90@");
  CHECK(summary("name, compute_cap, driver_version\nOrin (nvgpu), 8.7, 540.4.0\n") == "sm_87@");
}

TEST_CASE("what is no text, or of a form that is not read, is refused") {
  CHECK_HAS(fault({"n\0a\0m\0e\0", 8}), "not text");
  CHECK_HAS(fault("\xff\xfen"), "not text");
  CHECK_HAS(fault(" CUDA Device Query (Runtime API) version\n"), "deviceQuery");
  CHECK_HAS(fault("00:1e.0 3D controller: NVIDIA Corporation GA102GL [A10G] (rev a1)\n"), "lspci");
  CHECK_HAS(fault("ROCk module is loaded\n"), "rocminfo");
}

TEST_CASE("JSON among other text") {
  const std::string one =
      R"({"schema": 1, "later": {"x": []}, "devices": [{"vendor": "nvidia", "arch": "sm_86"}]})";
  CHECK(summary("Welcome [1 new mail]\n" + one + "\nlogout\n") == "sm_86@");
  CHECK(summary(one + one) == "sm_86@ sm_86@");
  CHECK(summary("[" + one + "," + one + "]") == "sm_86@ sm_86@");
}

TEST_CASE("JSON that another tool has rewritten") {
  const Device device =
      read(R"({"devices": [{"vendor": "NVIDIA Corp.", "arch": "sm_86", "memory_total": 1024.0}]})")
          .at(0)
          .devices.at(0);
  CHECK(device.vendor == "nvidia");
  CHECK(device.memory_total == Number(1024));
}

TEST_CASE("a broken profile gets its name, position and cause") {
  CHECK_HAS(fault("banner\n{\"devices\": [\n  {\"name\": }]}"), "node:3:12: expected a value");
  CHECK_HAS(fault(R"({"schema": 2, "devices": []})"), "node:1:12: its schema is 2");
  CHECK_HAS(fault(R"({"devices": [{"memory_total": "lots"}]})"), "\"memory_total\" is \"lots\"");
  CHECK_HAS(fault(R"({"name": "a package"})"), "not a profile");
  CHECK_HAS(fault("name, compute_cap\nNVIDIA A100, fast\n"), "node:2:1: compute_cap is \"fast\"");
  CHECK_HAS(fault("name\nGeForce GT 730\n"), "several chips");
}

TEST_CASE("each limit holds exactly") {
  const auto nested = [](std::size_t depth) {
    return R"({"devices": [], "x": )" + std::string(depth - 1, '[') + std::string(depth - 1, ']') +
           "}";
  };
  CHECK(fault(nested(64)).empty());
  CHECK_HAS(fault(nested(65)), "64 levels");
  const auto devices = [](std::size_t count) {
    return R"({"devices": [)" + join(Strings(count, R"({"arch": "sm_80"})"), ",") + "]}";
  };
  CHECK(fault(devices(4096)).empty());
  CHECK_HAS(fault(devices(4097)), "4096 devices");
  CHECK_HAS(fault(std::string(max_profile_size + 1, ' ')), "16 MiB");
}

}  // namespace gpuprobe::test
