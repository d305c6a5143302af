#include <utility>

#include "sql/parser/clauses.h"

namespace nq::sql {
namespace {

using ast::FromItem;
using ast::FromPtr;

std::shared_ptr<FromItem> Begin(const TokenCursor& in, FromItem::Kind kind) {
  auto item = std::make_shared<FromItem>();
  item->kind = kind;
  item->position = in.position();
  return item;
}

void ParseOffset(TokenCursor& in, FromItem& item) {
  const Position position = in.position();
  if (!in.Accept("WITH OFFSET")) return;
  item.offset = ParseAlias(in);
  if (item.offset->text.empty()) item.offset = {"offset", position};
}

ast::Pivot ParsePivot(TokenCursor& in) {
  ast::Pivot pivot;
  in.Expect("(");
  pivot.aggregates = ParseList(in, ParseAliased);
  in.Expect("FOR");
  pivot.key = ParseComparand(in);
  in.Expect("IN (");
  pivot.values = ParseList(in, ParseAliased);
  in.Expect(") )");
  return pivot;
}

std::vector<ast::Name> ParseNames(TokenCursor& in) {
  return in.At("(") ? ParseNameList(in) : std::vector{ParseName(in)};
}

ast::Unpivot ParseUnpivot(TokenCursor& in) {
  ast::Unpivot unpivot;
  unpivot.include_nulls = !in.Accept("EXCLUDE NULLS") && in.Accept("INCLUDE NULLS");
  in.Expect("(");
  unpivot.value_names = ParseNames(in);
  in.Expect("FOR");
  unpivot.label_name = ParseName(in);
  in.Expect("IN (");
  do {
    ast::Unpivot::Group& group = unpivot.groups.emplace_back();
    group.columns = ParseNames(in);
    if (in.Accept("AS") || !in.AtAny({",", ")"})) {
      if (in.Peek().kind != TokenKind::kString && in.Peek().kind != TokenKind::kInteger) {
        in.Expected("integer literal or string literal");
      }
      group.label = ParseExpression(in);
    }
  } while (in.Accept(","));
  in.Expect(") )");
  return unpivot;
}

ast::Sample ParseSample(TokenCursor& in) {
  ast::Sample sample{ParseName(in)};
  in.Expect("(");
  sample.size = ParseExpression(in);
  if (!in.AtAny({"PERCENT", "ROWS"})) in.Expected("keyword PERCENT or keyword ROWS");
  sample.percent = in.Next().word == "PERCENT";
  in.Expect(")");
  return sample;
}

FromPtr ParseCallItem(TokenCursor& in, ast::Path path) {
  auto item = Begin(in, FromItem::kFunction);
  item->position = path.position;
  item->expr = ParseCall(in, std::move(path));
  item->alias = ParseAlias(in);
  return item;
}

FromPtr ParsePrimaryItem(TokenCursor& in) {
  auto item = Begin(in, FromItem::kPath);
  if (in.Peek().opens_query) {
    item->kind = FromItem::kQuery;
    item->query = ParseSubquery(in);
    item->alias = ParseAlias(in);
    return item;
  }
  if (in.Accept("(")) {
    FromPtr join = ParseFromItem(in);
    if (join->kind != FromItem::kJoin && !AtJoin(in)) in.Expected("keyword JOIN");
    for (TokenCursor::Nesting nesting(in); AtJoin(in); nesting.Deepen())
      join = ParseJoin(in, std::move(join));
    in.Expect(")");
    return join;
  }
  if (in.Accept("UNNEST")) {
    item->kind = FromItem::kUnnest;
    in.Expect("(");
    if (in.At("SELECT")) {
      in.Fail(
          "The argument to UNNEST is an expression, not a query; to use a query as an expression, the query "
          "must be wrapped with additional parentheses to make it a scalar subquery expression");
    }
    item->expr = ParseExpression(in);
    in.Expect(")");
  } else {
    if (in.At("GRAPH_TABLE") && in.At("(", 1)) throw Unsupported("GRAPH_TABLE", in.position());
    item->path = ParsePath(in);
    if (in.At("(")) return ParseCallItem(in, std::move(item->path));
  }
  item->alias = ParseAlias(in);
  ParseOffset(in, *item);
  if (in.Accept("FOR SYSTEM_TIME") || in.Accept("FOR SYSTEM TIME")) {
    in.Expect("AS OF");
    item->system_time = ParseExpression(in);
  }
  return item;
}

bool AtCondition(const TokenCursor& in) { return in.AtAny({"ON", "USING"}); }

void ParseCondition(TokenCursor& in, FromItem& join) {
  if (in.Next().word == "ON") {
    join.on = ParseExpression(in);
  } else {
    join.using_columns = ParseNameList(in);
  }
}

// In `a JOIN b JOIN c ON x ON y`, each later condition belongs to an earlier JOIN that has none. `last` is a
// left-deep chain of joins; the result has that JOIN at its root, with all that followed it on its right.
FromPtr ParseDeferredCondition(TokenCursor& in, const FromPtr& last) {
  std::vector<const FromItem*> later;
  const FromItem* open = last.get();
  for (; open && open->kind == FromItem::kJoin && open->join != ast::JoinKind::kComma;
       open = open->left.get()) {
    if (!open->on && open->using_columns.empty() && open->join != ast::JoinKind::kCross) {
      auto join = std::make_shared<FromItem>(*open);
      for (auto step = later.rbegin(); step != later.rend(); ++step) {
        auto inner = std::make_shared<FromItem>(**step);
        inner->left = std::move(join->right);
        join->right = std::move(inner);
      }
      ParseCondition(in, *join);
      return join;
    }
    later.push_back(open);
  }
  return nullptr;
}

}  // namespace

bool AtTableOperator(const TokenCursor& in) {
  return in.At("TABLESAMPLE") || (in.AtAny({"PIVOT", "UNPIVOT", "MATCH_RECOGNIZE"}) && in.At("(", 1)) ||
         (in.At("UNPIVOT") && in.At("NULLS", 2));
}

FromPtr ParseTableOperator(TokenCursor& in, FromPtr input) {
  auto item = Begin(in, FromItem::kSample);
  item->left = std::move(input);
  const std::string& word = in.Next().word;
  if (word == "TABLESAMPLE") {
    item->sample = std::make_shared<ast::Sample>(ParseSample(in));
    return item;
  }
  if (word == "PIVOT") {
    item->kind = FromItem::kPivot;
    item->pivot = std::make_shared<ast::Pivot>(ParsePivot(in));
  } else if (word == "UNPIVOT") {
    item->kind = FromItem::kUnpivot;
    item->unpivot = std::make_shared<ast::Unpivot>(ParseUnpivot(in));
  } else {
    item->kind = FromItem::kMatchRecognize;
    item->match = std::make_shared<ast::MatchRecognize>(ParseMatchRecognize(in));
  }
  item->alias = ParseAlias(in);
  return item;
}

FromPtr ParseTableFunction(TokenCursor& in) { return ParseCallItem(in, ParsePath(in)); }

FromPtr ParseFromItem(TokenCursor& in) {
  TokenCursor::Nesting nesting(in);
  FromPtr item = ParsePrimaryItem(in);
  for (; AtTableOperator(in); nesting.Deepen()) item = ParseTableOperator(in, std::move(item));
  return item;
}

bool AtJoin(const TokenCursor& in) {
  return in.AtAny({"JOIN", "CROSS", "INNER", "LEFT", "RIGHT", "FULL", "NATURAL"}) && !AtSetOperator(in);
}

FromPtr ParseJoin(TokenCursor& in, FromPtr left) {
  auto join = Begin(in, FromItem::kJoin);
  join->left = std::move(left);
  if (in.At("NATURAL")) throw QueryError("Natural join not supported", in.position());
  if (in.Accept("CROSS")) {
    join->join = ast::JoinKind::kCross;
  } else if (in.AtAny({"LEFT", "RIGHT", "FULL"})) {
    const std::string& side = in.Next().word;
    join->join = side == "LEFT"    ? ast::JoinKind::kLeft
                 : side == "RIGHT" ? ast::JoinKind::kRight
                                   : ast::JoinKind::kFull;
    in.Accept("OUTER");
  } else {
    in.Accept("INNER");
  }
  in.Accept("HASH");
  in.Expect("JOIN");
  join->right = ParseFromItem(in);
  if (join->join != ast::JoinKind::kCross && AtCondition(in)) ParseCondition(in, *join);
  FromPtr result = std::move(join);
  while (AtCondition(in)) {
    FromPtr regrouped = ParseDeferredCondition(in, result);
    if (!regrouped) break;
    result = std::move(regrouped);
  }
  return result;
}

FromPtr ParseFrom(TokenCursor& in) {
  FromPtr from = ParseFromItem(in);
  bool has_comma = false;
  for (TokenCursor::Nesting nesting(in); in.At(",") || AtJoin(in); nesting.Deepen()) {
    if (has_comma && in.AtAny({"RIGHT", "FULL"})) {
      throw QueryError(
          in.Peek().word +
              " JOIN must be parenthesized when following a comma join.  Also, if the preceding "
              "comma join is a correlated CROSS JOIN that unnests an array, then CROSS JOIN syntax "
              "must be used in place of the comma join",
          in.position());
    }
    has_comma |= in.At(",");
    if (!in.At(",")) {
      from = ParseJoin(in, std::move(from));
      continue;
    }
    auto join = Begin(in, FromItem::kJoin);
    in.Next();
    join->join = ast::JoinKind::kComma;
    join->left = std::move(from);
    join->right = ParseFromItem(in);
    from = std::move(join);
  }
  return from;
}

}  // namespace nq::sql
