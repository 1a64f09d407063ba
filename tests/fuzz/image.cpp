// An image's documents and tables, and a layer, which is then laid over itself.
#include <utility>

#include "gpu/rules/image_requirements.hpp"
#include "images/image.hpp"
#include "images/rules/shell_text.hpp"
#include "images/sif.hpp"

namespace {

using namespace gpuprobe::images;

class TextStream : public ByteStream {
 public:
  explicit TextStream(string_view text) : rest_(text) {}
  string_view next() override { return std::exchange(rest_, {}); }

 private:
  string_view rest_;
};

template <class Read>
void allow_refusal(Read read) {
  try {
    read();
  } catch (const Damage&) {
    return;
  } catch (const BeyondLimit&) {
    return;
  } catch (const Error&) {
    return;
  }
}

void read_layer(string_view text) {
  FileKeeper keeper(0, [](const std::string& /*name*/) {});
  TextStream stream(text);
  PeekedStream peeked(stream);
  const Layer layer = keeper.take_layer(peeked);
  FileTree tree;
  tree.apply(layer);
  tree.apply(layer);
  for (const LayerEntry& entry : layer) static_cast<void>(tree.find(entry.member.name));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const string_view text(reinterpret_cast<const char*>(data), size);
  if (wrapping_of(text) == Wrapping::tar) allow_refusal([text] { read_layer(text); });
  allow_refusal([text] {
    choose_image([text](const std::string& /*path*/) { return std::string(text); }, {});
  });
  allow_refusal([text] { read_pseudo_listing(text); });
  allow_refusal([text] {
    ByteSource source(text);
    read_sif(Bytes(source));
  });
  Strings environment;
  apply_assignments(environment, text);
  shell_statements(text);
  find_refusal(environment, Gpu(sm(80), std::string(text)));
  return 0;
}
