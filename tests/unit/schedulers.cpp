#include <map>
#include <random>

#include "fleet/names/host_ranges.hpp"
#include "saved_reports.hpp"

namespace gpuprobe::test {
namespace {

// "g1:2xsm_80 g2:1xsm_90! c1:", where the mark is a fault. The text must leave no doubt.
std::string nodes_in(string_view text) {
  Collector collector;
  const ProfileReading reading = read_reports(text, "node", collector);
  Strings words;
  for (const Machine& machine : collector.machines) {
    std::map<std::string, int> counts;
    for (const Device& device : machine.devices) ++counts[device.arch];
    Strings kinds;
    for (const auto& [arch, count] : counts) kinds.push_back(format("{}x{}", {count, arch}));
    words.push_back(format(
        "{}:{}{}", {machine.hostname, join(kinds, "+"), machine.findings.empty() ? "" : "!"}));
  }
  for (const Finding& finding : reading.unread_lines) words.push_back(finding.message);
  return join(words, " ");
}

std::string gibibytes_in(string_view text) {
  Strings sizes;
  for (const Machine& machine : read(text)) {
    for (const Device& device : machine.devices) {
      if (device.usable)
        sizes.push_back(format("{}", {(device.memory_total.value_or(0) + (1 << 29)) >> 30}));
    }
  }
  return join(sizes, " ");
}

}  // namespace

TEST_CASE("Slurm's lists of hosts") {
  const auto hosts = [](const char* list) {
    return join(expand_host_ranges(list).value_or(Strings{"refused"}), " ");
  };
  CHECK(hosts("gpu[08-10,7],login") == "gpu08 gpu09 gpu10 gpu7 login");
  CHECK(hosts("r[1-2]n[1,3]-ib") == "r1n1-ib r1n3-ib r2n1-ib r2n3-ib");
  for (const char* list : {"gpu[01-", "gpu[3-1]", "gpu[]", "n[1-999999999999]", "a[1-999]b[1-999]"})
    CHECK_MESSAGE(hosts(list) == "refused", std::string(list));
}

TEST_CASE("sinfo with any columns") {
  const char* expected = "g1:4xsm_90 g3:4xsm_90 t1:1xsm_75 c1:";
  for (const char* text : {
           "NODELIST GRES\ng[1,3] gpu:h100:4(S:0,1)\nt1 gpu:t4:1,shard:t4:8\nc1 (null)\n",
           "g[1,3] gpu:h100:4(S:0-1)\nt1 gpu:tesla_t4:1\nc1 (null)\n",
           "PARTITION|GRES|NODELIST\na*|gpu:H100:4|g[1,3]\nb|gpu:H100:4|g1\nb|gpu:T4:1|t1\nb|(null)"
           "|c1\n",
           "NODELIST,GRES,STATE\ng[1,3],gpu:h100:4,mps:400,idle\nt1,gpu:t4:1,mixed\nc1,(null),"
           "idle\n",
           "HOSTNAMES  GRES  AVAIL_FEATURES\ng1 gpu:4 ib,h100\ng3 gpu:4 GPU_SKU:H100_SXM5\nt1 "
           "gpu:1 gpu_t4\nc1 (null) ib\n",
       })
    CHECK_MESSAGE(nodes_in(text) == expected, std::string(text));
  CHECK(nodes_in("NODES GRES\n2 gpu:a100:1,gpu:mi250x:2\n") ==
        ":2xgfx90a+1xsm_80 :2xgfx90a+1xsm_80");
  CHECK(
      nodes_in("NODELIST GRES STATE\ng1 gpu:l4:1 drain\ng2 gpu:l4:1 idle*\ng3 gpu:l4:1 idle~\n") ==
      "g1:1xsm_89! g2:1xsm_89! g3:1xsm_89");
  CHECK_HAS(fault("PARTITION AVAIL NODES STATE NODELIST\ngpu up 2 idle g[1-2]\n"),
            "no column GRES");
  CHECK(nodes_in("2 gpu:NVlink_A100_40GB:1\n1 (null)\n") == ":1xsm_80 :1xsm_80 :");
  CHECK_HAS(fault("2 64 gpu:a100:1\n"), "which number");
  CHECK_HAS(fault("FEATURES NODELIST CPUS GRES\nib,a100 g[01-35,3848 gpu:a100:2\n"), "cut short");
  CHECK_HAS(nodes_in("PARTITION GRES\na gpu:l4:1\n"), "neither names nor counts");
  CHECK_HAS(fault("NODELIST GRES\ng1 gpu:nvidia_a100-sxm\n"), "node:2:1: the resource");
  CHECK_HAS(fault("NODELIST GRES\ng[4-1] gpu:a100:1\n"), "node:2:1");
}

TEST_CASE("scontrol, and Slurm's JSON") {
  const char* described =
      "NodeName=g1 Arch=aarch64 CoresPerSocket=72\n   AvailableFeatures=(null)\n   "
      "Gres=gpu:gh200:4(S:0-3)\n"
      "   State=MIXED ThreadsPerCore=1\n   Reason=was Gres=gpu:t4:1\n\nNodeName=c1 Arch=x86_64\n   "
      "Gres=(null)\n";
  CHECK(nodes_in(described) == "g1:4xsm_90 c1:");
  CHECK(read(described).at(0).cpu.architecture == "aarch64");
  CHECK(nodes_in("NodeName=g1 Gres=gpu:a40:2 State=IDLE+DRAIN\n") == "g1:2xsm_86!");
  CHECK_HAS(fault("NodeName=g1 Arch=x86_64\n   CPUAlloc=0\n"), "cut short");
  CHECK(nodes_in(R"({"meta": {}, "nodes": [{"name": "g1", "gres": "gpu:a40:2", "state": ["IDLE"]},
                     {"name": "g2", "gres": "gpu:2", "features": "v100", "state": "down"}]})") ==
        "g1:2xsm_86 g2:2xsm_70!");
  CHECK(
      nodes_in(
          R"({"meta": {}, "sinfo": [{"nodes": {"nodes": ["g1", "g2"]}, "gres": {"total": "gpu:l4:1"}}]})") ==
      "g1:1xsm_89 g2:1xsm_89");
}

