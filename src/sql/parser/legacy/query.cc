#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "sql/parser/legacy/functions.h"
#include "sql/parser/legacy/parser.h"
#include "sql/parser/legacy/spelling.h"

namespace nq::sql::legacy {
namespace {

using ast::ExprKind;
using ast::FromItem;

template <typename T>
std::shared_ptr<const T> Shared(T node) {
  return std::make_shared<const T>(std::move(node));
}

// The tables that a FROM clause joins.
std::vector<ast::FromPtr> Leaves(ast::FromPtr from) {
  std::vector<ast::FromPtr> leaves;
  for (; from && from->kind == FromItem::kJoin; from = from->left) leaves.push_back(from->right);
  if (from) leaves.push_back(from);
  std::reverse(leaves.begin(), leaves.end());
  return leaves;
}

// The parts of a.b.c; none for any other expression.
std::vector<std::string> PartsOf(const ast::Expr& expr) {
  if (expr.kind == ExprKind::kName) return {expr.text};
  std::vector<std::string> parts =
      expr.kind == ExprKind::kField ? PartsOf(*expr.operands[0]) : std::vector<std::string>();
  if (!parts.empty()) parts.push_back(expr.text);
  return parts;
}

// A comma between tables is UNION ALL, with columns matched by name.
FromItem UnionOf(std::vector<FromItem> sources) {
  const Position position = sources[0].position;
  ast::Query united{
      .kind = ast::Query::kSetOperation,
      .position = position,
      .set_operator = {.matching = ast::SetOperator::kFull, .by_name = true, .position = position}};
  for (FromItem& source : sources) {
    united.inputs.push_back(
        Shared(ast::Query{.position = source.position,
                          .select = {.items = {{.star = true}}, .from = Shared(std::move(source))}}));
  }
  return {.kind = FromItem::kQuery, .position = position, .query = Shared(std::move(united))};
}

}  // namespace

// Refuses: legacy SQL beyond [its everyday core](#legacy-sql)
Error NotSupported(std::string_view feature, Position position) {
  return QueryError(
      fmt::format("{} is not supported by Nearquery in legacy SQL, which a job uses by default. For "
                  "GoogleSQL, set useLegacySql to false or start with #standardSQL",
                  feature),
      position);
}

ast::QueryPtr ParseQuery(std::string_view text, Tables& tables) {
  const std::string respelled = Respell(text);
  return Parser(respelled, tables).ParseWhole();
}

ast::QueryPtr Parser::ParseWhole() {
  if (!in_.At("SELECT") && !in_.Peek().word.empty())
    throw NotSupported("A statement that starts with " + in_.Peek().word, in_.position());
  ast::QueryPtr query = ParseQuery();
  in_.Accept(";");
  in_.ExpectEnd();
  return query;
}

ast::QueryPtr Parser::ParseQuery() {
  const TokenCursor::Nesting nesting(in_);
  auto outer_aliases = std::exchange(alias_, nullptr);
  ast::Query query{.position = in_.position(), .select = {.position = in_.position()}};
  in_.Expect("SELECT");
  if (in_.At("DISTINCT")) throw NotSupported("SELECT DISTINCT", in_.position());
  do {
    ast::SelectItem item{.position = in_.position()};
    item.star = in_.Accept("*");
    if (!item.star) {
      item.expr = ParseExpression();
      item.alias = ParseAlias();
    }
    query.select.items.push_back(std::move(item));
  } while (in_.Accept(",") && !in_.At("FROM"));
  if (in_.Accept("FROM")) query.select.from = ParseFrom();
  NameColumns(query.select);
  ParseClauses(query);
  alias_ = std::move(outer_aliases);
  return Shared(std::move(query));
}

void Parser::ParseClauses(ast::Query& query) {
  ast::Select& select = query.select;
  if (in_.At("OMIT")) throw NotSupported("OMIT RECORD IF", in_.position());
  if (in_.Accept("WHERE")) {
    const auto columns = select.from ? tables_.ColumnsOf(select.from) : std::vector<std::string>();
    alias_ = [&](const std::string& name) -> ast::ExprPtr {
      if (std::any_of(columns.begin(), columns.end(),
                      [&](const std::string& column) { return EqualsIgnoreCase(column, name); }))
        return nullptr;
      const auto item = std::find_if(select.items.begin(), select.items.end(), [&](const ast::SelectItem& i) {
        return EqualsIgnoreCase(i.alias.text, name);
      });
      return item == select.items.end() ? nullptr : item->expr;
    };
    select.where = ParseExpression();
    alias_ = nullptr;
  }
  if (const Position position = in_.position(); in_.Accept("GROUP BY") || in_.Accept("GROUP EACH BY")) {
    select.group_by = {.position = position};
    for (const ast::ExprPtr& key : ParseList())
      select.group_by->items.push_back({.expr = key, .position = key->position});
  }
  if (in_.Accept("HAVING")) select.having = ParseExpression();
  query.order_by = ParseOrderBy();
  if (in_.Accept("LIMIT")) query.limit.count = ParseExpression();
  if (query.limit.count && in_.Accept("OFFSET")) query.limit.offset = ParseExpression();
  if (in_.AtAny({"UNION", "IGNORE"}))
    throw NotSupported(in_.At("UNION") ? "UNION" : "IGNORE CASE", in_.position());
  // Without grouping, HAVING is one more filter, which sees the aliases.
  if (select.having && !select.group_by) {
    ast::Query inner{.position = query.position, .select = std::move(select)};
    select = {.position = query.position, .items = {{.star = true}}, .where = std::move(inner.select.having)};
    select.from = Shared(
        FromItem{.kind = FromItem::kQuery, .position = query.position, .query = Shared(std::move(inner))});
  }
}

// A path names its column with all of its parts, a_b; the table's alias is among them only in a join.
void Parser::NameColumns(ast::Select& select) {
  const std::vector<ast::FromPtr> sources = Leaves(select.from);
  std::vector<ast::SelectItem> items;
  for (ast::SelectItem& item : select.items) {
    if (!item.star || sources.size() < 2) {
      items.push_back(std::move(item));
      continue;
    }
    for (const ast::FromPtr& source : sources) {
      if (source->alias.text.empty())
        throw QueryError("Each table of a join needs an alias", source->position);
      const ast::ExprPtr table =
          Finish({.kind = ExprKind::kName, .position = item.position, .text = source->alias.text});
      for (const std::string& column : tables_.ColumnsOf(source)) {
        items.push_back(
            {.expr = Finish(
                 {.kind = ExprKind::kField, .position = item.position, .text = column, .operands = {table}}),
             .position = item.position});
      }
    }
  }
  for (ast::SelectItem& item : items) {
    std::vector<std::string> parts =
        item.star || !item.alias.text.empty() ? std::vector<std::string>() : PartsOf(*item.expr);
    if (parts.size() < 2) continue;
    if (sources.size() == 1 && EqualsIgnoreCase(parts[0], sources[0]->alias.text)) parts.erase(parts.begin());
    item.alias = {Join(parts, "_"), item.position};
  }
  select.items = std::move(items);
}

ast::FromPtr Parser::ParseFrom() {
  ast::FromPtr from = ParseUnion();
  for (TokenCursor::Nesting nesting(in_); in_.AtAny({"JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS"});
       nesting.Deepen()) {
    FromItem join{.kind = FromItem::kJoin, .position = in_.position(), .left = from};
    for (const auto& [word, kind] : {std::pair("INNER", ast::JoinKind::kInner),
                                     {"LEFT", ast::JoinKind::kLeft},
                                     {"RIGHT", ast::JoinKind::kRight},
                                     {"FULL", ast::JoinKind::kFull},
                                     {"CROSS", ast::JoinKind::kCross}}) {
      if (in_.Accept(word)) join.join = kind;
    }
    in_.Accept("OUTER");
    in_.Expect("JOIN");
    in_.Accept("EACH");
    join.right = ParseUnion();
    if (join.join != ast::JoinKind::kCross) {
      in_.Expect("ON");
      join.on = ParseExpression();
    }
    from = Shared(std::move(join));
  }
  return from;
}

ast::FromPtr Parser::ParseUnion() {
  std::vector<FromItem> sources;
  ast::Name alias;
  do {
    ParseSource(sources);
    alias = ParseAlias();
  } while (in_.Accept(","));
  FromItem united = sources.size() == 1 ? std::move(sources[0]) : UnionOf(std::move(sources));
  united.alias = std::move(alias);
  return Shared(std::move(united));
}

void Parser::ParseSource(std::vector<FromItem>& sources) {
  const TokenCursor::Nesting nesting(in_);
  const Position position = in_.position();
  if (in_.Accept("(")) {
    if (in_.At("SELECT")) {
      sources.push_back({.kind = FromItem::kQuery, .position = position, .query = ParseQuery()});
    } else {
      ParseSource(sources);
    }
    return in_.Expect(")");
  }
  if (!in_.At("(", 1)) return sources.push_back({.position = position, .path = ParseTableName()});
  const std::string function = in_.Next().word;
  if (function != "TABLE_DATE_RANGE" && function != "TABLE_DATE_RANGE_STRICT")
    throw NotSupported(function, position);
  in_.Expect("(");
  const ast::Path prefix = ParseTableName();
  const auto bound = [&] {
    in_.Expect(",");
    return Translate("TIMESTAMP", {}, {ParseExpression()}, position);
  };
  const ast::ExprPtr first = bound();
  const ast::ExprPtr last = bound();
  in_.Expect(")");
  for (ast::Path& path : tables_.DailyTables(prefix, *first, *last, function != "TABLE_DATE_RANGE")) {
    sources.push_back({.position = position, .path = std::move(path)});
  }
}

// [project:dataset.table], with or without the project and the brackets.
ast::Path Parser::ParseTableName() {
  ast::Path path{.position = in_.position()};
  std::string name;
  for (bool more = true; more;) {
    if (!in_.AtIdentifier()) in_.Expected("a table's name");
    name += in_.Next().value;
    more = in_.AtAny({".", ":"});
    if (more) name += in_.Next().word;
  }
  const size_t colon = name.rfind(':');
  path.parts = Split(name.substr(colon + 1), '.');
  if (colon != std::string::npos) path.parts.insert(path.parts.begin(), name.substr(0, colon));
  return path;
}

ast::Name Parser::ParseAlias() {
  if (!in_.Accept("AS") && (!in_.AtIdentifier() || in_.At("OMIT"))) return {};
  if (!in_.AtIdentifier()) in_.Expected("an alias");
  const Token& token = in_.Next();
  return {token.value, token.position};
}

std::vector<ast::OrderItem> Parser::ParseOrderBy() {
  std::vector<ast::OrderItem> items;
  for (bool more = in_.Accept("ORDER BY"); more; more = in_.Accept(",")) {
    items.push_back({.expr = ParseExpression(), .descending = !in_.Accept("ASC") && in_.Accept("DESC")});
  }
  return items;
}

}  // namespace nq::sql::legacy
