#include <algorithm>

#include "fleet/names/gpu_lookup.hpp"
#include "fleet/names/host_ranges.hpp"
#include "fleet/names/name_facts.hpp"
#include "fleet/profile_forms.hpp"
#include "gpu/device.hpp"

namespace gpuprobe::fleet {
namespace {

constexpr string_view record_with_sinfo = "sinfo -N -o \"%N %G %T %f\"";

// Commas and bars inside brackets belong to a range: n[1,3], gpu:2(S:0,1).
Strings cells_outside_brackets(string_view line, string_view delimiters) {
  Strings cells{""};
  int depth = 0;
  for (const char c : line) {
    depth = c == '[' || c == '('   ? depth + 1
            : c == ']' || c == ')' ? std::max(depth - 1, 0)
                                   : depth;
    if (depth > 0 || delimiters.find(c) == string_view::npos) {
      cells.back() += c;
    } else if (!cells.back().empty() || !contains(delimiters, " ")) {
      cells.emplace_back();
    }
  }
  for (std::string& cell : cells) cell = join(split(cell, "\""), "");
  return cells;
}

bool is_resource(string_view cell) {
  const string_view name = until(cell, ":");
  return name.size() < cell.size() && is_one_of(lower(name), {"gpu", "shard", "mps"});
}

bool has_gpus(const std::string& cell) {
  return starts_with(lower(cell), "gpu:") || contains(lower(cell), ",gpu:");
}

// Where a resource does not name its GPU, the node's other resources or its features may.
std::string product_of_node(const SlurmNodes& nodes) {
  Strings words = split(nodes.features, ",");
  for (const std::string& entry : cells_outside_brackets(nodes.resources, ",")) {
    if (has_gpus(entry)) append_all(words, split(until(after(entry, ":"), ":"), "_"));
  }
  Targets found;
  std::string product;
  for (const std::string& word : words) {
    string_view name = word;
    for (const string_view prefix : {"gpu_sku:", "gpu_", "gpu-", "gpu="}) {
      if (starts_with(lower(name), prefix)) name.remove_prefix(prefix.size());
    }
    const Targets named = mentions_gpu(name) ? lookup_gpu(name) : Targets();
    if (named.size() != 1) continue;
    append_all(found, named);
    if (product.empty()) product = name;
  }
  const auto is_other = [&found](const Target& gpu) { return !(gpu.arch == found[0].arch); };
  return std::any_of(found.begin(), found.end(), is_other) ? "" : product;
}

// "gpu:a100:4(S:0-1)", "gpu:4" or "gpu:a100_1g.10gb:7".
void add_resource(Machine& machine, const std::string& entry, const SlurmNodes& nodes,
                  const char* where) {
  Strings fields = split(until(entry, "("), ":");
  fields.erase(std::remove(fields.begin(), fields.end(), "no_consume"), fields.end());
  const Number count = parse_number(fields.back());
  if (!count || *count > static_cast<std::int64_t>(max_devices) || fields.size() > 3)
    throw SyntaxError{
        where, format("the resource \"{}\" is cut short or has no count. `{}` prints it whole",
                      {entry.substr(0, 100), record_with_sinfo})};
  const std::string type = fields.size() == 3 ? fields[1] : "";
  Device gpu;
  gpu.usable = true;
  gpu.name = format("gpu:{}:1", {type});
  const bool is_known = !type.empty() && identify_by_name(gpu).empty();
  gpu.name = is_known ? "" : product_of_node(nodes);
  if (!gpu.name.empty()) identify_by_name(gpu);
  gpu.name = trim(format("{} {}", {gpu.name, type}));
  if (gpu.name.empty()) gpu.name = "a GPU without a type";
  if (gpu.vendor.empty()) gpu.vendor = "nvidia";
  gpu.memory_total = stated_memory(type);
  for (std::int64_t i = 0; i < *count; ++i) add_reported_device(machine, gpu, where);
}

// sinfo marks a node that does not respond with a star.
bool is_out_of_service(const std::string& state) {
  const std::string words = lower(state);
  for (const std::string& word : split(words, "+,")) {
    for (const char* start : {"down", "drain", "drng", "fail", "inval", "not_responding"}) {
      if (starts_with(word, start)) return true;
    }
  }
  return contains(words, "*");
}

// A text, or in later releases a list of them.
std::string words_in(const Json& value) {
  Strings words;
  for (JsonItems items(value); items.next();) words.push_back(items.value.text());
  return words.empty() ? value.text() : join(words, ",");
}

}  // namespace

void SlurmReader::take(const SlurmNodes& nodes, const char* where) {
  Machine machine;
  machine.cpu.architecture = normal_processor(nodes.processor);
  for (const std::string& entry : cells_outside_brackets(nodes.resources, ",")) {
    if (has_gpus(entry)) add_resource(machine, entry, nodes, where);
  }
  if (!machine.devices.empty() && is_out_of_service(nodes.state))
    add(machine.findings, Code::gpu_unavailable, format("Slurm has the node as {}", {nodes.state}),
        "`sinfo -R` says why.");
  const std::optional<Strings> hosts = nodes.names.empty()
                                           ? Strings(std::min<std::size_t>(nodes.count, most_hosts))
                                           : expand_host_ranges(nodes.names);
  if (!hosts || seen_.size() + nameless_ + hosts->size() > most_hosts)
    throw SyntaxError{where, format("\"{}\" is no list of up to {} hosts, or is cut short",
                                    {nodes.names.substr(0, 100), most_hosts})};
  for (const std::string& host : *hosts) {
    // A node is listed for each of its partitions.
    if (!host.empty() && !seen_.insert(host).second) continue;
    nameless_ += host.empty() ? 1U : 0U;
    machine.hostname = host;
    report_.take_whole(machine, host, Scheduler::slurm);
  }
}

bool SlurmReader::read_json(const Json& object) {
  const bool has_nodes = object["nodes"].type() == Json::Type::array;
  if (object["meta"].type() != Json::Type::object ||
      (!has_nodes && object["sinfo"].type() != Json::Type::array))
    return false;
  for (JsonItems items(object["nodes"]); items.next();) {
    const Json& node = items.value;
    take({node["name"].text(), node["gres"].text(),
          join(split(words_in(node["state"]) + "," + words_in(node["state_flags"]), ","), "+"),
          words_in(node["features"]), node["architecture"].text()},
         node.source().data());
  }
  for (JsonItems items(object["sinfo"]); items.next();) {
    const Json& row = items.value;
    take({words_in(row["nodes"]["nodes"]), row["gres"]["total"].text(),
          words_in(row["node"]["state"]), words_in(row["features"]["total"]), "", 0},
         row.source().data());
  }
  return true;
}

bool SlurmReader::read_line(string_view line) {
  if (read_scontrols_line(line)) return true;
  finish();
  if (contains(lower(line), "gpu:") &&
      std::count(line.begin(), line.end(), '[') > std::count(line.begin(), line.end(), ']'))
    throw SyntaxError{line.data(), format("its list of nodes is cut short. `{}` prints it whole",
                                          {record_with_sinfo})};
  return take_header(line) || (titles_.empty() ? read_bare_row(line) : read_row(line));
}

void SlurmReader::finish() {
  if (!node_) return;
  const SlurmNodes node = *node_;
  node_.reset();
  if (node.resources.empty())
    throw SyntaxError{node_place_,
                      format("the node {} has no Gres=, so its text is cut short", {node.names})};
  take(node, node_place_);
}

bool SlurmReader::read_scontrols_line(string_view line) {
  if (starts_with(line, "NodeName=")) {
    finish();
    node_.emplace();
    node_place_ = line.data();
  }
  const string_view key = until(line, "= ,");
  if (!node_ || !starts_with(line.substr(key.size()), "=") || key.empty()) return false;
  // These have free text.
  if (is_one_of(key, {"Reason", "Comment", "Extra"})) return true;
  for (const std::string& word : split(line, " ")) {
    const string_view name = until(word, "=");
    std::string* field = name == "NodeName"                                   ? &node_->names
                         : name == "Gres"                                     ? &node_->resources
                         : name == "State"                                    ? &node_->state
                         : is_one_of(name, {"AvailableFeatures", "Features"}) ? &node_->features
                         : name == "Arch"                                     ? &node_->processor
                                                                              : nullptr;
    if (field && field->empty()) *field = after(word, "=");
  }
  // slurm.conf has a line for each kind of node, and no Gres= for those without any.
  if (starts_with(line, "NodeName=") && contains_any(line, {" CPUs=", " Procs=", " Sockets="}) &&
      node_->resources.empty())
    node_->resources = "(null)";
  return true;
}

bool SlurmReader::take_header(string_view line) {
  const std::string words = upper(line);
  if (!contains_any(words, {"GRES", "NODELIST"})) return false;
  const string_view delimiter = contains(line, "|")   ? "|"
                                : contains(line, ";") ? ";"
                                : contains(line, ",") ? ","
                                                      : " \t";
  const Strings titles = cells_outside_brackets(words, delimiter);
  if (!includes(titles, "GRES")) {
    if (includes(titles, "NODELIST"))
      throw SyntaxError{
          line.data(),
          format("this list of sinfo's has no column GRES. `{}` prints one", {record_with_sinfo})};
    return false;
  }
  if (std::none_of(titles.begin(), titles.end(), [](const std::string& title) {
        return is_one_of(title, {"NODELIST", "HOSTNAMES", "NODE_ADDR", "NODES"});
      }))
    report_.note_gap(line.data(),
                     "this list neither names nor counts the nodes, so each row is taken for one");
  titles_ = titles;
  delimiter_ = delimiter;
  return true;
}

bool SlurmReader::read_row(string_view line) {
  Strings cells = cells_outside_brackets(line, delimiter_);
  const auto gres =
      static_cast<std::size_t>(std::find(titles_.begin(), titles_.end(), "GRES") - titles_.begin());
  // With commas between the columns too, a node's further resources are cells of their own.
  while (delimiter_ == "," && cells.size() > titles_.size() && is_resource(cells[gres + 1])) {
    cells[gres] += "," + cells[gres + 1];
    cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(gres) + 1);
  }
  const bool is_in_line = gres < cells.size() &&
                          (cells[gres] == "(null)" || contains(cells[gres], ":")) &&
                          (cells.size() == titles_.size() ||
                           (titles_.back() == "REASON" && cells.size() + 1 >= titles_.size()));
  if (!is_in_line && std::any_of(cells.begin(), cells.end(), has_gpus))
    throw SyntaxError{line.data(),
                      format("the row has {} values, where {} are needed. `{}` keeps them apart",
                             {cells.size(), titles_.size(), record_with_sinfo})};
  if (!is_in_line || (!has_gpus(cells[gres]) && mentions_gpu(cells[gres]))) return false;
  const auto cell = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) {
      const auto place = static_cast<std::size_t>(std::find(titles_.begin(), titles_.end(), name) -
                                                  titles_.begin());
      if (place < std::min(titles_.size(), cells.size())) return cells[place];
    }
    return std::string();
  };
  take({cell({"NODELIST", "HOSTNAMES", "NODE_ADDR"}), cells[gres], cell({"STATE"}),
        cell({"AVAIL_FEATURES", "FEATURES", "ACTIVE_FEATURES"}), "",
        static_cast<std::size_t>(parse_number(cell({"NODES"})).value_or(1))},
       line.data());
  return true;
}

