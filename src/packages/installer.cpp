#include "packages/installer.hpp"

#include "formats/shell.hpp"

namespace gpuprobe::packages {
namespace {

using Tool = Installer::Tool;

std::string installer_command(const Installer& installer, string_view verb) {
  const std::string place = shell_word(installer.place);
  switch (installer.tool) {
    case Tool::own_pip: return format("{} -m pip {}", {place, verb});
    case Tool::outside_pip: return format("pip --python {} {}", {place, verb});
    case Tool::uv: return format("uv pip {} --python {}", {verb, place});
    case Tool::conda:
      return format(installer.place.empty() ? "conda {}" : "conda {} -p {}", {verb, place});
    case Tool::any_pip: break;
  }
  return format("pip {}", {verb});
}

}  // namespace

std::string Installer::install(string_view requirement) const {
  return format("{} \"{}\"", {installer_command(*this, "install"), trim(requirement)});
}

std::string Installer::reinstall(string_view name, string_view version) const {
  if (version.empty())
    return format("{} --force-reinstall {}", {installer_command(*this, "install"), name});
  return format(
      tool == Tool::conda ? "{} --force-reinstall {}={}" : "{} --force-reinstall --no-deps {}=={}",
      {installer_command(*this, "install"), name, version});
}

std::string Installer::uninstall(string_view name) const {
  return format("{} {}", {installer_command(*this, "uninstall"), name});
}

}  // namespace gpuprobe::packages