TEST_CASE("rocm-smi's JSON") {
  CHECK(nodes_in(R"({"card0": {"Card series": "Arcturus GL-XL [Instinct MI100]"}, "system": {},
                     "card1": {"Card Series": "Navi 31", "GFX Version": "gfx1100"}})") ==
        ":1xgfx1100+1xgfx908");
  CHECK_HAS(fault(R"({"card0": {"GPU ID": "0x73df", "Card series": "0x1002"}})"),
            "does not say which GPU card0 is");
}

TEST_CASE("a column of counts") {
  CHECK(nodes_in("host,name,count\nn1,A100,4\nn2,H100,8\n") == "n1:4xsm_80 n2:8xsm_90");
  CHECK(nodes_in("host,name,count\nn1,A100,4.0\nTotal,,4\n") == "n1:4xsm_80");
  // nvidia-smi repeats the machine's count in each GPU's row.
  CHECK(nodes_in("index, name, count\n0, Tesla T4, 2\n1, Tesla T4, 2\n") == ":2xsm_75");
}

TEST_CASE("a MIG slice has its own memory in every form") {
  for (const char* text : {
           "NODELIST GRES\ng1 gpu:a100_3g.20gb:1,gpu:a100_1g.5gb:1\n",
           "GPU 0: NVIDIA A100-SXM4-40GB (UUID: GPU-1)\n  MIG 3g.20gb Device 0: (UUID: MIG-1)\n"
           "  MIG 1g.5gb Device 1: (UUID: MIG-2)\n",
           "GPU 00000000:07:00.0\n Product Name : NVIDIA A100-SXM4-40GB\n MIG Mode\n  Current : "
           "Enabled\n"
           " MIG Device\n  FB Memory Usage\n   Total : 20096 MiB\n  BAR1 Memory\n   Total : 32767 "
           "MiB\n"
           " MIG Device\n  FB Memory Usage\n   Total : 4864 MiB\n FB Memory Usage\n  Total : 40960 "
           "MiB\n",
           "<nvidia_smi_log><gpu id=\"0:7:0.0\"><product_name>NVIDIA A100-SXM4-40GB</product_name>"
           "<mig_mode><current_mig>Enabled</current_mig></mig_mode>"
           "<mig_device><fb_memory_usage><total>20096 MiB</total></fb_memory_usage></mig_device>"
           "<mig_device><fb_memory_usage><total>4864 MiB</total></fb_memory_usage></mig_device>"
           "<fb_memory_usage><total>40960 MiB</total></fb_memory_usage></gpu></nvidia_smi_log>",
       })
    CHECK_MESSAGE(gibibytes_in(text) == "20 5", std::string(text));
  CHECK(gibibytes_in("Name: n\nRoles: w\nLabels: nvidia.com/gpu.product=NVIDIA-A100-SXM4-40GB\n"
                     "Allocatable:\n nvidia.com/mig-3g.20gb: 1\n nvidia.com/mig-1g.5gb: 2\n") ==
        "5 5 20");
}

