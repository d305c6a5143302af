#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/context.h"
#include "types/type.h"

// Functions in JavaScript. They run with limits on time and memory, and can reach no file and no network.
namespace nq::sql {

struct JavaScriptLibrary {
  bool operator==(const JavaScriptLibrary&) const = default;

  std::string uri;
  std::string source;
};

struct JavaScriptFunction {
  std::string name;  // for messages
  std::vector<StructField> parameters;
  Type result;
  std::string body;
  std::vector<JavaScriptLibrary>
      libraries;               // scripts that run first, or the modules that an aggregate may import
  bool deterministic = false;  // lets the engine make one call for many rows with the same arguments
  // Of an aggregate, whose body is a module: whether each parameter has a value for every row.
  std::optional<std::vector<bool>> aggregated;
};

// Throws QueryError if the body does not compile or a type has no JavaScript form. Runs nothing.
void CheckJavaScript(const JavaScriptFunction& function);

// The engine's SQL for a call, from that of its arguments. It must run under the same context.
std::string LowerJavaScript(const JavaScriptFunction& function, const std::vector<std::string>& arguments,
                            const Context& context);

}  // namespace nq::sql
