#include "images/digest.hpp"

#include <openssl/evp.h>

#include <array>

namespace gpuprobe::images {

struct DigestStream::State {
  ByteStream& source;
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

DigestStream::DigestStream(ByteStream& source) : state_(std::make_unique<State>(State{source})) {
  if (EVP_DigestInit_ex(state_->context.get(), EVP_sha256(), nullptr) != 1)
    throw Damage{"OpenSSL has no SHA-256 to verify it with"};
}

DigestStream::~DigestStream() = default;

string_view DigestStream::next() {
  const string_view block = state_->source.next();
  EVP_DigestUpdate(state_->context.get(), block.data(), block.size());
  return block;
}

std::string DigestStream::finish() {
  read_to_end(*this);
  std::array<unsigned char, 32> bytes{};
  EVP_DigestFinal_ex(state_->context.get(), bytes.data(), nullptr);
  std::string digest = "sha256:";
  for (const unsigned char byte : bytes) digest += lower(hex(byte, 2));
  return digest;
}

}  // namespace gpuprobe::images
