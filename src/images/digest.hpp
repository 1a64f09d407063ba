#pragma once

#include <memory>

#include "images/module.hpp"
#include "packages/byte_stream.hpp"

namespace gpuprobe::images {

/// Gives another stream's bytes, and works out their SHA-256.
class DigestStream : public ByteStream {
 public:
  /// Throws Damage in a build without OpenSSL.
  explicit DigestStream(ByteStream& source);
  ~DigestStream() override;

  string_view next() override;
  /// Reads what is left, and gives "sha256:" with the hexadecimal digest.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gpuprobe::images
