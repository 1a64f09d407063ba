// Our reader and writer against nlohmann-json.
#include "formats/json.hpp"

#include <nlohmann/json.hpp>
#include <random>

#include "formats/json_writer.hpp"
#include "support.hpp"

namespace gpuprobe::test {
namespace {

nlohmann::json rebuilt(const Json& value) {
  if (value.type() == Json::Type::string) return value.text();
  if (value.type() != Json::Type::array && value.type() != Json::Type::object)
    return nlohmann::json::parse(value.source());
  auto container =
      value.type() == Json::Type::array ? nlohmann::json::array() : nlohmann::json::object();
  for (JsonItems items(value); items.next();)
    (container.is_array() ? container.emplace_back() : container[items.key.text()]) =
        rebuilt(items.value);
  return container;
}

bool read_whole(string_view text, Json& value) {
  try {
    value = Json::take(text);
    return trim(text).empty();
  } catch (const SyntaxError&) {
    return false;
  }
}

}  // namespace

TEST_CASE("the reader agrees with nlohmann-json on mutated documents") {
  const std::string seed =
      R"( {"a": [1, -2.5e3, true, null, {}, [ ]], "b\u00e9\n": {"c": "x\"\\\/y", "": 0}} )";
  const string_view alphabet = "{}[]\",:\\ 019-+.etn\n";
  std::mt19937 random(7);  // NOLINT(cert-msc51-cpp): the same cases in every run.
  int valid = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string text = seed;
    for (auto edits = random() % 3; edits > 0; --edits)
      text.replace(random() % text.size(), random() % 3, random() % 2,
                   alphabet[random() % alphabet.size()]);
    Json ours;
    const auto theirs = nlohmann::json::parse(text, nullptr, false);
    INFO(text);
    REQUIRE(read_whole(text, ours) == !theirs.is_discarded());
    if (theirs.is_discarded()) continue;
    REQUIRE(rebuilt(ours) == theirs);
    ++valid;
  }
  CHECK(valid > 5000);
}

TEST_CASE("surrogate pairs are joined") {
  Json value;
  REQUIRE(read_whole(R"("\ud83d\ude00")", value));
  CHECK(value.text() == "\xf0\x9f\x98\x80");
}

TEST_CASE("the writer makes valid JSON of any bytes") {
  std::string bytes;
  for (int c = 0; c < 256; ++c) bytes += static_cast<char>(c);
  JsonWriter writer;
  writer.text("bytes", bytes);
  writer.text("unknown", "");
  writer.begin_array("empty");
  const auto document = nlohmann::json::parse(writer.finish());
  CHECK(document["bytes"].get<std::string>().substr(0, 128) == bytes.substr(0, 128));
  CHECK(document["unknown"].is_null());
  CHECK(document["empty"] == nlohmann::json::array());
}

}  // namespace gpuprobe::test
