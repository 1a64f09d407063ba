// NVIDIA's product names, without the leading "NVIDIA". Taken from the drivers' lists of supported
// GPUs and from pci.ids (https://pci-ids.ucw.cz), through each product's chip. A few old GeForce
// names were sold with several chips and stand in several rows.
#pragma once

#include "fleet/module.hpp"

namespace gpuprobe::fleet {

struct GpuNames {
  int capability;
  const char* names;  ///< Separated by '|'.
};

// clang-format off
inline constexpr GpuNames gpu_names[] = {
    {21,
     "GeForce 710A|GeForce 710M|GeForce 810M|GeForce 820M|GeForce GT 630|GeForce GT 640|"
     "GeForce GT 640M LE|GeForce GT 720M|GeForce GT 730"},
    {30,
     "GRID K1|GRID K2|GRID K340|GRID K520|GeForce 710A|GeForce 810M|GeForce 820M|"
     "GeForce GT 630|GeForce GT 640|GeForce GT 640M|GeForce GT 640M LE|GeForce GT 645M|"
     "GeForce GT 650M|GeForce GT 730|GeForce GT 730M|GeForce GT 740|GeForce GT 740M|"
     "GeForce GT 745A|GeForce GT 745M|GeForce GT 750M|GeForce GT 755M|GeForce GTX 645|"
     "GeForce GTX 650|GeForce GTX 650 Ti|GeForce GTX 650 Ti BOOST|GeForce GTX 660|"
     "GeForce GTX 660 Ti|GeForce GTX 660M|GeForce GTX 670|GeForce GTX 670MX|GeForce GTX 675MX|"
     "GeForce GTX 680|GeForce GTX 680M|GeForce GTX 680MX|GeForce GTX 690|GeForce GTX 760|"
     "GeForce GTX 760 (192-bit)|GeForce GTX 760 Ti OEM|GeForce GTX 760A|GeForce GTX 760M|"
     "GeForce GTX 765M|GeForce GTX 770|GeForce GTX 770M|GeForce GTX 775M|GeForce GTX 780M|"
     "GeForce GTX 860M|GeForce GTX 870M|GeForce GTX 880M|NVS 510|Quadro 410|Quadro K1000M|"
     "Quadro K1100M|Quadro K2000|Quadro K2000D|Quadro K2000M|Quadro K2100M|Quadro K3000M|"
     "Quadro K3100M|Quadro K4000|Quadro K4000M|Quadro K4100M|Quadro K420|Quadro K4200|"
     "Quadro K5000|Quadro K5000M|Quadro K500M|Quadro K5100M|Quadro K600|Tesla K10|Tesla K8"},
    {32,
     "Jetson TK1"},
    {35,
     "GeForce 710A|GeForce 710M|GeForce 805A|GeForce 810A|GeForce 825M|GeForce 910M|"
     "GeForce 920A|GeForce 920M|GeForce GT 630|GeForce GT 635|GeForce GT 640|GeForce GT 710|"
     "GeForce GT 720|GeForce GT 720M|GeForce GT 730|GeForce GT 730A|GeForce GT 730M|"
     "GeForce GT 735M|GeForce GT 740A|GeForce GT 740M|GeForce GTX 780|GeForce GTX 780 Ti|"
     "GeForce GTX TITAN|GeForce GTX TITAN Black|GeForce GTX TITAN Z|Quadro K510M|Quadro K5200|"
     "Quadro K6000|Quadro K610M|Tesla K20|Tesla K20X|Tesla K20Xm|Tesla K20c|Tesla K20m|"
     "Tesla K20s|Tesla K40c|Tesla K40m|Tesla K40s|Tesla K40st|Tesla K40t"},
    {37,
     "Tesla K80"},
    {50,
     "GeForce 830A|GeForce 830M|GeForce 840A|GeForce 840M|GeForce 845M|GeForce 920MX|"
     "GeForce 930A|GeForce 930M|GeForce 930MX|GeForce 940A|GeForce 940M|GeForce 940MX|"
     "GeForce 945A|GeForce 945M|GeForce GPU|GeForce GTX 745|GeForce GTX 750|GeForce GTX 750 Ti|"
     "GeForce GTX 750Ti|GeForce GTX 850A|GeForce GTX 850M|GeForce GTX 860M|GeForce GTX 950A|"
     "GeForce GTX 950M|GeForce GTX 960A|GeForce GTX 960M|GeForce MX110|GeForce MX130|N15M-Q3|"
     "NVS 810|Quadro K1200|Quadro K2200|Quadro K2200M|Quadro K620|Quadro K620M|Quadro M1000M|"
     "Quadro M1200|Quadro M2000M|Quadro M500M|Quadro M520|Quadro M600M|Quadro M620|Tesla M10"},
    {52,
     "GeForce GTX 750|GeForce GTX 950|GeForce GTX 960|GeForce GTX 965M|GeForce GTX 970|"
     "GeForce GTX 970M|GeForce GTX 980|GeForce GTX 980 Ti|GeForce GTX 980M|GeForce GTX TITAN X|"
     "Quadro M2000|Quadro M2200|Quadro M3000 SE|Quadro M3000M|Quadro M4000|Quadro M4000M|"
     "Quadro M5000|Quadro M5000 SE|Quadro M5000M|Quadro M5500|Quadro M6000|Quadro M6000 24GB|"
     "Tesla M4|Tesla M40|Tesla M40 24GB|Tesla M6|Tesla M60"},
    {53,
     "Jetson Nano|Jetson TX1"},
    {60,
     "Quadro GP100|Tesla P100|Tesla P100-DGXS-16GB|Tesla P100-PCIE-12GB|Tesla P100-PCIE-16GB|"
     "Tesla P100-SXM2-16GB"},
    {61,
     "GeForce GT 1010|GeForce GT 1030|GeForce GTX 1050|GeForce GTX 1050 Ti|"
     "GeForce GTX 1050 Ti with Max-Q Design|GeForce GTX 1050 with Max-Q Design|"
     "GeForce GTX 1060|GeForce GTX 1060 3GB|GeForce GTX 1060 5GB|GeForce GTX 1060 6GB|"
     "GeForce GTX 1060 with Max-Q Design|GeForce GTX 1070|GeForce GTX 1070 Ti|"
     "GeForce GTX 1070 with Max-Q Design|GeForce GTX 1080|GeForce GTX 1080 Ti|"
     "GeForce GTX 1080 with Max-Q Design|GeForce MX150|GeForce MX230|GeForce MX250|"
     "GeForce MX330|GeForce MX350|Matrox D-Series D1450|Matrox D-Series D1480|P102-100|"
     "P104-100|P104-101|P106-090|P106-100|Quadro P1000|Quadro P2000|"
     "Quadro P2000 with Max-Q Design|Quadro P2200|Quadro P3000|Quadro P3200|"
     "Quadro P3200 with Max-Q Design|Quadro P400|Quadro P4000|Quadro P4000 with Max-Q Design|"
     "Quadro P4200|Quadro P4200 with Max-Q Design|Quadro P500|Quadro P5000|Quadro P520|"
     "Quadro P5200|Quadro P5200 with Max-Q Design|Quadro P600|Quadro P6000|Quadro P620|"
     "TITAN X (Pascal)|TITAN Xp|TITAN Xp COLLECTORS EDITION|Tesla P4|Tesla P40|Tesla P6"},
    {62,
     "Jetson TX2"},
    {70, "Quadro GV100|TITAN V|TITAN V JHH Special Edition|Tesla PG500-216|Tesla PG503-216|"
     "Tesla V100-DGXS-16GB|Tesla V100-DGXS-32GB|Tesla V100-FHHL-16GB|Tesla V100-PCIE-16GB|"
     "Tesla V100-PCIE-16GB-LS|Tesla V100-PCIE-32GB|Tesla V100-SXM2-16GB|"
     "Tesla V100-SXM2-16GB-LS|Tesla V100-SXM2-32GB|Tesla V100-SXM2-32GB-LS|"
     "Tesla V100-SXM3-32GB|Tesla V100-SXM3-32GB-H|Tesla V100S-PCIE-32GB|V100"},
    {72,
     "Jetson AGX Xavier|Jetson Xavier NX"},
    {75,
     "CMP 30HX|CMP 40HX|CMP 50HX|DGX Display|GeForce GTX 1630|GeForce GTX 1650|"
     "GeForce GTX 1650 SUPER|GeForce GTX 1650 Ti|GeForce GTX 1650 Ti with Max-Q Design|"
     "GeForce GTX 1650 with Max-Q Design|GeForce GTX 1660|GeForce GTX 1660 SUPER|"
     "GeForce GTX 1660 Ti|GeForce GTX 1660 Ti with Max-Q Design|GeForce MX450|GeForce MX550|"
     "GeForce RTX 2060|GeForce RTX 2060 SUPER|GeForce RTX 2060 with Max-Q Design|"
     "GeForce RTX 2070|GeForce RTX 2070 SUPER|GeForce RTX 2070 Super|"
     "GeForce RTX 2070 Super with Max-Q Design|GeForce RTX 2070 with Max-Q Design|"
     "GeForce RTX 2080|GeForce RTX 2080 SUPER|GeForce RTX 2080 Super|"
     "GeForce RTX 2080 Super with Max-Q Design|GeForce RTX 2080 Ti|"
     "GeForce RTX 2080 with Max-Q Design|Matrox D-Series D2450|Matrox D-Series D2480|"
     "Quadro RTX 3000|Quadro RTX 3000 with Max-Q Design|Quadro RTX 4000|"
     "Quadro RTX 4000 with Max-Q Design|Quadro RTX 5000|Quadro RTX 5000 with Max-Q Design|"
     "Quadro RTX 6000|Quadro RTX 8000|Quadro T1000|Quadro T1000 with Max-Q Design|Quadro T2000|"
     "Quadro T2000 with Max-Q Design|T1000|T1000 8GB|T1200 Laptop GPU|T400|T400 4GB|T400E|T4G|"
     "T500|T550 Laptop GPU|T600|T600 Laptop GPU|TITAN RTX|Tesla T10|Tesla T4"},
    {80,
     "A100|A100 80GB PCIe|A100-PCIE-40GB|A100-PCIE-80GB|A100-PG509-200|A100-SXM-64GB|"
     "A100-SXM4-40GB|A100-SXM4-80GB|A100X|A30|A30X|A800 40GB Active|A800 80GB PCIe|"
     "A800 80GB PCIe LC|A800-SXM4-40GB|A800-SXM4-80GB|AX800|CMP 170HX|PG506-232|PG506-242|"
     "PG506-243|PG509-210"},
    {86,
     "A10|A10G|A10M|A16|A2|A40|CMP 70HX|CMP 90HX|GeForce MX570|GeForce MX570 A|"
     "GeForce RTX 2050|GeForce RTX 3050|GeForce RTX 3050 4GB Laptop GPU|"
     "GeForce RTX 3050 6GB Laptop GPU|GeForce RTX 3050 Laptop GPU|GeForce RTX 3050 OEM|"
     "GeForce RTX 3050 Ti Laptop GPU|GeForce RTX 3050Ti Laptop GPU|GeForce RTX 3060|"
     "GeForce RTX 3060 Laptop GPU|GeForce RTX 3060 Ti|GeForce RTX 3070|"
     "GeForce RTX 3070 Laptop GPU|GeForce RTX 3070 Ti|GeForce RTX 3070 Ti Laptop GPU|"
     "GeForce RTX 3080|GeForce RTX 3080 Laptop GPU|GeForce RTX 3080 Ti|"
     "GeForce RTX 3080 Ti Laptop GPU|GeForce RTX 3090|GeForce RTX 3090 Ti|RTX A1000|"
     "RTX A1000 6GB Laptop GPU|RTX A1000 Embedded GPU|RTX A1000 Laptop GPU|RTX A2000|"
     "RTX A2000 12GB|RTX A2000 8GB Laptop GPU|RTX A2000 Embedded GPU|RTX A2000 Laptop GPU|"
     "RTX A3000 12GB Laptop GPU|RTX A3000 Laptop GPU|RTX A400|RTX A4000|RTX A4000 Laptop GPU|"
     "RTX A4000H|RTX A4500|RTX A4500 Embedded GPU|RTX A4500 Laptop GPU|RTX A500 Embedded GPU|"
     "RTX A500 Laptop GPU|RTX A5000|RTX A5000 Laptop GPU|RTX A5500|RTX A5500 Laptop GPU|"
     "RTX A6000"},
    {87,
     "Jetson AGX Orin|Jetson Orin NX|Jetson Orin Nano|Orin|Orin (nvgpu)"},
    {89,
     "GeForce RTX 3050 A Laptop GPU|GeForce RTX 4050 Laptop GPU|GeForce RTX 4060|"
     "GeForce RTX 4060 Laptop GPU|GeForce RTX 4060 Ti|GeForce RTX 4070|"
     "GeForce RTX 4070 Laptop GPU|GeForce RTX 4070 SUPER|GeForce RTX 4070 Ti|"
     "GeForce RTX 4070 Ti SUPER|GeForce RTX 4080|GeForce RTX 4080 Laptop GPU|"
     "GeForce RTX 4080 SUPER|GeForce RTX 4090|GeForce RTX 4090 D|GeForce RTX 4090 Laptop GPU|"
     "L2|L20|L4|L40|L40G|L40S|RTX 1000 Ada Generation Laptop GPU|RTX 2000 Ada Generation|"
     "RTX 2000 Ada Generation Embedded GPU|RTX 2000 Ada Generation Laptop GPU|"
     "RTX 2000E Ada Generation|RTX 3000 Ada Generation Laptop GPU|"
     "RTX 3500 Ada Generation Embedded GPU|RTX 3500 Ada Generation Laptop GPU|"
     "RTX 4000 Ada Generation|RTX 4000 Ada Generation Laptop GPU|RTX 4000 SFF Ada Generation|"
     "RTX 4500 Ada Generation|RTX 500 Ada Generation Laptop GPU|RTX 5000 Ada Generation|"
     "RTX 5000 Ada Generation Embedded GPU|RTX 5000 Ada Generation Laptop GPU|"
     "RTX 5880 Ada Generation|RTX 6000 Ada Generation"},
    {90,
     "GH200|GH200 120GB|GH200 144G HBM3e|GH200 480GB|H100|H100 80GB HBM3|H100 CNX|H100 NVL|"
     "H100 PCIe|H20|H20 NVL16|H20-3e|H200|H200 NVL|H800|H800 NVL|H800 PCIe"},
    {100,
     "B100|B200|GB200"},
    {103,
     "B300|B300 SXM6 AC|GB300"},
    {107,
     "Rubin"},
    {110,
     "Jetson AGX Thor|Jetson T4000|Jetson T5000|Thor"},
    {120,
     "GeForce RTX 5050|GeForce RTX 5050 Laptop GPU|GeForce RTX 5060|"
     "GeForce RTX 5060 Laptop GPU|GeForce RTX 5060 Ti|GeForce RTX 5070|"
     "GeForce RTX 5070 Laptop GPU|GeForce RTX 5070 Ti|GeForce RTX 5070 Ti Laptop GPU|"
     "GeForce RTX 5080|GeForce RTX 5080 Laptop GPU|GeForce RTX 5090|GeForce RTX 5090 D|"
     "GeForce RTX 5090 D v2|GeForce RTX 5090 Laptop GPU|RTX 6000D|"
     "RTX PRO 1000 Blackwell Generation Laptop GPU|RTX PRO 2000 Blackwell|"
     "RTX PRO 2000 Blackwell Embedded GPU|RTX PRO 2000 Blackwell Generation Laptop GPU|"
     "RTX PRO 3000 Blackwell Generation Laptop GPU|RTX PRO 4000 Blackwell|"
     "RTX PRO 4000 Blackwell Embedded GPU|RTX PRO 4000 Blackwell Generation Laptop GPU|"
     "RTX PRO 4000 Blackwell SFF Edition|RTX PRO 4500 Blackwell|"
     "RTX PRO 4500 Blackwell Server Edition|RTX PRO 500 Blackwell Embedded GPU|"
     "RTX PRO 500 Blackwell Generation Laptop GPU|RTX PRO 5000 72GB Blackwell|"
     "RTX PRO 5000 Blackwell|RTX PRO 5000 Blackwell Embedded GPU|"
     "RTX PRO 5000 Blackwell Generation Laptop GPU|"
     "RTX PRO 6000 Blackwell Max-Q Workstation Edition|RTX PRO 6000 Blackwell Server Edition|"
     "RTX PRO 6000 Blackwell Workstation Edition"},
    {121,
     "GB10|DGX Spark|RTX Spark N1X"},
};
// clang-format on

}  // namespace gpuprobe::fleet
