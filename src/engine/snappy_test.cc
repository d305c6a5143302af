#include <gtest/gtest.h>
#include <snappy-sinksource.h>
#include <snappy.h>

#include <optional>
#include <random>
#include <string>

namespace {

constexpr size_t kMargin = 128;

std::string Repetitive(std::mt19937& chance) {
  std::string text = "x";
  for (size_t pieces = chance() % 400; pieces > 0; --pieces) {
    text += static_cast<char>(chance());
    text += text.substr(chance() % text.size(), chance() % 80);
  }
  return text;
}

// The overload that takes a Source is still Snappy's own.
std::optional<std::string> Unpacked(const std::string& packed, bool replaced) {
  size_t size = 0;
  if (!snappy::GetUncompressedLength(packed.data(), packed.size(), &size) || size > 1'000'000)
    return std::nullopt;
  std::string out(size + kMargin, '!');
  snappy::ByteArraySource source(packed.data(), packed.size());
  const bool valid = replaced ? snappy::RawUncompress(packed.data(), packed.size(), out.data())
                              : snappy::RawUncompress(&source, out.data());
  EXPECT_EQ(out.substr(size), std::string(kMargin, '!'));
  return valid ? std::optional(out.substr(0, size)) : std::nullopt;
}

TEST(ReplacedSnappy, AgreesWithTheOriginalOnSoundAndDamagedInput) {
  std::mt19937 chance(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  for (int round = 0; round < 2000; ++round) {
    const std::string text = Repetitive(chance);
    std::string packed;
    snappy::Compress(text.data(), text.size(), &packed);
    ASSERT_EQ(Unpacked(packed, true), text);
    packed[chance() % packed.size()] = static_cast<char>(chance());
    if (round % 4 == 0) packed.resize(chance() % packed.size());
    ASSERT_EQ(Unpacked(packed, true), Unpacked(packed, false)) << "round " << round;
  }
}

}  // namespace
