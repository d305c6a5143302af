#include "sql/tree/fingerprint.h"

namespace nq::sql::tree {
namespace {

constexpr int kParts = 24;

void Mix(const Expr& expr, size_t& hash, int& parts) {
  // Two calls of one function have other variables.
  if (expr.kind == Expr::kLet) return Mix(*expr.args[0], hash, parts);
  size_t own = static_cast<size_t>(expr.column) * 31 + expr.index + std::hash<const void*>()(expr.signature);
  if (expr.kind == Expr::kLiteral && !expr.value.is_null()) {
    if (expr.value.type().is(TypeKind::kInt64)) own += static_cast<size_t>(expr.value.int64());
    if (expr.value.type().is(TypeKind::kString)) own += std::hash<std::string>()(expr.value.string());
  }
  hash = hash * 1'000'003 + own;
  for (const ExprPtr& arg : expr.args) {
    if (--parts < 0) return;
    Mix(*arg, hash, parts);
  }
}

}  // namespace

size_t Fingerprint(const Expr& expr) {
  size_t hash = 0;
  int parts = kParts;
  Mix(expr, hash, parts);
  return hash;
}

}  // namespace nq::sql::tree
