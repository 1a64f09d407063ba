#include "binary/rules/source_fit.hpp"

#include "binary/rules/device_link.hpp"
#include "binary/rules/taken_code.hpp"
#include "gpu/tables/releases.hpp"

namespace gpuprobe::binary {
namespace {

SourceFit in_doubt(Obstacle obstacle) { return {{Coverage::Outcome::unconfirmed, {}}, obstacle}; }

// Why a code object that cannot be judged might still run.
std::optional<Obstacle> doubt_about(const CodeObject& object, const FatBinary& source,
                                    const Host& host) {
  const bool is_input = source.place == FatBinary::Place::link_input;
  switch (object.kind) {
    case CodeObject::Kind::lto:  // The driver does not finish what a device link has left as LTO
                                 // code.
      if (is_input || !ptx_fits(entry_of(object), host.arch.capability())) return {};
      return Obstacle::only_lto;
    case CodeObject::Kind::opaque_nvidia:
      return is_input ? Obstacle::inputs_elsewhere : Obstacle::unreadable_form;
    case CodeObject::Kind::opaque_amd:
      return object.gfx.name == "split-hip" ? Obstacle::split_package : Obstacle::unreadable_form;
    default: return {};
  }
}

SourceFit fit_objects(const FatBinary& source, const Host& host) {
  const Version toolkit = toolkit_of(source);
  Coverage best;
  std::optional<Obstacle> doubt;
  for (const CodeObject& object : source.objects) {
    keep_better(best, cover_object(object, toolkit, host));
    if (!doubt) doubt = doubt_about(object, source, host);
  }
  if (may_run(best))
    return source.place == FatBinary::Place::unlinked ? in_doubt(Obstacle::awaits_link)
                                                      : SourceFit{best};
  if (source.place == FatBinary::Place::bare) return in_doubt(Obstacle::single_cubins);
  if (doubt && driver_is_too_old(host.driver, toolkit))
    return {{Coverage::Outcome::driver_too_old, {toolkit.major, 0}}};
  return doubt ? in_doubt(*doubt) : SourceFit{best};
}

// A file does not say which of several links took an input, so the answer must hold for each.
SourceFit fit_link_input(const DeviceCode& code, const FatBinary& input, const Host& host) {
  std::optional<SourceFit> best;
  std::optional<SourceFit> worst;
  for (const DeviceLink& link : links_on(code, host)) {
    const SourceFit fit = !link.taken ? fit_objects(input, host)
                          : link_keeps(input, *link.taken)
                              ? SourceFit{link.coverage}
                              : SourceFit{{}, Obstacle::dropped_by_link};
    if (!best || fit.coverage.outcome < best->coverage.outcome) best = fit;
    if (!worst || fit.coverage.outcome > worst->coverage.outcome) worst = fit;
  }
  if (!may_run(best.value().coverage)) return best.value();
  return may_run(worst.value().coverage) ? worst.value() : in_doubt(Obstacle::links_differ);
}

}  // namespace

SourceFit fit_source(const DeviceCode& code, const FatBinary& source, const Host& host) {
  return source.place == FatBinary::Place::link_input ? fit_link_input(code, source, host)
                                                      : fit_objects(source, host);
}

}  // namespace gpuprobe::binary
