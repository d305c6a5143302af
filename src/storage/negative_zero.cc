#include "storage/negative_zero.h"

#include <fmt/format.h>

#include <atomic>
#include <span>
#include <string>
#include <vector>

#include "base/context.h"
#include "base/text.h"
#include "base/thread_context.h"
#include "engine/kernel.h"
#include "engine/vector.h"
#include "types/type.h"

namespace nq::storage {
namespace {

constexpr uint64_t kNegativeZero = uint64_t{1} << 63;
constexpr uint64_t kMask = kNegativeZero | 0x0003'9E37'79B9'7F4B;

struct MaskedCount {
  std::atomic<int64_t> values = 0;
};

std::string EachFloat(const char* kernel, const std::string& value, const Type& type, int depth) {
  if (!type.Contains(TypeKind::kFloat64)) return value;
  if (type.is(TypeKind::kFloat64)) return fmt::format("{}({})", kernel, value);
  if (type.is(TypeKind::kArray)) {
    const std::string item = fmt::format("item{}", depth);
    return fmt::format("list_transform({}, lambda {}: {})", value, item,
                       EachFloat(kernel, item, type.element(), depth + 1));
  }
  std::vector<std::string> fields;
  for (const StructField& field : type.fields()) {
    const std::string name = fmt::format("f{}", fields.size() + 1);
    fields.push_back(name +
                     " := " + EachFloat(kernel, fmt::format("({}).{}", value, name), field.type, depth));
  }
  return fmt::format("CASE WHEN {} IS NOT NULL THEN struct_pack({}) END", value, Join(fields, ", "));
}

engine::ScalarKernel Replacing(const char* name, uint64_t from, uint64_t to) {
  return {.name = name,
          .parameters = {Type(TypeKind::kFloat64)},
          .result = TypeKind::kFloat64,
          .run = [from, to](std::span<const engine::VectorReader> arguments, size_t rows,
                            engine::VectorWriter& result) {
            int64_t replaced = 0;
            for (size_t row = 0; row < rows; ++row) {
              if (arguments[0].IsNull(row)) {
                result.SetNull(row);
              } else {
                const auto bits = arguments[0].Get<uint64_t>(row);
                replaced += bits == from ? 1 : 0;
                result.Set(row, bits == from ? to : bits);
              }
            }
            if (replaced > 0 && to == kMask)
              ThreadContext::Get()->state->Of<MaskedCount>().values += replaced;
          }};
}

}  // namespace

std::string MaskZeros(const std::string& value, const Type& type) {
  return EachFloat("nq_mask_zero", value, type, 0);
}

std::string UnmaskZeros(const std::string& value, const Type& type) {
  return EachFloat("nq_unmask_zero", value, type, 0);
}

int64_t ZerosMasked(const Context& context) { return context.state->Of<MaskedCount>().values; }

std::vector<engine::ScalarKernel> NegativeZeroKernels() {
  return {Replacing("nq_mask_zero", kNegativeZero, kMask), Replacing("nq_unmask_zero", kMask, kNegativeZero)};
}

}  // namespace nq::storage
