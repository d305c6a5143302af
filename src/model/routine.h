#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json_bag.h"
#include "model/json_codec.h"
#include "model/names.h"
#include "types/type.h"

namespace nq {

enum class RoutineKind { kScalar, kAggregate, kTable, kProcedure };
enum class RoutineLanguage { kSql, kJavaScript, kPython, kJava, kScala };
enum class Determinism { kDeterministic, kNotDeterministic };
enum class ArgumentKind { kFixedType, kAnyType, kFixedTable, kAnyTable };
enum class ArgumentMode { kIn, kOut, kInOut };

std::vector<std::string_view> NamesOf(RoutineKind kind);
std::vector<std::string_view> NamesOf(RoutineLanguage language);
std::vector<std::string_view> NamesOf(Determinism level);
std::vector<std::string_view> NamesOf(ArgumentKind kind);
std::vector<std::string_view> NamesOf(ArgumentMode mode);

struct RoutineArgument {
  bool is_table() const { return kind == ArgumentKind::kFixedTable || kind == ArgumentKind::kAnyTable; }
  bool is_input() const { return mode != ArgumentMode::kOut; }
  bool is_output() const { return mode.value_or(ArgumentMode::kIn) != ArgumentMode::kIn; }

  std::string name;
  std::optional<ArgumentKind> kind;
  std::optional<ArgumentMode> mode;
  std::optional<Type> type;  // nothing if it is templated, and a STRUCT of the columns for a table
  std::optional<bool> is_aggregate;
};

struct RemoteFunctionOptions {
  std::string endpoint;
  std::string connection;  // projects/P/locations/L/connections/ID
  Labels context;
  std::optional<int64_t> max_batching_rows;
};

// A function or a procedure that a user has made.
struct Routine {
  bool is_temporary() const { return name.dataset.empty(); }
  // "project.dataset.name", or the name alone of a temporary function.
  std::string FullName() const;

  TableName name;
  RoutineKind kind = RoutineKind::kScalar;
  RoutineLanguage language = RoutineLanguage::kSql;
  std::vector<RoutineArgument> arguments;
  std::optional<Type> result;  // nothing if it is inferred, and a STRUCT of the columns for a table function
  std::string body;
  std::optional<RemoteFunctionOptions> remote;  // in place of a language and a body
  std::vector<std::string> libraries;
  std::optional<Determinism> determinism;
  std::optional<bool> strict_mode;
  std::optional<std::string> description;
  int64_t created_ms = 0;
  int64_t modified_ms = 0;
  JsonBag echo;
};

// The API's Routine, which is also how the catalog keeps one.
void Transcode(JsonCodec& codec, Routine& routine);
void Transcode(JsonCodec& codec, RemoteFunctionOptions& options);
void Transcode(JsonCodec& codec, RoutineArgument& argument);

// Throws unless the routine is well formed, its body aside.
void Validate(const Routine& routine);

Error RoutineNotFound(const TableName& name);
Error RoutineExists(const TableName& name);

}  // namespace nq
