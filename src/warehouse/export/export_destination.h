#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json_bag.h"
#include "model/job_statistics.h"
#include "model/names.h"
#include "sql/parser/ast.h"
#include "types/schema.h"
#include "warehouse/compiler/compiler.h"
#include "warehouse/operation.h"
#include "warehouse/options/option_schema.h"
#include "warehouse/runner.h"
#include "warehouse/sources/change_cursor.h"

namespace nq::warehouse {

// The evaluated OPTIONS of EXPORT DATA, by their names in lower case. NULL is the same as absent.
class ExportOptions {
 public:
  explicit ExportOptions(JsonBag values) : values_(std::move(values)) {}

  std::optional<std::string> Text(std::string_view name) const;
  std::optional<bool> Flag(std::string_view name) const;
  std::string RequiredText(std::string_view name) const;

  // Throws unless all options that are set are among these, or are `uri` or `format`.
  void AllowOnly(const std::vector<std::string_view>& names, std::string_view format) const;

 private:
  JsonBag values_;
};

Error OptionMissing(std::string_view name);

// Where EXPORT DATA sends its rows.
class ExportDestination {
 public:
  virtual ~ExportDestination() = default;

  // Throws if the analysed query, which reads those tables, cannot go here. Changes nothing, as a dry run
  // ends after it.
  virtual void Check(const Schema& schema, const std::vector<TableName>& tables) = 0;
  // Runs the query. A failure leaves nothing, unless BigQuery too keeps what it wrote to such a destination.
  virtual ExportCounts Write(const Rows& rows) = 0;
};

struct ExportRequest {
  Operation& operation;
  const ExportOptions& options;
  std::string uri;
  std::optional<std::string> connection;
  ChangeCursor* cursor = nullptr;  // of a continuous query, which opens its destination for each run
};

// A kind of destination declares one of these, as a Registered<ExportTarget>. It is known by its format. The
// one that names none takes all other statements.
struct ExportTarget {
  std::string_view name;  // for messages
  std::string_view format;

  OptionSchema options;  // besides `uri` and `format`
  // Checks the options.
  std::unique_ptr<ExportDestination> (*open)(const ExportRequest& request);
  bool takes_continuous_queries = false;
};

// Evaluates the statement's options, and opens the destination that they name.
std::unique_ptr<ExportDestination> OpenDestination(Compiler& compiler, const sql::ast::ExportData& statement);

}  // namespace nq::warehouse
