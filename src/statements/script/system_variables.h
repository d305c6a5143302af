#pragma once

#include <string>

#include "model/json_codec.h"
#include "sql/parser/ast.h"
#include "statements/invocation.h"
#include "statements/request.h"
#include "statements/session.h"
#include "types/value.h"

// @@name. A scope takes its time zone and default dataset from those that its session has set.
namespace nq::statements {

// SET @@name. Later statements take their time zone and default dataset from these.
void SetSystemVariable(Invocation& run, const sql::ast::Name& name, const sql::ast::Expr& value);
// @@query_label, which is "key:value,key:value". Setting it throws Invalid for a bad label.
void SetQueryLabel(Session& session, const Value& text);
Labels QueryLabels(const Session& session);
// Sets @@last_job_id and @@row_count.
void RememberJob(Session& session, const std::string& id, const Outcome& outcome);

}  // namespace nq::statements
