#include <utility>

#include "sql/parser/statement_parts.h"

namespace nq::sql {
namespace {

ast::Name ParseClusteringColumn(TokenCursor& in) {
  const bool is_enclosed = in.Accept("(");
  ast::Name name = ParseName(in);
  if (is_enclosed) in.Expect(")");
  return name;
}

using ast::AlterAction;
using ast::Object;

void ParseNotEnforced(TokenCursor& in, const ast::Key& key) {
  if (in.Accept("NOT ENFORCED")) return;
  throw QueryError(std::string("Enforcement of ") + (key.references ? "foreign" : "primary") +
                       " keys is not supported. To use a key, add NOT ENFORCED",
                   key.position);
}

void ParseReferences(TokenCursor& in, ast::Key& key) {
  in.Expect("REFERENCES");
  key.references = ParsePath(in);
  key.referenced_columns = ParseNameList(in);
}

bool AtKey(const TokenCursor& in) {
  return (in.AtAny({"PRIMARY", "FOREIGN"}) && in.At("KEY", 1)) ||
         (in.At("CONSTRAINT") && in.AtAny({"FOREIGN", "PRIMARY", "NOT"}, 2));
}

ast::Key ParseKey(TokenCursor& in, bool& if_not_exists) {
  ast::Key key{.position = in.position()};
  if (in.Accept("CONSTRAINT")) {
    if_not_exists = in.Accept("IF NOT EXISTS");
    key.name = ParseName(in);
  }
  const bool primary = in.Accept("PRIMARY KEY");
  if (!primary) in.Expect("FOREIGN KEY");
  key.columns = ParseNameList(in);
  if (!primary) ParseReferences(in, key);
  ParseNotEnforced(in, key);
  return key;
}

// Keys that are declared on the column go to `keys`, where they are allowed.
ast::Column ParseColumn(TokenCursor& in, std::vector<ast::Key>* keys) {
  ast::Column column{ParseName(in), ParseColumnType(in)};
  while (true) {
    if (in.Accept("NOT NULL")) {
      column.type.not_null = true;
    } else if (in.Accept("DEFAULT")) {
      column.default_text = ParseAsText(in, ParseExpression);
    } else if (keys != nullptr && in.AtAny({"PRIMARY", "REFERENCES", "CONSTRAINT"})) {
      ast::Key key{.columns = {column.name}, .position = in.position()};
      if (in.Accept("CONSTRAINT")) key.name = ParseName(in);
      if (!in.Accept("PRIMARY KEY")) ParseReferences(in, key);
      ParseNotEnforced(in, key);
      keys->push_back(std::move(key));
    } else {
      break;
    }
  }
  column.type.options = ParseOptionsClause(in);
  return column;
}

void ParseElements(TokenCursor& in, ast::TableDefinition& definition, bool names_only = false) {
  if (!in.Accept("(")) return;
  do {
    if (in.At(")")) break;
    bool if_not_exists = false;
    if (names_only) {
      definition.columns.push_back({ParseName(in), {.options = ParseOptionsClause(in)}});
    } else if (AtKey(in)) {
      definition.keys.push_back(ParseKey(in, if_not_exists));
    } else {
      definition.columns.push_back(ParseColumn(in, &definition.keys));
    }
  } while (in.Accept(","));
  if (!in.Accept(")")) in.Expected(R"x(")" or ",")x");
}

void ParseLayout(TokenCursor& in, ast::TableDefinition& definition) {
  if (in.Accept("DEFAULT COLLATE")) definition.collation = ParseStringLiteral(in);
  if (in.Accept("PARTITION")) {
    in.Expect("BY");
    definition.partition_by = ParseExpression(in);
    if (in.At(",")) throw QueryError("Only a single PARTITION BY expression is supported", in.position());
  }
  if (in.Accept("CLUSTER")) {
    in.Expect("BY");
    definition.cluster_by = ParseList(in, ParseClusteringColumn);
  }
}

ast::FileSource ParseFileSource(TokenCursor& in) {
  ast::FileSource files;
  while (in.Accept("WITH")) {
    if (in.Accept("CONNECTION")) {
      files.connection = ParseConnection(in);
    } else {
      in.Expect("PARTITION COLUMNS");
      ast::TableDefinition list;
      ParseElements(in, list);
      files.partition_columns = std::move(list.columns);
    }
  }
  return files;
}

void ParseOrigin(TokenCursor& in, ast::CreateTable& create) {
  if (in.Accept("LIKE")) {
    create.origin = ast::CreateTable::kLike;
  } else if (in.Accept("COPY")) {
    create.origin = ast::CreateTable::kCopy;
  } else if (in.Accept("CLONE")) {
    create.origin = ast::CreateTable::kClone;
  } else {
    return;
  }
  create.source = ParsePath(in);
  if (create.origin != ast::CreateTable::kLike && in.Accept("FOR")) {
    if (!in.Accept("SYSTEM TIME")) in.Expect("SYSTEM_TIME");
    in.Expect("AS OF");
    create.system_time = ParseExpression(in);
  }
}

void ParseAlterColumn(TokenCursor& in, AlterAction& action) {
  action.conditional = in.Accept("IF EXISTS");
  action.column.name = ParseName(in);
  if (in.Accept("SET OPTIONS")) {
    action.kind = AlterAction::kSetColumnOptions;
    action.options = ParseOptions(in);
  } else if (in.Accept("SET DATA TYPE")) {
    action.kind = AlterAction::kSetColumnType;
    action.column.type = ParseColumnType(in);
    action.column.type.not_null = in.Accept("NOT NULL");
  } else if (in.Accept("SET DEFAULT")) {
    action.kind = AlterAction::kSetColumnDefault;
    action.column.default_text = ParseAsText(in, ParseExpression);
  } else if (in.Accept("DROP DEFAULT")) {
    action.kind = AlterAction::kSetColumnDefault;
  } else if (in.Accept("DROP NOT NULL")) {
    action.kind = AlterAction::kDropNotNull;
  } else {
    in.Expected("keyword DROP or keyword SET");
  }
}

}  // namespace

