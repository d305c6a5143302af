#include "warehouse/information_schema/ddl_text.h"

#include <fmt/format.h>

#include <array>
#include <string_view>
#include <vector>

#include "base/json_fields.h"
#include "base/text.h"
#include "model/connection.h"
#include "model/constraints.h"
#include "model/layout.h"
#include "model/names.h"
#include "model/notes.h"
#include "sql/parser/lexer.h"
#include "storage/partitions.h"
#include "types/type.h"
#include "warehouse/options/option_schema.h"
#include "warehouse/options/resource_options.h"

namespace nq::warehouse {
namespace {

using sql::QuoteIdentifier;
using sql::ast::Object;

std::string PathText(const TableName& name) {
  return fmt::format("`{}.{}.{}`", name.project, name.dataset, name.table);
}

std::string NameList(std::vector<std::string> names) {
  for (std::string& name : names) name = QuoteIdentifier(name);
  return Join(names, ", ");
}

std::string ColumnOptions(const Field& field) {
  std::vector<std::string> options;
  if (!field.description.empty()) options.push_back("description=" + QuoteString(field.description));
  if (!field.rounding_mode.empty()) options.push_back("rounding_mode=" + QuoteString(field.rounding_mode));
  return options.empty() ? "" : " OPTIONS(" + Join(options, ", ") + ")";
}

std::string ColumnText(const Field& field, bool with_notes);

std::string FieldTypeText(const Field& field, bool with_notes) {
  std::string text = field.element_type().ToString();
  if (field.kind == TypeKind::kStruct) {
    std::vector<std::string> parts;
    for (const Field& part : field.fields) parts.push_back(ColumnText(part, with_notes));
    text = "STRUCT<" + Join(parts, ", ") + ">";
  }
  if (field.max_length) text += fmt::format("({})", *field.max_length);
  if (field.precision)
    text += field.scale.value_or(0) > 0 ? fmt::format("({}, {})", *field.precision, *field.scale)
                                        : fmt::format("({})", *field.precision);
  if (with_notes && !field.collation.empty()) text += " COLLATE '" + field.collation + "'";
  return field.mode == Mode::kRepeated ? "ARRAY<" + text + ">" : text;
}

std::string ColumnText(const Field& field, bool with_notes) {
  return fmt::format("{} {}{}{}{}", QuoteIdentifier(field.name), FieldTypeText(field, with_notes),
                     field.default_expression.empty() ? "" : " DEFAULT " + field.default_expression,
                     field.mode == Mode::kRequired ? " NOT NULL" : "",
                     with_notes ? ColumnOptions(field) : "");
}

std::string OptionsText(const std::vector<SpelledOption>& options) {
  std::vector<std::string> lines;
  for (const SpelledOption& option : options) lines.push_back(option.name + "=" + option.value);
  return lines.empty() ? "" : "\nOPTIONS(\n  " + Join(lines, ",\n  ") + "\n)";
}

std::string CollationText(const ColumnDefaults& defaults) {
  const std::string collation = defaults.collation.value_or("");
  return collation.empty() ? "" : "\nDEFAULT COLLATE '" + collation + "'";
}

std::string ElementsText(const Table& table) {
  std::vector<std::string> lines;
  for (const Field& field : table.schema) lines.push_back(ColumnText(field, /*with_notes=*/true));
  const Constraints& keys = table.options.constraints;
  if (!keys.primary_key.empty())
    lines.push_back("PRIMARY KEY (" + NameList(keys.primary_key) + ") NOT ENFORCED");
  for (const ForeignKey& key : keys.foreign_keys) {
    const bool is_named = !key.name.empty() && !key.name.starts_with("fk$");
    lines.push_back(fmt::format("{}FOREIGN KEY ({}) REFERENCES {}({}) NOT ENFORCED",
                                is_named ? "CONSTRAINT " + QuoteIdentifier(key.name) + " " : "",
                                NameList(key.OwnColumns()), PathText(key.parent),
                                NameList(key.ReferencedColumns())));
  }
  return lines.empty() ? "" : "\n(\n  " + Join(lines, ",\n  ") + "\n)";
}

std::string PartitionExpression(const Table& table, const storage::Partitions& by) {
  const std::string column = by.column ? QuoteIdentifier(table.schema[*by.column].name) : "_PARTITIONTIME";
  const TypeKind kind = by.column ? table.schema[*by.column].kind : TypeKind::kTimestamp;
  if (!by.by_time())
    return fmt::format("RANGE_BUCKET({}, GENERATE_ARRAY({}, {}, {}))", column, by.start, by.end, by.interval);
  if (by.unit == PartitionUnit::kDay) return kind == TypeKind::kDate ? column : "DATE(" + column + ")";
  return fmt::format("{}_TRUNC({}, {})", KindName(kind), column, UnitName(by.unit));
}

std::string LayoutText(const Table& table) {
  std::string text;
  if (const auto by = storage::Partitions::Of(table))
    text = "\nPARTITION BY " + PartitionExpression(table, *by);
  const std::vector<std::string>& clustering = table.options.layout.clustering;
  return clustering.empty() ? text : text + "\nCLUSTER BY " + NameList(clustering);
}

std::string TableTypeText(const Type& columns) {
  return "TABLE" + columns.ToString().substr(std::string_view("STRUCT").size());
}

std::string ArgumentText(const RoutineArgument& argument) {
  const std::string mode =
      argument.mode ? std::string(NamesOf(*argument.mode)[static_cast<size_t>(*argument.mode)]) + " " : "";
  const std::string any = argument.is_table() ? "ANY TABLE" : "ANY TYPE";
  return fmt::format("{}{} {}{}", mode, QuoteIdentifier(argument.name),
                     !argument.type        ? any
                     : argument.is_table() ? TableTypeText(*argument.type)
                                           : argument.type->ToString(),
                     argument.is_aggregate.value_or(true) ? "" : " NOT AGGREGATE");
}

}  // namespace

std::string TypeText(const Field& field) { return FieldTypeText(field, /*with_notes=*/false); }

Object ObjectOf(const Table& table) {
  constexpr std::array<Object, 5> kByKind = {Object::kTable, Object::kView, Object::kMaterializedView,
                                             Object::kExternalTable, Object::kSnapshotTable};
  return kByKind.at(static_cast<size_t>(table.kind));
}

Object ObjectOf(const Routine& routine) {
  return routine.kind == RoutineKind::kProcedure ? Object::kProcedure
         : routine.kind == RoutineKind::kTable   ? Object::kTableFunction
                                                 : Object::kFunction;
}

std::string DdlOf(const Dataset& dataset) {
  return fmt::format("CREATE SCHEMA `{}.{}`{}{};", dataset.name.project, dataset.name.dataset,
                     CollationText(dataset.options.column_defaults), OptionsText(SpellOptions(dataset)));
}

std::string DdlOf(const Table& table) {
  const Object object = ObjectOf(table);
  const std::string head = fmt::format("CREATE {} {}", Spelling(object), PathText(table.name));
  const std::string options = OptionsText(SpellOptions(table));
  if (const auto& origin = table.options.snapshot_of) {
    return fmt::format("{}\nCLONE {}\nFOR SYSTEM_TIME AS OF TIMESTAMP \"{}\"{};", head,
                       PathText(origin->base), origin->time, options);
  }
  if (object != Object::kView && object != Object::kMaterializedView) {
    const auto& iceberg = table.options.iceberg;
    return head + ElementsText(table) + CollationText(table.options.column_defaults) + LayoutText(table) +
           (iceberg ? "\nWITH CONNECTION `" + iceberg->connection + "`" : "") + options + ";";
  }
  std::vector<std::string> columns;
  if (table.names_columns) {
    for (const Field& field : table.schema)
      columns.push_back(QuoteIdentifier(field.name) + ColumnOptions(field));
  }
  return fmt::format("{}{}{}{}\nAS {};", head, columns.empty() ? "" : "(" + Join(columns, ", ") + ")",
                     LayoutText(table), options, table.view_query());
}

std::string DdlOf(const Routine& routine) {
  const Object object = ObjectOf(routine);
  std::vector<std::string> arguments;
  arguments.reserve(routine.arguments.size());
  for (const RoutineArgument& argument : routine.arguments) arguments.push_back(ArgumentText(argument));
  std::string text =
      fmt::format("CREATE {}{} `{}`.{}.{}({})", routine.kind == RoutineKind::kAggregate ? "AGGREGATE " : "",
                  Spelling(object), routine.name.project, QuoteIdentifier(routine.name.dataset),
                  QuoteIdentifier(routine.name.table), Join(arguments, ", "));
  if (routine.result)
    text += " RETURNS " +
            (object == Object::kTableFunction ? TableTypeText(*routine.result) : routine.result->ToString());
  if (routine.remote) {
    return fmt::format("{}\nREMOTE WITH CONNECTION `{}`{};", text,
                       ConnectionName::Parse(routine.remote->connection, routine.name.project)->ToString(),
                       OptionsText(SpellOptions(routine)));
  }
  const bool in_script = routine.language == RoutineLanguage::kJavaScript;
  if (in_script) text += " LANGUAGE js";
  text += OptionsText(SpellOptions(routine));
  if (in_script) return text + "\nAS " + QuoteString(routine.body) + ";";
  if (object == Object::kFunction) return text + "\nAS (\n" + routine.body + "\n);";
  return text + (object == Object::kProcedure ? "\n" : "\nAS ") + routine.body + ";";
}

}  // namespace nq::warehouse