TEST_CASE("Kubernetes nodes that are not what their product says") {
  const auto node = [](const char* label, const char* resource) {
    return nodes_in(
        format("Name: n\nRoles: w\nLabels: {}\nAllocatable:\n {}\n", {label, resource}));
  };
  CHECK(node("nvidia.com/gpu.product=NVIDIA-L4-SHARED", "nvidia.com/gpu: 2") == "n:2xsm_89");
  CHECK(node("nvidia.com/gpu.product=NVIDIA-A30-MIG-INVALID", "nvidia.com/gpu: 1") == "n:1xsm_80!");
  CHECK(node("amd.com/gpu.product-name=AMD_Instinct_MI300X_OAM", "amd.com/cpx_nps4: 64") ==
        "n:64xgfx942");
  CHECK(node("beta.amd.com/gpu.product-name.Instinct_MI210=2", "amd.com/gpu: 2") == "n:2xgfx90a");
  CHECK(read("Name: n\nRoles: w\nCapacity:\n aliyun.com/gpu-count: 1\n").at(0).devices.size() == 1);
  CHECK_HAS(nodes_in("Name: n\nRoles: w\nLabels: a=b\n"), "ends before its resources");
}

TEST_CASE("no GPU is lost without a message") {
  const Strings forms = {
      "name, driver_version\n<GPU>, 535.54.03\n",
      "<GPU>, 81559 MiB\n",
      "GPU 0: <GPU> (UUID: GPU-<N>)\n",
      "NODELIST GRES\nn<N> gpu:<GPU>:1\n",
      "n<N> gpu:<GPU>:1(S:0,1)\n",
      "NodeName=n<N> Arch=x86_64\n   Gres=gpu:<GPU>:1\n   State=IDLE\n",
      R"({"meta": {}, "nodes": [{"name": "n<N>", "gres": "gpu:<GPU>:1"}]}
)",
      R"(Name: n<N>
Roles: w
Labels: nvidia.com/gpu.product=<GPU>
Allocatable:
  nvidia.com/gpu: 1
)",
      R"(==============NVSMI LOG==============
Attached GPUs : 1
GPU 00000000:07:00.0
    Product Name : <GPU>
)",
      "<nvidia_smi_log><gpu><product_name><GPU></product_name></gpu></nvidia_smi_log>\n",
      R"(| NVIDIA-SMI 535.54.03 Driver Version: 535.54.03 |
|   0  <GPU>  On | 00000000:00:04.0 Off | 0 |
| N/A 34C P0 26W / 70W | 2MiB / 15360MiB | 0% Default |
+---+
)",
      "we also have one <GPU> in the cellar\n",
  };
  const Strings noise = {"\n",
                         "Welcome to the cluster, friend\n",
                         "=== rack ===\n",
                         "$ sinfo -N\n",
                         "Quota: 3, of 5\n",
                         "Note = 1\n",
                         "Mon Mar  3 09:12:40 2025\n",
                         "----\n",
                         "Maintenance on Friday\n",
                         "| x |\n"};
  const std::pair<const char*, const char*> gpus[] = {{"V100", "sm_70"}, {"T4", "sm_75"},
                                                      {"A100", "sm_80"}, {"A40", "sm_86"},
                                                      {"L40S", "sm_89"}, {"H100", "sm_90"}};
  const auto fill = [](std::string form, const std::string& name, std::size_t number) {
    for (const auto& [mark, value] :
         {std::pair<std::string, std::string>{"<GPU>", name}, {"<N>", std::to_string(number)}})
      if (const std::size_t at = form.find(mark); at != std::string::npos)
        form.replace(at, mark.size(), value);
    return form;
  };
  std::mt19937 random(26);
  int read_in_silence = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    const std::size_t count = 1 + random() % 4;
    for (std::size_t i = 0; i < count; ++i) {
      while (random() % 4 == 0) text += noise[random() % noise.size()];
      text += fill(forms[random() % forms.size()],
                   gpus[i + static_cast<std::size_t>(round % 3)].first, i);
    }
    Collector collector;
    ProfileReading reading;
    if (!refusal([&] { reading = read_reports(text, "node", collector); }).empty() ||
        !reading.unread_lines.empty() || reading.machines == 0)
      continue;  // A file without a machine is refused.
    ++read_in_silence;
    Strings found;
    for (const Machine& machine : collector.machines) {
      for (const Device& device : machine.devices) found.push_back(device.arch);
    }
    for (std::size_t i = 0; i < count; ++i)
      REQUIRE_MESSAGE(includes(found, gpus[i + static_cast<std::size_t>(round % 3)].second), text);
  }
  CHECK(read_in_silence > 1000);
}

}  // namespace gpuprobe::test
