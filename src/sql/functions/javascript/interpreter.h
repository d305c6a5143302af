#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "sql/functions/javascript/function.h"
#include "types/value.h"

namespace nq::sql {

// One function in a QuickJS runtime of its own. For one thread at a time. Throws QueryError.
class Interpreter {
 public:
  virtual ~Interpreter() = default;

  // `function` must outlive the result.
  static std::unique_ptr<Interpreter> Compile(const JavaScriptFunction& function);

  // The first call runs the libraries. The result is packed as in functions/packing.h; nothing is NULL.
  // An aggregate takes its constant arguments, and then an ARRAY with a STRUCT of the others for each row.
  virtual std::optional<std::string> Call(std::span<const Value> arguments, const CancelToken& cancel) = 0;
};

}  // namespace nq::sql
