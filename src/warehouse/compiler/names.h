#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/names.h"
#include "sql/analyzer/names.h"
#include "types/value.h"

namespace nq::warehouse {

class Compiler;
class Locals;

// What the names in a statement mean or, given its project, those in a stored view, routine or policy. These
// see no default dataset, and nothing of the session.
class Names final : public sql::NameResolver {
 public:
  explicit Names(Compiler& compiler, std::optional<std::string> project = std::nullopt)
      : compiler_(compiler), project_(std::move(project)) {}

  sql::TableSource FindTable(const sql::NamePath& path, std::optional<int64_t> as_of,
                             Position position) override;
  std::shared_ptr<const sql::Routine> FindRoutine(const sql::NamePath& path) override;
  std::optional<sql::TableSource> CallTableFunction(const sql::NamePath& path,
                                                    const std::vector<Value>& arguments,
                                                    Position position) override;
  sql::TableSource FindChanges(const sql::ChangeQuery& query, Position position) override;
  std::shared_ptr<const sql::ModelPlan> PlanModelCall(const sql::NamePath& path,
                                                      const sql::ModelCall& call) override;
  std::optional<Value> FindVariable(std::string_view name) override;
  std::optional<Value> FindSystemVariable(std::string_view name) override;
  sql::Routine PlanAiCall(const sql::AiCall& call) override;
  void Keep(const std::shared_ptr<void>& object) override;

 private:
  // A stored text's two-part name gains its project.
  sql::NamePath Qualified(const sql::NamePath& path) const;
  std::optional<sql::TableSource> FindDefinedTable(const sql::NamePath& path);
  sql::TableSource SourceOf(const TableName& name, std::optional<int64_t> as_of);

  // Null in a stored text.
  const Locals* locals() const;

  Compiler& compiler_;
  std::optional<std::string> project_;
};

}  // namespace nq::warehouse
