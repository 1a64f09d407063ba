#include "images/squashfs.hpp"

#include <algorithm>

#include "base/os/child.hpp"
#include "base/os/environment.hpp"
#include "base/os/file.hpp"
#include "images/sif.hpp"

namespace gpuprobe::images {
namespace {

std::string find_unsquashfs(const std::string& image) {
  for (const char* name :
       {"unsquashfs", "/usr/sbin/unsquashfs", "/usr/libexec/apptainer/bin/unsquashfs"}) {
    if (std::string path = find_program(name); !path.empty()) return path;
  }
  throw Error(make_finding(Code::file_unreadable,
                           format("cannot read the image {} without unsquashfs", {image}),
                           "Install squashfs-tools 4.5 or newer, which conda-forge has too."));
}

// Its messages come in the same stream, but only when it fails.
class CommandStream : public ByteStream {
 public:
  explicit CommandStream(const Strings& command) : child_(command) {}

  string_view next() override {
    constexpr double patience = 300;
    constexpr std::size_t longest_message = 200;
    if (!block_.empty())
      last_ = block_.substr(block_.size() - std::min(block_.size(), longest_message));
    block_.clear();
    while (!has_ended_ && block_.empty()) {
      const Child::Read read = child_.read(block_, monotonic_seconds() + patience);
      if (read == Child::Read::timed_out) throw Damage{"unsquashfs does not answer"};
      has_ended_ = read == Child::Read::ended;
      if (std::string how; has_ended_ && child_.wait(how) != 0) {
        const Strings lines = split(last_ + block_, "\n");
        throw Damage{format("unsquashfs, which has to be 4.5 or newer, ends with {}: {}",
                            {how, lines.empty() ? "" : lines.back()})};
      }
    }
    return block_;
  }

 private:
  Child child_;
  std::string block_;
  std::string last_;
  bool has_ended_ = false;
};

// Hands a stream out in pieces whose sizes are known.
class PieceStream : public ByteStream {
 public:
  explicit PieceStream(ByteStream& source) : source_(source) {}

  std::string take_until(string_view mark) {
    constexpr std::size_t longest = std::size_t{256} << 20U;
    for (std::string text; text.size() < longest;) {
      fill();
      const std::size_t before = text.size();
      text += block_;
      const std::size_t at = text.find(mark, before - std::min(before, mark.size()));
      block_.remove_prefix(at == std::string::npos ? block_.size() : at + mark.size() - before);
      if (at != std::string::npos) return text.substr(0, at + 1);
    }
    throw BeyondLimit{"the list of its files is larger than 256 MiB"};
  }

  void begin_piece(std::int64_t size) {
    read_to_end(*this);
    left_ = static_cast<std::uint64_t>(size);
  }

  string_view next() override {
    if (left_ == 0) return {};
    fill();
    const string_view piece = block_.substr(0, std::min<std::uint64_t>(left_, block_.size()));
    block_.remove_prefix(piece.size());
    left_ -= piece.size();
    return piece;
  }

 private:
  void fill() {
    if (block_.empty()) block_ = source_.next();
    if (block_.empty()) throw Damage{"it is cut short"};
  }

  ByteStream& source_;
  string_view block_;
  std::uint64_t left_ = 0;
};

SifContents contents_of(const std::string& path) {
  const RandomAccessFile file(path);
  ByteSource source(file);
  const Bytes bytes(source);
  return is_sif(bytes.text(0, 64)) ? read_sif(bytes) : SifContents();
}

}  // namespace

void read_squashfs(Image& image, const std::string& path) {
  const SifContents contents = contents_of(path);
  if (contents.has_overlay)
    add(image.unread, Code::file_unreadable, format("the overlay of {} is not read", {path}),
        "Build an image that has its changes in the root.");
  CommandStream output({find_unsquashfs(path), "-quiet", "-no-progress", "-no-xattrs", "-force",
                        "-data-queue", "32", "-frag-queue", "32", "-offset",
                        std::to_string(contents.root_offset), "-pf", "/dev/stdout",
                        real_path(path)});
  PieceStream pieces(output);
  Layer layer;
  for (ArchiveMember& member :
       read_pseudo_listing(pieces.take_until("\n#\n# START OF DATA - DO NOT MODIFY\n#\n"))) {
    pieces.begin_piece(member.size);
    layer.push_back(image.keeper->take(std::move(member), pieces));
  }
  read_to_end(pieces);
  read_to_end(output);
  image.tree.apply(layer);
}

}  // namespace gpuprobe::images
