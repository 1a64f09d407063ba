// Text, findings, records, the system, isolation and the cache. Nothing here knows of GPUs.
#pragma once

namespace gpuprobe::base {}
