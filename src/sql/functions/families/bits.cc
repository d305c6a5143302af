// Bitwise operators, on INT64 and on BYTES.
#include <bit>
#include <functional>

#include "sql/functions/declare.h"

namespace nq::sql::bits_family {
namespace {

using Bytes = std::string_view;

template <typename Operation>
void DeclareBinary(std::string_view name, const char* symbol, const char* native) {
  Scalar(name, Fails::kPastRange)
      .Displayed(std::string("operator ") + symbol)
      .Takes({kInt64, kInt64}, kInt64)
      .Native(native)
      .Takes({kBytes, kBytes}, kBytes)
      .Runs([](Fail fail, Bytes a, Bytes b) -> std::optional<std::string> {
        if (a.size() != b.size()) {
          return fail(
              "Bitwise binary operator for BYTES requires equal length of the inputs. Got {} bytes on the "
              "left hand side and {} bytes on the right hand side.",
              a.size(), b.size());
        }
        std::string result(a);
        for (size_t i = 0; i < b.size(); ++i) result[i] = static_cast<char>(Operation()(a[i], b[i]));
        return result;
      });
}

// Moves the bits `left` places towards the first byte.
std::string Shift(Bytes bytes, int64_t left) {
  const auto size = static_cast<int64_t>(bytes.size());
  const auto at = [&](int64_t i) { return i < 0 || i >= size ? 0U : static_cast<unsigned char>(bytes[i]); };
  std::string result(bytes);
  for (int64_t i = 0; i < size; ++i) {
    const int64_t source = i + (left >> 3);
    result[i] = static_cast<char>((at(source) << 8 | at(source + 1)) >> (8 - (left & 7)));
  }
  return result;
}

void DeclareShift(std::string_view name, bool left) {
  static constexpr const char* kNegative = "Bitwise shift by negative offset.";
  Scalar(name, Fails::kBySettings)
      .Displayed(left ? "operator <<" : "operator >>")
      .Takes({kInt64, kInt64}, kInt64)
      .Runs([left](Fail fail, int64_t value, int64_t places) -> std::optional<int64_t> {
        if (places < 0) return fail(kNegative);
        const auto bits = static_cast<uint64_t>(value);
        return places >= 64 ? 0 : static_cast<int64_t>(left ? bits << places : bits >> places);
      })
      .Takes({kBytes, kInt64}, kBytes)
      .Runs([left](Fail fail, Bytes bytes, int64_t places) -> std::optional<std::string> {
        if (places < 0) return fail(kNegative);
        return Shift(bytes, left ? places : -places);
      });
}

void Declare() {
  DeclareBinary<std::bit_and<>>(op::kBitAnd, "&", "$1 & $2");
  DeclareBinary<std::bit_or<>>(op::kBitOr, "|", "$1 | $2");
  DeclareBinary<std::bit_xor<>>(op::kBitXor, "^", "xor($1, $2)");
  DeclareShift(op::kShiftLeft, true);
  DeclareShift(op::kShiftRight, false);
  Scalar(op::kBitNot, Fails::kNever)
      .Displayed("operator ~")
      .Takes({kInt64}, kInt64)
      .Native("~ $1")
      .Takes({kBytes}, kBytes)
      .Runs([](Bytes bytes) {
        std::string result(bytes);
        for (char& byte : result) byte = static_cast<char>(~byte);
        return result;
      });
  Scalar("BIT_COUNT", Fails::kNever)
      .Takes({kInt64}, kInt64)
      .Runs([](int64_t value) -> int64_t { return std::popcount(static_cast<uint64_t>(value)); })
      .Takes({kBytes}, kInt64)
      .Runs([](Bytes bytes) {
        int64_t count = 0;
        for (const char byte : bytes) count += std::popcount(static_cast<unsigned char>(byte));
        return count;
      });
}

const Family family("bit", Declare);

}  // namespace
}  // namespace nq::sql::bits_family
