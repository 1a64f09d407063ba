// Tables of NVML's values, once or again and again.
#pragma once

#include "inventory/query_fields.hpp"

namespace gpuprobe::inventory {

struct QueryRequest {
  enum class Rows {
    gpus,
    compute_processes,
    all_processes,  ///< Those that draw too.
  } rows = Rows::gpus;
  Strings fields;
  Strings ids;          ///< Indices, UUIDs, PCI addresses or serial numbers. Empty means all GPUs.
  int interval_ms = 0;  ///< 0 takes one sample.
};

struct QueryColumn {
  std::string name;  ///< Empty when there is no such field.
  const char* unit = "";
};

/// What a field of the request is called in the header.
QueryColumn query_column(QueryRequest::Rows rows, const std::string& name);

/// "name" and "memory.used [MiB]".
Strings query_header(const QueryRequest& request);

struct Sample {
  std::vector<Strings> rows;
  /// NVML's status when it did not start, did not find an id, or lost a GPU. Otherwise 0.
  int status = 0;
  bool incomplete = false;  ///< A GPU did not list its processes.
  Findings findings;
};

/// Keeps one child, and so one initialisation of NVML, for all samples.
class Query {
 public:
  /// Throws Error for an unknown field.
  Query(const QueryRequest& request, const Isolation& isolation);
  /// Waits for the next sample. There is at least one, and none after one that ended the child.
  bool next(Sample& sample);

 private:
  Worker worker_;
  double interval_;
  bool ended_ = false;
};

}  // namespace gpuprobe::inventory
