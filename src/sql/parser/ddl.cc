#include <array>
#include <utility>

#include "sql/parser/statement_parts.h"

namespace nq::sql {
namespace {

using ast::Object;

// Longer spellings come before those that they start with.
constexpr std::array<std::pair<Object, std::string_view>, 14> kObjects = {{
    {Object::kSchema, "SCHEMA"},
    {Object::kConnection, "CONNECTION"},
    {Object::kModel, "MODEL"},
    {Object::kTableFunction, "TABLE FUNCTION"},
    {Object::kTable, "TABLE"},
    {Object::kView, "VIEW"},
    {Object::kMaterializedView, "MATERIALIZED VIEW"},
    {Object::kExternalTable, "EXTERNAL TABLE"},
    {Object::kSnapshotTable, "SNAPSHOT TABLE"},
    {Object::kFunction, "FUNCTION"},
    {Object::kProcedure, "PROCEDURE"},
    {Object::kRowAccessPolicy, "ROW ACCESS POLICY"},
    {Object::kSearchIndex, "SEARCH INDEX"},
    {Object::kVectorIndex, "VECTOR INDEX"},
}};

Object ParseObject(TokenCursor& in, const std::string& verb) {
  for (const auto& [object, words] : kObjects) {
    if (in.Accept(words)) return object;
  }
  const Position position = in.position();
  for (const char* words : {"EXTERNAL SCHEMA", "CAPACITY", "RESERVATION", "ASSIGNMENT", "PROJECT",
                            "ORGANIZATION", "BI_CAPACITY", "DATA_POLICY", "PROPERTY GRAPH"}) {
    // Refuses: DDL on reservations, projects, data policies, graphs and external schemas
    if (in.Accept(words)) throw Unsupported(verb + " " + words, position);
  }
  in.Unexpected();
}

ast::CreateSchema ParseCreateSchema(TokenCursor& in, ast::Create header) {
  ast::CreateSchema create{std::move(header)};
  if (in.Accept("DEFAULT COLLATE")) create.collation = ParseStringLiteral(in);
  create.options = ParseOptionsClause(in);
  return create;
}

ast::CreatePolicy ParseCreatePolicy(TokenCursor& in, ast::Create header) {
  ast::CreatePolicy create{std::move(header)};
  in.Expect("ON");
  create.table = ParsePath(in);
  if (in.Accept("GRANT")) {
    in.Expect("TO (");
    create.grantees = ParseList(in, ParseExpression);
    in.Expect(")");
  }
  in.Expect("FILTER USING (");
  create.filter = ParseAsText(in, ParseExpression);
  in.Expect(")");
  return create;
}

std::vector<ast::Name> ParseIndexedColumns(TokenCursor& in) {
  return ParseList(in, [](TokenCursor& cursor) {
    ast::Name name = ParseName(cursor);
    ParseOptionsClause(cursor);  // as all of an index, they change no result
    return name;
  });
}

ast::CreateIndex ParseCreateIndex(TokenCursor& in, ast::Create header, size_t begin) {
  ast::CreateIndex create{std::move(header)};
  in.Expect("ON");
  create.table = ParsePath(in);
  in.Expect("(");
  if (!in.Accept("ALL COLUMNS")) {
    create.columns = ParseIndexedColumns(in);
  } else if (in.Accept("WITH COLUMN OPTIONS (")) {
    ParseIndexedColumns(in);
    in.Expect(")");
  }
  in.Expect(")");
  if (in.Accept("STORING")) create.stored = ParseNameList(in);
  if (in.Accept("PARTITION BY")) ParseExpression(in);
  create.options = ParseOptionsClause(in);
  create.text = ast::Range{begin, in.consumed()}.In(in.text());
  return create;
}

void ParseCreate(TokenCursor& in, ast::Statement& statement) {
  ast::Create header;
  header.or_replace = in.Accept("OR");
  if (header.or_replace) in.Expect("REPLACE");
  header.temporary = in.Accept("TEMP") || in.Accept("TEMPORARY");
  const bool aggregate = in.At("FUNCTION", 1) && in.Accept("AGGREGATE");
  header.object = ParseObject(in, "CREATE");
  header.if_not_exists = in.Accept("IF");
  if (header.if_not_exists) in.Expect("NOT EXISTS");
  header.name = ParsePath(in);
  const std::string what(Spelling(header.object));
  if (header.or_replace && header.if_not_exists) {
    throw QueryError("CREATE " + what + " cannot have both OR REPLACE and IF NOT EXISTS", statement.position);
  }
  if (header.temporary && header.object != Object::kTable && header.object != Object::kFunction &&
      header.object != Object::kTableFunction) {
    throw QueryError("CREATE TEMP " + what + " is not supported", statement.position);
  }
  switch (header.object) {
    case Object::kSchema:
      statement.node = ParseCreateSchema(in, std::move(header));
      break;
    case Object::kConnection:
      statement.node = ast::CreateConnection{std::move(header), ParseOptionsClause(in)};
      break;
    case Object::kModel:
      statement.node = ParseCreateModel(in, std::move(header));
      break;
    case Object::kFunction:
    case Object::kTableFunction:
    case Object::kProcedure:
      statement.node = ParseCreateRoutine(in, std::move(header), aggregate);
      break;
    case Object::kRowAccessPolicy:
      statement.node = ParseCreatePolicy(in, std::move(header));
      break;
    case Object::kSearchIndex:
    case Object::kVectorIndex:
      statement.node = ParseCreateIndex(in, std::move(header), statement.range.begin);
      break;
    default:
      statement.node = ParseCreateTable(in, std::move(header));
  }
}

ast::Drop ParseDrop(TokenCursor& in) {
  ast::Drop drop{.object = Object::kRowAccessPolicy};
  if (in.Accept("ALL")) {
    in.Expect("ROW ACCESS POLICIES");
  } else {
    drop.object = ParseObject(in, "DROP");
    drop.if_exists = in.Accept("IF EXISTS");
    drop.name = ParsePath(in);
  }
  if (drop.object >= Object::kRowAccessPolicy) {
    in.Expect("ON");
    drop.table = ParsePath(in);
  }
  if (drop.object == Object::kSchema) drop.cascade = !in.Accept("RESTRICT") && in.Accept("CASCADE");
  return drop;
}

ast::Alter ParseAlter(TokenCursor& in) {
  const Position position = in.position();
  ast::Alter alter{.object = ParseObject(in, "ALTER")};
  if (alter.object > Object::kModel) {
    // Refuses: `ALTER` of a routine, a row access policy or an index
    throw Unsupported("ALTER " + std::string(Spelling(alter.object)), position);
  }
  alter.if_exists = in.Accept("IF EXISTS");
  alter.name = ParsePath(in);
  alter.actions = ParseList(in, ParseAlterAction);
  return alter;
}

ast::Grant ParseGrant(TokenCursor& in) {
  ast::Grant grant{.revoke = in.Next().word == "REVOKE"};
  grant.roles = ParseList(in, ParseName);
  in.Expect("ON");
  const Position position = in.position();
  grant.object = ParseObject(in, grant.revoke ? "REVOKE ON" : "GRANT ON");
  if (grant.object > Object::kSnapshotTable) {
    // Refuses: `GRANT` and `REVOKE` on anything but a dataset, a table or a view
    throw Unsupported("A role on a " + std::string(Spelling(grant.object)), position);
  }
  grant.name = ParsePath(in);
  in.Expect(grant.revoke ? "FROM" : "TO");
  grant.members = ParseList(in, ParseExpression);
  return grant;
}

}  // namespace

std::string_view ast::Spelling(Object object) {
  for (const auto& [known, words] : kObjects) {
    if (known == object) return words;
  }
  return {};
}

bool ParseDdl(TokenCursor& in, ast::Statement& statement) {
  if (in.Accept("CREATE")) {
    ParseCreate(in, statement);
  } else if (in.Accept("DROP")) {
    statement.node = ParseDrop(in);
  } else if (in.Accept("ALTER")) {
    statement.node = ParseAlter(in);
  } else if (in.AtAny({"GRANT", "REVOKE"})) {
    statement.node = ParseGrant(in);
  } else if (in.Accept("TRUNCATE")) {
    in.Expect("TABLE");
    statement.node = ast::Truncate{ParsePath(in)};
  } else if (in.At("LOAD")) {
    statement.node = ParseLoadData(in);
  } else if (in.At("UNDROP")) {
    throw Unsupported("UNDROP SCHEMA", in.position());
  } else {
    return false;
  }
  return true;
}

}  // namespace nq::sql