// Without a header, the nodes are the one cell that looks like hosts, or else the one number.
bool SlurmReader::read_bare_row(string_view line) {
  if (!contains_any(lower(line), {"gpu:", "(null)"})) return false;
  SlurmNodes nodes;
  Strings hosts;
  int numbers = 0;
  for (const std::string& cell : cells_outside_brackets(line, " \t|;")) {
    if (has_gpus(cell) ? nodes.resources.empty() || nodes.resources == "(null)"
                       : cell == "(null)" && nodes.resources.empty()) {
      nodes.resources = cell;
    } else if (until(cell, "0123456789") == cell) {
      if (!ends_with(cell, "*") || is_out_of_service(cell.substr(0, cell.size() - 1)))
        nodes.state += is_out_of_service(cell) ? cell : "";
    } else if (!is_digit(cell[0]) && !has_gpus(cell)) {
      hosts.push_back(cell);
    } else if (const Number number = parse_number(cell)) {
      nodes.count = static_cast<std::size_t>(*number);
      ++numbers;
    }
  }
  if (nodes.resources.empty() || (has_gpus(nodes.resources) && !is_resource(nodes.resources)))
    return false;
  if (hosts.size() > 1)
    throw SyntaxError{
        line.data(),
        format("without a header, it is unclear which of {} are the nodes. `{}` prints one",
               {list_text(hosts, 3), record_with_sinfo})};
  if (hosts.empty() && numbers > 1)
    throw SyntaxError{
        line.data(),
        format("without a header, it is unclear which number counts the nodes. `{}` prints one",
               {record_with_sinfo})};
  if (!hosts.empty()) nodes.names = hosts[0];
  take(nodes, line.data());
  return true;
}

}  // namespace gpuprobe::fleet