std::string ParseStringLiteral(TokenCursor& in) {
  if (in.Peek().kind != TokenKind::kString) in.Expected("string literal");
  return in.Next().value;
}

std::vector<ast::Option> ParseOptionsClause(TokenCursor& in) {
  return in.Accept("OPTIONS") ? ParseOptions(in) : std::vector<ast::Option>();
}

ast::Path ParseConnection(TokenCursor& in) {
  const Position position = in.position();
  return in.Accept("DEFAULT") ? ast::Path{{"DEFAULT"}, position} : ParsePath(in);
}

ast::CreateTable ParseCreateTable(TokenCursor& in, ast::Create header) {
  ast::CreateTable create{std::move(header)};
  const bool is_view = create.object == Object::kView || create.object == Object::kMaterializedView;
  if (create.object == Object::kSnapshotTable && !in.At("CLONE")) in.Expect("CLONE");
  ParseElements(in, create.definition, is_view);
  if (!is_view && create.definition.columns.empty()) ParseOrigin(in, create);
  if (create.object == Object::kTable || create.object == Object::kMaterializedView) {
    ParseLayout(in, create.definition);
  }
  if (!is_view) create.files = ParseFileSource(in);
  create.definition.options = ParseOptionsClause(in);
  const bool may_have_query = create.object == Object::kTable && create.origin <= ast::CreateTable::kLike;
  if (is_view || (may_have_query && in.At("AS"))) {
    in.Expect("AS");
    if (in.At("REPLICA")) throw Unsupported("CREATE MATERIALIZED VIEW AS REPLICA OF", in.position());
    create.query_position = in.position();
    create.query_text = ParseAsText(in, [&](TokenCursor& cursor) { create.query = ParseQuery(cursor); });
  }
  return create;
}

AlterAction ParseAlterAction(TokenCursor& in) {
  AlterAction action{.position = in.position()};
  if (in.Accept("SET OPTIONS")) {
    action.options = ParseOptions(in);
  } else if (in.Accept("SET DEFAULT COLLATE")) {
    action.kind = AlterAction::kSetCollation;
    action.text = ParseStringLiteral(in);
  } else if (in.Accept("RENAME TO")) {
    action.kind = AlterAction::kRename;
    action.path = ParsePath(in);
  } else if (in.Accept("RENAME COLUMN")) {
    action.kind = AlterAction::kRenameColumn;
    action.conditional = in.Accept("IF EXISTS");
    action.column.name = ParseName(in);
    in.Expect("TO");
    action.text = ParseName(in).text;
  } else if (in.Accept("ADD COLUMN")) {
    action.kind = AlterAction::kAddColumn;
    action.conditional = in.Accept("IF NOT EXISTS");
    action.column = ParseColumn(in, nullptr);
  } else if (in.Accept("DROP COLUMN")) {
    action.kind = AlterAction::kDropColumn;
    action.conditional = in.Accept("IF EXISTS");
    action.column.name = ParseName(in);
  } else if (in.Accept("ALTER COLUMN")) {
    ParseAlterColumn(in, action);
  } else if (in.Accept("ADD REPLICA") || in.Accept("DROP REPLICA")) {
    throw Unsupported("A dataset replica", action.position);
  } else if (in.Accept("ADD")) {
    action.kind = AlterAction::kAddKey;
    if (!AtKey(in)) in.Unexpected();
    action.key = ParseKey(in, action.conditional);
  } else if (in.At("DROP")) {
    action.kind = AlterAction::kDropKey;
    const bool primary = in.Accept("DROP PRIMARY KEY");
    if (!primary) in.Expect("DROP CONSTRAINT");
    action.conditional = in.Accept("IF EXISTS");
    if (!primary) action.text = ParseName(in).text;
  } else {
    in.Unexpected();
  }
  return action;
}

ast::LoadData ParseLoadData(TokenCursor& in) {
  ast::LoadData load{.position = in.position()};
  in.Expect("LOAD DATA");
  load.overwrite = in.Accept("OVERWRITE");
  if (!load.overwrite && !in.Accept("INTO")) in.Expected("keyword INTO or keyword OVERWRITE");
  load.temporary = in.Accept("TEMP TABLE") || in.Accept("TEMPORARY TABLE");
  load.table = ParsePath(in);
  ParseElements(in, load.definition);
  load.overwrite_partitions = in.Accept("OVERWRITE");
  if (load.overwrite_partitions || in.At("PARTITIONS")) {
    in.Expect("PARTITIONS (");
    load.partitions = ParseExpression(in);
    in.Expect(")");
  }
  ParseLayout(in, load.definition);
  load.definition.options = ParseOptionsClause(in);
  in.Expect("FROM FILES");
  load.file_options = ParseOptions(in);
  load.files = ParseFileSource(in);
  return load;
}

}  // namespace nq::sql
