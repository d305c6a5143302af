#include "model/routine.h"

#include <fmt/format.h>

#include <set>

#include "base/json.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "model/sql_type.h"

namespace nq {
namespace {

// The API has a member for a value's type, and another for a table's.
void TranscodeType(JsonCodec& codec, std::string_view of_value, std::string_view of_table, bool is_table,
                   std::optional<Type>& type) {
  if (codec.reading()) {
    if (const Json* value = FindObject(codec.in(), of_value)) type = DataTypeFrom(*value);
    if (const Json* table = FindObject(codec.in(), of_table))
      type = Type::Struct(SqlFieldsFrom(ArrayOrEmpty(*table, "columns")));
  } else if (type && is_table && type->is(TypeKind::kStruct)) {
    codec.out()[of_table]["columns"] = SqlFieldsJson(type->fields());
  } else if (type) {
    codec.out()[of_value] = DataTypeJson(*type);
  }
}

void ValidateRemoteType(const std::optional<Type>& type) {
  if (!type) throw QueryError("A remote function needs a return type, and cannot have templated arguments");
  using enum TypeKind;
  for (const TypeKind kind : {kArray, kStruct, kInterval, kGeography, kRange}) {
    if (type->is(kind))
      throw QueryError(fmt::format("Remote functions do not support the type {}", type->ToString()));
  }
}

void ValidateRemote(const Routine& routine) {
  if (routine.kind != RoutineKind::kScalar) throw QueryError("Only a scalar function can be remote");
  if (!routine.body.empty() || routine.language != RoutineLanguage::kSql)
    throw Invalid("A remote function has no body and no language");
  for (const RoutineArgument& argument : routine.arguments) ValidateRemoteType(argument.type);
  ValidateRemoteType(routine.result);
  const RemoteFunctionOptions& options = *routine.remote;
  if (options.connection.empty()) throw Invalid("A remote function needs a connection");
  if (!options.endpoint.starts_with("https://") && !options.endpoint.starts_with("http://"))
    throw QueryError("A remote function needs the option endpoint, which is a URL");
  if (options.max_batching_rows.value_or(0) < 0)
    throw QueryError("The option max_batching_rows cannot be negative");
}

void ValidateArgument(const RoutineArgument& argument, RoutineKind kind) {
  if (!argument.type && argument.kind != ArgumentKind::kAnyType && argument.kind != ArgumentKind::kAnyTable)
    throw Invalid("Argument " + argument.name + " has no dataType");
  if (argument.is_table() && kind != RoutineKind::kTable)
    throw QueryError("Only a table function can take a table");
  if (!argument.is_aggregate.value_or(true) && kind != RoutineKind::kAggregate)
    throw QueryError("Function arguments can only be NOT AGGREGATE in CREATE AGGREGATE FUNCTION");
}

}  // namespace

std::vector<std::string_view> NamesOf(RoutineKind /*kind*/) {
  return {"SCALAR_FUNCTION", "AGGREGATE_FUNCTION", "TABLE_VALUED_FUNCTION", "PROCEDURE"};
}

std::vector<std::string_view> NamesOf(RoutineLanguage /*language*/) {
  return {"SQL", "JAVASCRIPT", "PYTHON", "JAVA", "SCALA"};
}

std::vector<std::string_view> NamesOf(Determinism /*level*/) {
  return {"DETERMINISTIC", "NOT_DETERMINISTIC"};
}

std::vector<std::string_view> NamesOf(ArgumentKind /*kind*/) {
  return {"FIXED_TYPE", "ANY_TYPE", "FIXED_TABLE", "ANY_TABLE"};
}

std::vector<std::string_view> NamesOf(ArgumentMode /*mode*/) { return {"IN", "OUT", "INOUT"}; }

std::string Routine::FullName() const {
  return is_temporary() ? name.table : fmt::format("{}.{}.{}", name.project, name.dataset, name.table);
}

void Transcode(JsonCodec& codec, RoutineArgument& argument) {
  codec.Required("name", argument.name);
  codec.Member("argumentKind", argument.kind);
  codec.Member("mode", argument.mode);
  codec.Member("isAggregate", argument.is_aggregate);
  TranscodeType(codec, "dataType", "tableType", argument.is_table(), argument.type);
}

void Transcode(JsonCodec& codec, RemoteFunctionOptions& options) {
  codec.Member("endpoint", options.endpoint);
  codec.Member("connection", options.connection);
  codec.Member("userDefinedContext", options.context);
  codec.Member("maxBatchingRows", options.max_batching_rows);
}

void Transcode(JsonCodec& codec, Routine& routine) {
  if (codec.reading())
    RefuseMembers(codec.in(), "A routine", {"externalRuntimeOptions", "pythonOptions", "sparkOptions"});
  codec.Echoed(routine.echo, {"dataGovernanceType", "securityMode"});
  RoutineReference reference{routine.name};
  codec.Member("routineReference", reference);
  if (codec.reading()) routine.name = reference.name;
  codec.Required("routineType", routine.kind);
  codec.Member("remoteFunctionOptions", routine.remote);
  if (codec.reading() || !routine.remote) codec.Member("language", routine.language);
  codec.Member("arguments", routine.arguments);
  TranscodeType(codec, "returnType", "returnTableType", routine.kind == RoutineKind::kTable, routine.result);
  if (routine.remote) {
    codec.Member("definitionBody", routine.body);
  } else {
    codec.Required("definitionBody", routine.body);
  }
  codec.Member("importedLibraries", routine.libraries);
  codec.Member("determinismLevel", routine.determinism);
  codec.Member("strictMode", routine.strict_mode);
  codec.Member("description", routine.description);
  codec.Member("creationTime", routine.created_ms);
  codec.Member("lastModifiedTime", routine.modified_ms);
}

void Validate(const Routine& routine) {
  std::set<std::string> seen;
  for (const RoutineArgument& argument : routine.arguments) {
    if (!seen.insert(AsciiLower(argument.name)).second)
      throw QueryError("Duplicate argument name " + argument.name);
    ValidateArgument(argument, routine.kind);
  }
  if (routine.remote) ValidateRemote(routine);
  if (routine.language != RoutineLanguage::kSql &&
      // Refuses: a routine in another language than SQL or JavaScript, and a procedure in JavaScript
      (routine.language != RoutineLanguage::kJavaScript || routine.kind == RoutineKind::kProcedure))
    throw Unsupported(
        fmt::format("This routine in {}", NamesOf(routine.language)[static_cast<size_t>(routine.language)]));
}

Error RoutineNotFound(const TableName& name) {
  return {Reason::kNotFound, "Not found: Routine " + name.ToString()};
}

Error RoutineExists(const TableName& name) {
  return {Reason::kDuplicate, "Already Exists: Routine " + name.ToString()};
}

}  // namespace nq
