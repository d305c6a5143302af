#include <utility>

#include "sql/parser/statement_parts.h"

namespace nq::sql {
namespace {

// "(name TYPE, ...)", as a STRUCT.
ast::Type ParseModelColumns(TokenCursor& in) {
  ast::Type columns{.name = "STRUCT", .position = in.position()};
  in.Expect("(");
  columns.parts = ParseList(in, ParseNamedType);
  in.Expect(")");
  return columns;
}

}  // namespace

ast::CreateModel ParseCreateModel(TokenCursor& in, ast::Create header) {
  ast::CreateModel create{std::move(header)};
  const auto parse_transform = [&] {
    if (!create.transform.empty() || !in.Accept("TRANSFORM")) return;
    in.Expect("(");
    create.transform_position = in.position();
    create.transform_text =
        ParseAsText(in, [&](TokenCursor& cursor) { create.transform = ParseSelectItems(cursor); });
    in.Expect(")");
  };
  parse_transform();  // BigQuery's manual has it here, and its grammar after OUTPUT
  if (in.Accept("INPUT")) {
    create.input = ParseModelColumns(in);
    in.Expect("OUTPUT");
    create.output = ParseModelColumns(in);
  }
  parse_transform();
  if (in.Accept("REMOTE")) {
    in.Expect("WITH CONNECTION");
    create.connection = ParseConnection(in);
  }
  create.options = ParseOptionsClause(in);
  if (!in.Accept("AS")) return create;
  if (in.At("(") && in.AtIdentifier(1) && in.At("AS", 2))
    throw Unsupported("A model of time series with custom holidays", in.position());
  create.query = ParseQuery(in);
  return create;
}

}  // namespace nq::sql
