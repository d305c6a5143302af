#pragma once

#include "sql/tree/tree.h"

// Which expressions can fail, and so must not run ahead of a test that is meant to protect them.
namespace nq::sql {

enum class Risk {
  kNone,
  kRange,  // it fails only past the range of a type, which few values are
  kAny,
};

// Of the expression's own operation, its arguments aside. It follows from what the functions declare.
Risk OwnRisk(const tree::Expr& expr);

// Whether any part, at any depth, has at least that risk.
bool MayFail(const tree::Expr& expr, Risk least = Risk::kAny);

}  // namespace nq::sql
