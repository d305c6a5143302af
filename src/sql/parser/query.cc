#include <utility>

#include "base/text.h"
#include "sql/parser/clauses.h"

namespace nq::sql {
namespace {

using ast::GroupItem;
using ast::Pipe;
using ast::Query;
using ast::QueryPtr;
using ast::SetOperator;

// Whether a list that may end in a comma ends here.
bool AtListEnd(const TokenCursor& in) {
  return in.AtEnd() || AtSetOperator(in) || (in.At("WITH") && !in.At("(", 1)) ||
         in.AtAny(
             {"FROM", ")", ";", "|>", "WHERE", "GROUP", "HAVING", "QUALIFY", "WINDOW", "ORDER", "LIMIT"});
}

template <typename Parse>
auto ParseOpenList(TokenCursor& in, Parse parse) {
  std::vector<decltype(parse(in))> items;
  do {
    items.push_back(parse(in));
  } while (in.Accept(",") && !AtListEnd(in));
  return items;
}

ast::SelectItem ParseSelectItem(TokenCursor& in) {
  ast::SelectItem item{.position = in.position()};
  if (!in.At("*")) item.expr = ParseExpression(in);
  item.star = in.Accept(item.expr ? ". *" : "*");
  if (!item.star) {
    item.alias = ParseAlias(in);
    return item;
  }
  if (in.At("(", 1) && in.Accept("EXCEPT")) item.except = ParseNameList(in);
  if (in.Accept("REPLACE (")) {
    do {
      ast::ExprPtr expr = ParseExpression(in);
      in.Accept("AS");
      item.replace.push_back({std::move(expr), ParseName(in)});
    } while (in.Accept(","));
    in.Expect(")");
  }
  return item;
}

std::optional<ast::OrderItem> ParseOptionalDirection(TokenCursor& in) {
  ast::OrderItem order;
  return ParseDirection(in, order) ? std::optional(order) : std::nullopt;
}

GroupItem ParseGroupItem(TokenCursor& in, bool in_sets) {
  const TokenCursor::Nesting nesting(in);
  GroupItem item{.position = in.position()};
  if (in.Accept("( )")) {
    item.kind = GroupItem::kList;
  } else if (in.AtAny({"ROLLUP", "CUBE"}) || (in.At("GROUPING") && in.At("SETS", 1))) {
    item.kind = in.At("ROLLUP") ? GroupItem::kRollup : in.At("CUBE") ? GroupItem::kCube : GroupItem::kSets;
    in.Next();
    in.Expect(item.kind == GroupItem::kSets ? "SETS (" : "(");
    do {
      const bool nested = in.AtAny({"ROLLUP", "CUBE"}) || (in.At("(") && in.At(")", 1));
      if (in.At("SETS", 1) || (nested && item.kind != GroupItem::kSets)) in.Unexpected();
      item.items.push_back(ParseGroupItem(in, /*in_sets=*/true));
    } while (in.Accept(","));
    in.Expect(")");
  } else {
    item.expr = ParseExpression(in);
    const bool tuple = item.expr->kind == ast::ExprKind::kStruct && item.expr->names.empty() &&
                       !item.expr->type && !item.expr->operands.empty();
    if (in_sets && tuple) {
      item.kind = GroupItem::kList;
      for (const ast::ExprPtr& part : item.expr->operands) {
        item.items.push_back({.expr = part, .position = part->position});
      }
      item.expr = nullptr;
    }
  }
  return item;
}

ast::GroupBy ParseGroupBy(TokenCursor& in, bool in_pipe) {
  ast::GroupBy group_by{.position = in.position()};
  in.Expect("GROUP");
  group_by.and_order = in_pipe && in.Accept("AND ORDER");
  in.Expect("BY");
  group_by.all = !in_pipe && in.Accept("ALL");
  if (group_by.all) return group_by;
  do {
    GroupItem& item = group_by.items.emplace_back(ParseGroupItem(in, /*in_sets=*/false));
    if (in_pipe && item.expr) {
      item.alias = ParseAlias(in);
      item.order = ParseOptionalDirection(in);
    }
  } while (in.Accept(",") && !(in_pipe && AtListEnd(in)));
  return group_by;
}

void ParseNamedWindows(TokenCursor& in, ast::Select& select) {
  if (!in.Accept("WINDOW")) return;
  do {
    ast::Name name = ParseName(in);
    in.Expect("AS");
    select.windows.push_back({std::move(name), ParseWindow(in)});
  } while (in.Accept(","));
}

ast::Select ParseSelectList(TokenCursor& in) {
  ast::Select select{.position = in.position()};
  in.Expect("SELECT");
  // Refuses: `SELECT WITH DIFFERENTIAL_PRIVACY` and `AGGREGATION_THRESHOLD`
  if (in.At("WITH") && in.AtIdentifier(1)) throw Unsupported("SELECT WITH " + in.Peek(1).word, in.position());
  select.distinct = !in.Accept("ALL") && in.Accept("DISTINCT");
  if (in.Accept("AS")) {
    if (!in.AtAny({"STRUCT", "VALUE"})) in.Expected("keyword STRUCT or keyword VALUE");
    select.shape = in.Next().word == "STRUCT" ? ast::Select::kStruct : ast::Select::kValue;
  }
  if (in.At("FROM")) in.Fail("SELECT list must not be empty");
  select.items = ParseSelectItems(in);
  return select;
}

ast::Select ParseSelect(TokenCursor& in) {
  ast::Select select = ParseSelectList(in);
  if (in.Accept("FROM")) select.from = ParseFrom(in);
  if (in.Accept("WHERE")) select.where = ParseExpression(in);
  if (in.At("GROUP")) select.group_by = ParseGroupBy(in, /*in_pipe=*/false);
  if (in.Accept("HAVING")) select.having = ParseExpression(in);
  if (in.Accept("QUALIFY")) select.qualify = ParseExpression(in);
  ParseNamedWindows(in, select);
  return select;
}

SetOperator ParseSetOperator(TokenCursor& in) {
  SetOperator op{.position = in.position()};
  if (in.AtAny({"FULL", "LEFT", "OUTER", "INNER"})) {
    op.matching = in.At("LEFT")    ? SetOperator::kLeft
                  : in.At("INNER") ? SetOperator::kInner
                                   : SetOperator::kFull;
    in.Next();
    in.Accept("OUTER");
  }
  op.kind = in.At("UNION")    ? SetOperator::kUnion
            : in.At("EXCEPT") ? SetOperator::kExcept
                              : SetOperator::kIntersect;
  in.Next();
  if (!in.AtAny({"ALL", "DISTINCT"})) in.Expected("keyword ALL or keyword DISTINCT");
  op.distinct = in.Next().word == "DISTINCT";
  const bool has_mode = op.matching != SetOperator::kByPosition;
  const bool strict = !has_mode && in.Accept("STRICT");
  op.by_name = !strict && in.Accept("BY NAME");
  if (op.by_name || in.Accept("CORRESPONDING")) {
    if (!has_mode) op.matching = strict || op.by_name ? SetOperator::kStrict : SetOperator::kInner;
    if (in.Accept(op.by_name ? "ON" : "BY")) op.columns = ParseNameList(in);
  } else if (has_mode || strict) {
    throw QueryError(
        "FULL, LEFT, INNER, OUTER and STRICT in set operations cannot be used without BY NAME or "
        "CORRESPONDING",
        op.position);
  }
  return op;
}

std::string ColumnsKey(const SetOperator& op) {
  std::string key;
  for (const ast::Name& column : op.columns) key += AsciiLower(column.text) + ",";
  return key;
}

ast::With ParseWith(TokenCursor& in) {
  ast::With with;
  in.Expect("WITH");
  with.recursive = in.Accept("RECURSIVE");
  do {
    ast::Name name = ParseName(in);
    in.Expect("AS");
    with.tables.push_back({std::move(name), ParseSubquery(in)});
  } while (in.Accept(",") && !in.At("|>"));
  return with;
}

ast::Limit ParseLimit(TokenCursor& in) {
  ast::Limit limit{ParseExpression(in)};
  if (in.Accept("OFFSET")) limit.offset = ParseExpression(in);
  return limit;
}

void ParseAggregate(TokenCursor& in, ast::Select& select) {
  if (!in.At("GROUP")) {
    select.items = ParseOpenList(in, [](TokenCursor& in) {
      ast::SelectItem item = ParseSelectItem(in);
      item.order = ParseOptionalDirection(in);
      return item;
    });
  }
  if (in.At("GROUP")) select.group_by = ParseGroupBy(in, /*in_pipe=*/true);
}

ast::SelectItem ParseSetItem(TokenCursor& in) {
  ast::SelectItem item{.alias = ParseName(in)};
  item.position = item.alias.position;
  in.Expect("=");
  item.expr = ParseExpression(in);
  return item;
}

// After the "|>".
Pipe::Kind ParsePipeOperator(TokenCursor& in, Pipe& pipe) {
  if (in.At("SELECT")) {
    pipe.select = ParseSelectList(in);
    ParseNamedWindows(in, pipe.select);
    return Pipe::kSelect;
  }
  if (in.Accept("EXTEND") || in.Accept("WINDOW")) {
    pipe.select.items = ParseOpenList(in, ParseSelectItem);
    ParseNamedWindows(in, pipe.select);
    return Pipe::kExtend;
  }
  if (in.Accept("AGGREGATE")) {
    ParseAggregate(in, pipe.select);
    return Pipe::kAggregate;
  }
  if (in.Accept("SET")) {
    pipe.select.items = ParseOpenList(in, ParseSetItem);
    return Pipe::kSet;
  }
  if (in.Accept("DROP")) {
    pipe.names = ParseOpenList(in, ParseName);
    return Pipe::kDrop;
  }
  if (in.Accept("RENAME")) {
    do {
      pipe.names.push_back(ParseName(in));
      in.Accept("AS");
      pipe.names.push_back(ParseName(in));
    } while (in.Accept(",") && !AtListEnd(in));
    return Pipe::kRename;
  }
  if (in.Accept("AS")) {
    pipe.names.push_back(ParseName(in));
    return Pipe::kAs;
  }
  if (in.Accept("WHERE")) {
    pipe.select.where = ParseExpression(in);
    return Pipe::kWhere;
  }
  if (in.Accept("DISTINCT")) return Pipe::kDistinct;
  if (in.Accept("ORDER BY")) {
    pipe.order_by = ParseOpenList(in, ParseOrderItem);
    return Pipe::kOrderBy;
  }
  if (in.Accept("LIMIT")) {
    pipe.limit = ParseLimit(in);
    return Pipe::kLimit;
  }
  if (in.Accept("CALL")) {
    pipe.from = ParseTableFunction(in);
    return Pipe::kCall;
  }
  if (in.At("WITH")) {
    pipe.with = ParseWith(in);
    return Pipe::kWith;
  }
  if (AtSetOperator(in)) {
    pipe.set_operator = ParseSetOperator(in);
    pipe.inputs = ParseOpenList(in, ParseSubquery);
    return Pipe::kSetOperation;
  }
  if (!AtJoin(in) && !AtTableOperator(in)) in.Unexpected();
  pipe.from = AtJoin(in) ? ParseJoin(in, nullptr) : ParseTableOperator(in, nullptr);
  return Pipe::kFrom;
}

// A SELECT, or a query in parentheses.
void ParseOperand(TokenCursor& in, Query& query) {
  if (in.At("(")) {
    query.kind = Query::kNested;
    query.inputs.push_back(ParseSubquery(in));
  } else if (in.At("SELECT")) {
    query.select = ParseSelect(in);
  } else {
    in.Expected(R"("(" or keyword SELECT)");
  }
}

void ParseSetOperation(TokenCursor& in, Query& query, Position first_position) {
  auto first = std::make_shared<Query>();
  first->kind = std::exchange(query.kind, Query::kSetOperation);
  first->position = first_position;
  first->select = std::exchange(query.select, {});
  first->inputs = std::exchange(query.inputs, {});
  query.inputs.push_back(std::move(first));
  while (AtSetOperator(in)) {
    const SetOperator op = ParseSetOperator(in);
    if (query.inputs.size() == 1) query.set_operator = op;
    const SetOperator& expected = query.set_operator;
    if (op.Spelling() != expected.Spelling() || op.matching != expected.matching ||
        ColumnsKey(op) != ColumnsKey(expected)) {
      throw QueryError(
          "Syntax error: Different set operations cannot be used in the same query without using parentheses "
          "for grouping",
          op.position);
    }
    auto operand = std::make_shared<Query>();
    operand->position = in.position();
    ParseOperand(in, *operand);
    query.inputs.push_back(std::move(operand));
  }
}

}  // namespace

std::string SetOperator::Spelling() const {
  return std::string(kind == kUnion    ? "UNION"
                     : kind == kExcept ? "EXCEPT"
                                       : "INTERSECT") +
         (distinct ? " DISTINCT" : " ALL");
}

bool AtSetOperator(const TokenCursor& in) {
  size_t ahead = in.AtAny({"FULL", "LEFT", "INNER"}) ? 1 : 0;
  if (in.At("OUTER", ahead)) ++ahead;
  return in.AtAny({"UNION", "INTERSECT", "EXCEPT"}, ahead);
}

std::vector<ast::SelectItem> ParseSelectItems(TokenCursor& in) { return ParseOpenList(in, ParseSelectItem); }

bool AtQuery(const TokenCursor& in) { return in.AtAny({"SELECT", "WITH", "FROM"}) || in.Peek().opens_query; }

QueryPtr ParseQuery(TokenCursor& in) {
  TokenCursor::Nesting nesting(in);
  auto query = std::make_shared<Query>();
  query->position = in.position();
  query->range.begin = in.Peek().begin;
  if (in.At("WITH")) query->with = ParseWith(in);
  if (in.Accept("FROM")) {
    query->kind = Query::kFrom;
    query->select.from = ParseFrom(in);
    if (in.AtAny({"WHERE", "SELECT", "GROUP", "ORDER", "LIMIT"}) || AtSetOperator(in)) {
      in.Fail(in.Peek().word + " not supported after FROM query; Consider using pipe operator `|> " +
              in.Peek().word + "` or parentheses around the FROM query");
    }
  } else {
    const Position position = in.position();
    ParseOperand(in, *query);
    const size_t alias = in.At("AS") ? 1 : 0;
    if (query->kind == Query::kNested && in.AtIdentifier(alias) && in.At("|>", alias + 1))
      query->pipes.push_back({.kind = Pipe::kAs, .position = in.position(), .names = {ParseAlias(in)}});
    if (AtSetOperator(in)) ParseSetOperation(in, *query, position);
    if (in.Accept("ORDER")) {
      in.Expect("BY");
      query->order_by = ParseList(in, ParseOrderItem);
    }
    if (in.Accept("LIMIT")) query->limit = ParseLimit(in);
  }
  for (; in.Accept("|>"); nesting.Deepen()) {
    Pipe& pipe = query->pipes.emplace_back();
    pipe.position = pipe.select.position = in.position();
    pipe.kind = ParsePipeOperator(in, pipe);
  }
  query->range.end = in.consumed();
  return query;
}

QueryPtr ParseSubquery(TokenCursor& in) {
  in.Expect("(");
  QueryPtr query = ParseQuery(in);
  in.Expect(")");
  return query;
}

QueryPtr ParseQueryText(std::string_view text) {
  TokenCursor in(text);
  QueryPtr query = ParseQuery(in);
  in.Accept(";");
  in.ExpectEnd();
  return query;
}

}  // namespace nq::sql
