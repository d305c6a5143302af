#include <utility>

#include "sql/parser/statement_parts.h"

namespace nq::sql {
namespace {

using ast::Object;

// "TABLE<name TYPE, ...>", as a STRUCT.
ast::Type ParseTableType(TokenCursor& in) {
  ast::Type table{.name = "STRUCT", .position = in.position()};
  in.Expect("TABLE <");
  table.parts = ParseList(in, ParseNamedType);
  in.Expect(">");
  return table;
}

ast::RoutineParameter ParseParameter(TokenCursor& in, Object object) {
  ast::RoutineParameter parameter;
  if (object == Object::kProcedure && in.AtAny({"IN", "OUT", "INOUT"}) && !in.AtAny({",", ")"}, 2)) {
    parameter.mode = in.Next().word;
  }
  parameter.name = ParseName(in);
  parameter.is_table = in.At("TABLE") || (in.At("ANY") && in.At("TABLE", 1));
  if (!in.Accept("ANY TYPE") && !in.Accept("ANY TABLE")) {
    parameter.type = parameter.is_table ? ParseTableType(in) : ParseType(in);
  }
  parameter.not_aggregate = in.Accept("NOT AGGREGATE");
  return parameter;
}

void ParseFunctionBody(TokenCursor& in, ast::CreateRoutine& create) {
  in.Expect("AS");
  const bool in_sql = create.language.text.empty() || create.language.text == "SQL";
  if (in_sql && create.object == Object::kFunction) in.Expect("(");
  create.body_position = in.position();
  if (!in_sql) {
    create.body = ParseStringLiteral(in);
  } else if (create.object == Object::kTableFunction) {
    create.body = ParseAsText(in, ParseQuery);
  } else {
    if (in.At("SELECT")) {
      in.Fail(
          "The body of each CREATE FUNCTION statement is an expression, not a query; to use a query as an "
          "expression, the query must be wrapped with additional parentheses to make it a scalar "
          "subquery expression");
    }
    create.body = ParseAsText(in, ParseExpression);
    in.Expect(")");
  }
}

}  // namespace

ast::Type ParseNamedType(TokenCursor& in) {
  std::string name = ParseName(in).text;
  ast::Type column = ParseType(in);
  column.field_name = std::move(name);
  return column;
}

ast::CreateRoutine ParseCreateRoutine(TokenCursor& in, ast::Create header, bool aggregate) {
  ast::CreateRoutine create{std::move(header), aggregate};
  in.Expect("(");
  if (!in.At(")")) {
    create.parameters =
        ParseList(in, [&](TokenCursor& cursor) { return ParseParameter(cursor, create.object); });
  }
  if (!in.Accept(")")) in.Expected(R"x(")" or ",")x");
  if (create.object != Object::kProcedure && in.Accept("RETURNS")) {
    create.result = create.object == Object::kTableFunction ? ParseTableType(in) : ParseType(in);
  }
  if (in.Accept("DETERMINISTIC")) create.deterministic = true;
  if (in.Accept("NOT DETERMINISTIC")) create.deterministic = false;
  if (in.Accept("REMOTE")) {
    in.Expect("WITH CONNECTION");
    create.connection = ParseConnection(in);
    create.options = ParseOptionsClause(in);
    return create;
  }
  if (in.AtAny({"WITH", "EXTERNAL"})) throw Unsupported("A routine in Python or Spark", in.position());
  if (in.Accept("LANGUAGE")) {
    const std::string word = in.Peek().word;
    create.language = {word, ParseName(in).position};
    // Refuses: functions in Python, or any language but SQL and JavaScript
    if (word != "SQL" && word != "JS") throw Unsupported("LANGUAGE " + word, create.language.position);
  }
  create.options = ParseOptionsClause(in);
  if (create.object == Object::kProcedure) {
    create.body_position = in.position();
    create.body = ParseAsText(in, ParseProcedureBody);
  } else {
    ParseFunctionBody(in, create);
    if (create.options.empty()) create.options = ParseOptionsClause(in);
  }
  return create;
}

}  // namespace nq::sql
