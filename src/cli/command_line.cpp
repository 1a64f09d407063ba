// The whole command line. This is the one unit that includes CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <utility>

#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "cli/commands.hpp"
#include "cli/help_texts.hpp"
#include "cli/html_page.hpp"
#include "cli/respelling.hpp"
#include "inventory/rules/selection.hpp"

namespace gpuprobe::cli {
namespace {

using Kind = QueryArguments::Kind;

constexpr std::size_t help_column = 30;

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "gpuprobe " GPUPROBE_VERSION);
    app_.require_subcommand(0, 1);
    app_.allow_windows_style_options(false);  // A path may start with a slash.
    app_.get_formatter()->column_width(help_column);
    add_common(app_);
    add_all_flag(app_);
    app_.add_flag("--cmake-dir", wants_cmake_dir_, "Print the folder for GpuProbe_DIR");
    add_nvidia_smi();
    add_build_commands();
    add_check();
    add_kernels();
    add_doctor();
    add_reports();
    add_select();
    add_monitors();
    take_brackets_literally(app_);
  }

  int run(const Strings& given) {
    const Strings arguments = respelled(given, app_);
    try {
      app_.parse(Strings(arguments.rbegin(), arguments.rend() - 1));
    } catch (const CLI::CallForHelp&) {
      print_help();
      return exit_yes;
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      reject_command_line(error);
    }
    const bool smi_details =
        !query_.format.empty() || query_.ids || query_.interval_ms != 0 || !query_.file.empty();
    if (query_.kind == Kind::none ? smi_details : action_ != nullptr) {
      reject(Code::bad_input,
             "nvidia-smi's options go with --query-gpu, --query-compute-apps or -L, and with no "
             "command",
             "See gpuprobe --help.");
    }
    for (const CLI::App* command : app_.get_subcommands()) {
      for (const char* name : {"--all", "--json"}) {
        if (app_.count(name) > 0 && !command->get_option_no_throw(name))
          reject(Code::bad_input, format("{} does not take {}", {command->get_name(), name}),
                 format("See gpuprobe {} --help.", {command->get_name()}));
      }
    }
    for (const Strings* targets : {&build_.targets, &check_.targets, &kernels_.targets}) {
      if (!targets->empty() && split(join(*targets, ";"), ";, ").empty())
        reject(Code::bad_target, "--targets is empty", "Name a GPU, or leave it out.");
    }
    common_.timeout = parse_timeout(timeout_.empty() ? variable("GPUPROBE_TIMEOUT") : timeout_);
    if (wants_cmake_dir_) return cmake_dir_command();
    if (action_) return action_();
    if (query_.kind != Kind::none) return query_command(common_, query_);
    return starts_with(lower(file_name(given[0])), "nvidia-smi") ? bare_nvidia_smi_command(common_)
                                                                 : list_command(common_);
  }

 private:
  [[noreturn]] void reject_command_line(const CLI::ParseError& error) const {
    const auto chosen = app_.get_subcommands();
    const CLI::App& command = chosen.empty() ? app_ : *chosen[0];
    const std::string see_help =
        format("See gpuprobe {}--help.", {chosen.empty() ? "" : command.get_name() + " "});
    for (const std::string& early : chosen.empty() ? Strings() : app_.remaining()) {
      if (starts_with(early, "--") && command.get_option_no_throw(std::string(until(early, "="))))
        reject(Code::bad_input, format("{} stands before the command", {early}),
               format("Put it after {}.", {command.get_name()}));
    }
    const Strings extra = command.remaining();
    const std::string word(extra.empty() ? "" : until(extra[0], "="));
    if (const std::string meant = nearest_word(word, command); !meant.empty())
      reject(Code::bad_input,
             format("there is no {} {}", {starts_with(word, "-") ? "option" : "command", word}),
             format("Did you mean {}? {}", {meant, see_help}));
    reject(Code::bad_input, error.what(), see_help);
  }

  // The examples are no footer of CLI11's, which would fill their lines.
  void print_help() {
    const auto chosen = app_.get_subcommands();
    const std::size_t width = std::min<std::size_t>(output_width(), 80);
    const std::string text(trim(app_.help()));
    for (string_view rest = text; !rest.empty(); rest = after(rest, "\n")) {
      const string_view line = until(rest, "\n");
      print(wrap(line, width, starts_with(line, " ") ? help_column : 0) + '\n');
    }
    for (const HelpText& help : help_texts) {
      if (help.command == (chosen.empty() ? "" : chosen[0]->get_name())) print(help.text);
    }
  }

  void add_common(CLI::App& command, bool with_json = true) {
    if (with_json)
      command.add_flag_callback(
          "--json", [this] { common_.json = true; }, "Write JSON");
    add_text(command, "--timeout", "SECONDS", "Time allowed to a driver (GPUPROBE_TIMEOUT, or 30)",
             [this](const std::string& text) { timeout_ = text; });
  }

  void add_html(CLI::App& command) {
    add_text(command, "--html", "FILE", "Also write a page that needs no network",
             [this](const std::string& path) {
               expect_room_for_page(path);
               common_.page = path;
             });
  }

  void add_all_flag(CLI::App& command) {
    command.add_flag_callback(
        "--all", [this] { common_.all = true; },
        "Ask the slow sources too: Vulkan, OpenCL, DirectX");
  }

  CLI::App& add_command(const char* name, const char* help, std::function<int()> action,
                        bool with_json = true) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.callback([this, action = std::move(action)] { action_ = action; });
    add_common(command, with_json);
    return command;
  }

  static CLI::Option* add_text(CLI::App& command, const char* name, const char* type,
                               const char* help,
                               const std::function<void(const std::string&)>& take) {
    return command.add_option_function<std::string>(name, take, help)->type_name(type);
  }

  // One value each time that it is given.
  static void add_list(CLI::App& command, const char* name, const char* type, const char* help,
                       Strings& list) {
    command.add_option(name, list, help)->type_name(type)->allow_extra_args(false)->type_size(1);
  }

  static void add_seconds(CLI::App& command, const char* name, const char* help, double& seconds,
                          double most = 86400) {
    command.add_option(name, seconds, help)
        ->type_name("SECONDS")
        ->check(CLI::Range(0.001, most).description(""));
  }

  static void add_choice(CLI::App& command, const char* name, const char* help,
                         const Strings& choices, std::string& value) {
    command.add_option(name, value, format("{}: {}", {help, join(choices, ", ")}))
        ->type_name("WORD")
        ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""));
  }

  void add_nvidia_smi() {
    const char* group = "As nvidia-smi";
    const auto add_query = [&](const char* name, const char* help, Kind kind) {
      add_text(app_, name, "FIELDS", help, [this, kind](const std::string& fields) {
        query_.kind = kind;
        query_.fields = fields;
      })->group(group);
    };
    const auto add_switch = [&](const char* name, const char* help, Kind kind) {
      app_.add_flag_callback(
              name, [this, kind] { query_.kind = kind; }, help)
          ->group(group);
    };
    const auto add_loop = [&](const char* name, const char* type, const char* help, int unit_ms) {
      return add_text(app_, name, type, help,
                      [this, unit_ms](const std::string& text) {
                        const std::int64_t count =
                            text.empty() ? 5000 / unit_ms : parse_number(text).value_or(0);
                        if (count < 1 || count > 86400000 / unit_ms)
                          throw CLI::ValidationError(
                              "the loop's interval",
                              "must be a whole number from 1, and at most a day");
                        query_.interval_ms = static_cast<int>(count) * unit_ms;
                      })
          ->group(group);
    };
    add_query("--query-gpu", "A row for each GPU", Kind::gpus);
    add_query("--query-compute-apps", "A row for each process", Kind::processes);
    app_.add_option("--format", query_.format, "Any of csv, noheader and nounits")
        ->type_name("LIST")
        ->group(group);
    add_text(app_, "-i,--id", "LIST", "Only these indices, UUIDs, PCI addresses or serial numbers",
             [this](const std::string& ids) { query_.ids = ids; })
        ->group(group);
    add_loop("-l,--loop", "[SECONDS]", "Repeat until Ctrl-C; every 5 s by default", 1000)
        ->expected(0, 1)
        ->default_str("5");
    add_loop("--loop-ms", "MS", "The same in milliseconds; also -lms", 1);
    app_.add_option("-f,--filename", query_.file, "Write to this file")
        ->type_name("FILE")
        ->group(group);
    add_switch("-L,--list-gpus", "List the GPUs and MIG instances", Kind::list);
    add_switch("--help-query-gpu", "List the fields of --query-gpu", Kind::help_gpus);
    add_switch("--help-query-compute-apps", "List those of --query-compute-apps",
               Kind::help_processes);
    for (CLI::Option* option : app_.get_options()) {
      if (option->get_group() == group) option->take_last();
    }
  }

  void add_build_options(CLI::App& command) {
    add_list(command, "--targets", "LIST", "GPU names, architectures, profiles, native or portable",
             build_.targets);
    command.add_option("--nvcc", build_.compiler, "The CUDA compiler")->type_name("PATH");
    command
        .add_option("--fallback", build_.fallback,
                    "The GPUs to build for when this machine has none, or error")
        ->type_name("LIST");
    command.add_option("--specialize", build_.specialize, "OFF, FAMILY (100f) or ARCH (90a)")
        ->type_name("WORD");
    add_list(command, "--require", "KEY=VALUE", "As in gpuprobe_require(): COMPUTE_CAPABILITY=8.0",
             build_.requirements);
  }

  void add_build_commands() {
    CLI::App& arch = add_command("arch", "Print the architectures to build for", [this] {
      return arch_command(common_, build_, style_, explain_);
    });
    add_build_options(arch);
    add_choice(arch, "--format", "Write the list for", {"cmake", "nvcc", "clang", "torch", "hip"},
               style_);
    arch.add_flag("--explain", explain_,
                  "Say on stderr which GPUs need each entry, and which toolkits suit them");

    CLI::App& header = add_command(
        "header", "Print gpu_config.h, for builds without CMake",
        [this] { return header_command(common_, build_, output_); }, false);
    add_build_options(header);
    header.add_flag_callback(
        "--cpu-features", [this] { build_.cpu_features = true; }, "Add the CPU's instruction sets");
    header.add_option("-o,--output", output_, "Write this file, and only if it changes")
        ->type_name("FILE");
  }

  void add_check() {
    CLI::App& check = add_command("check", "Will these binaries run on that GPU?",
                                  [this] { return check_command(common_, check_); });
    check
        .add_option(
            "paths", check_.paths,
            "Programs, libraries, objects, wheels, archives, folders, environments, or an image")
        ->type_name("PATH")
        ->required();
    add_list(check, "--targets", "LIST",
             "GPU names, architectures or profiles; default: this machine", check_.targets);
    check.add_flag("--deps", check_.dependencies,
                   "Follow this machine's whole loader for named GPUs too");
    check.add_flag("--allow-partial", check_.allow_partial, "Count the verdict partial as yes");
    add_text(check, "--driver", "VERSION", "Suppose that the GPUs have this driver: 535",
             [this](const std::string& text) { check_.driver = text; });
    add_text(check, "--platform", "PLATFORM", "Which of an image's platforms: linux/arm64",
             [this](const std::string& text) { check_.platform = text; });
    add_choice(check, "--format", "Print only where it runs, for a scheduler",
               {"slurm", "kubernetes"}, check_.scheduler);
    check.add_flag("--require-gpu-code", check_.require_gpu_code,
                   "Count a build for the CPU only as no");
    check.add_flag("--verbose", check_.verbose, "Show every package, and every file with GPU code");
    add_html(check);
  }

  void add_kernels() {
    CLI::App& kernels = add_command("kernels", "What becomes of each kernel on each GPU", [this] {
      kernels_.size |= !common_.page.empty();
      return kernels_command(common_, kernels_);
    });
    kernels.add_option("paths", kernels_.paths, "Programs, libraries, objects, wheels, folders")
        ->type_name("PATH")
        ->required();
    add_list(kernels, "--targets", "LIST",
             "GPU names, architectures, profiles or native; default: what the files are built for",
             kernels_.targets);
    add_text(kernels, "--driver", "VERSION", "Suppose that the GPUs have this driver: 535",
             [this](const std::string& text) { kernels_.driver = text; });
    kernels.add_flag("--allow-partial", kernels_.allow_partial, "Count the verdict partial as yes");
    add_text(kernels, "--filter", "REGEX", "Only the kernels whose names match",
             [this](const std::string& text) { kernels_.filter = text; });
    add_text(kernels, "--threads", "N", "Can they be launched with so many threads in a block?",
             [this](const std::string& text) { kernels_.threads = text; });
    add_text(kernels, "--shared-memory", "SIZE", "And with so much dynamic shared memory: 100KiB",
             [this](const std::string& text) { kernels_.shared_memory = text; });
    kernels.add_flag("--size", kernels_.size,
                     "Show the bytes of each architecture, and which are redundant");
    add_text(kernels, "--baseline", "FILE", "Fail if a kernel is worse than in this earlier --json",
             [this](const std::string& text) { kernels_.baseline = text; });
    kernels.add_flag("--verbose", kernels_.verbose, "Show every kernel, with its whole name");
    add_html(kernels);
  }

  void add_doctor() {
    CLI::App& doctor =
        add_command("doctor", "Will my framework or toolkit use the GPU, and if not, why?",
                    [this] { return doctor_command(common_, doctor_); });
    doctor
        .add_option("packages", doctor_.packages,
                    "Only these Python packages; status 1 unless each can use a GPU")
        ->type_name("PACKAGE");
    add_text(doctor, "--env", "PATH", "The Python environment or image; default: the active one",
             [this](const std::string& text) { doctor_.environment = text; });
    doctor.add_flag("--toolkit", doctor_.toolkit,
                    "Try the CUDA compiler and cuDNN in a framework's environment too");
    doctor.add_flag("--import", doctor_.imports,
                    "Ask the frameworks themselves, as it does in the active environment");
    doctor.add_flag("--no-import", doctor_.never_imports, "Only read the packages' files")
        ->excludes("--import");
    add_all_flag(doctor);
  }

  void add_reports() {
    CLI::App& count = add_command("count", "Print how many GPUs can be used; status 1 for none",
                                  [this] { return count_command(common_, physical_, api_); });
    add_choice(count, "--api", "Count the GPUs of this API", {"cuda", "hip", "dml"}, api_);
    count.add_flag("--physical", physical_, "Count every card, hidden and unusable ones too")
        ->excludes("--api");
    add_all_flag(count);
    add_command("features", "Libraries, CPU instruction sets and GPU features",
                [this] { return features_command(common_, names_); })
        .add_option("names", names_, "Only these; status 1 if one is missing")
        ->type_name("NAME");
    CLI::App& fleet = add_command("fleet", "What recorded machines have, and which are broken",
                                  [this] { return fleet_command(common_, names_); });
    add_html(fleet);
    fleet
        .add_option(
            "paths", names_,
            "What gpuprobe --json, nvidia-smi, sinfo or kubectl has printed, or folders of that")
        ->type_name("PATH")
        ->required();
    add_command("test", "Run a kernel on each GPU and check its result",
                [this] { return test_command(common_); });
  }

  void add_select() {
    CLI::App& select = add_command("select", "Print GPUs that are free",
                                   [this] { return select_command(common_, select_); });
    SelectOptions& options = select_.options;
    add_text(select, "--order", "WORD", "first (default), last, random, load or memory",
             [&options](const std::string& name) { options.order = parse_order(name); });
    select.add_option("--limit", options.limit, "At most this many (1)")->type_name("N");
    select
        .add_option("--max-load", options.max_load,
                    "Only GPUs whose load is below this fraction (0.5)")
        ->type_name("SHARE");
    select
        .add_option("--max-memory", options.max_memory,
                    "Only GPUs whose memory use is below this fraction (0.5)")
        ->type_name("SHARE");
    add_text(select, "--min-free", "SIZE",
             "At least this much free memory: 8GiB; a bare number is MiB",
             [&options](const std::string& text) {
               options.min_free = parse_free_memory(text, 1 << 20);
             });
    select.add_option("--exclude", options.exclude, "Not these indices or UUIDs")
        ->type_name("LIST")
        ->delimiter(',');
    select.add_flag("--exclude-unknown", options.exclude_unknown,
                    "Not GPUs whose load or memory use is unknown");
    add_list(select, "--require", "KEY=VALUE", "Only GPUs that meet this: COMPUTE_CAPABILITY=8.0",
             select_.requirements);
    add_list(select, "--runs", "PATH", "Only GPUs that this program or environment runs on",
             select_.programs);
    add_choice(select, "--api", "Choose and number the GPUs of this API", {"cuda", "hip", "dml"},
               options.api);
    add_choice(select, "--format", "What to print", {"index", "uuid", "torch", "env"},
               select_.style);
    add_text(select, "--wait", "[SECONDS]",
             "Wait until --limit GPUs are free; by default without end",
             [&options](const std::string& text) { options.wait = parse_wait(text); })
        ->expected(0, 1)
        ->default_str("forever");
    add_seconds(select, "--interval", "Time between checks while waiting (2)", options.interval);
  }

  void add_monitors() {
    add_command("ps", "List the processes on each GPU", [this] { return ps_command(common_); });

    CLI::App& run = add_command("run", "Run a command, and report whether it used a GPU",
                                [this] { return run_command(common_, run_); });
    run.add_option("command", run_.command, "After --: the command and its arguments")
        ->type_name("COMMAND")
        ->required();
    run.add_flag("--require-gpu", run_.require_gpu, "Fail if it succeeds without using one");
    add_seconds(run, "--interval", "Time between samples, at most 1 (0.05)", run_.interval, 1);
    run.add_option("-o,--output", run_.output, "Write the report here, and not to stderr")
        ->type_name("FILE");
    run.positionals_at_end();

    CLI::App& watch = add_command(
        "watch", "A live view of load and memory",
        [this] { return watch_command(common_, interval_, frames_); }, false);
    add_seconds(watch, "--interval", "Time between updates (1)", interval_);
    watch.add_option("--count", frames_, "Stop after this many updates")
        ->type_name("N")
        ->check(CLI::PositiveNumber.description(""));
  }

  CLI::App app_{
      "Is there a GPU, which, why not, and will this binary run on it?\nWithout a command, lists "
      "the devices; with --json, that is the machine's profile.",
      "gpuprobe"};
  std::function<int()> action_;
  Common common_;
  std::string timeout_;
  BuildArguments build_;
  Strings names_;
  std::string style_ = "cmake";
  std::string output_;
  std::string api_;
  bool wants_cmake_dir_ = false;
  bool explain_ = false;
  bool physical_ = false;
  double interval_ = 1;
  int frames_ = 0;
  QueryArguments query_;
  CheckArguments check_;
  KernelsArguments kernels_;
  DoctorArguments doctor_;
  SelectArguments select_;
  RunArguments run_;
};

}  // namespace

int run_command_line(const Strings& arguments) { return CommandLine().run(arguments); }

}  // namespace gpuprobe::cli
