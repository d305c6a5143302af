#include "sql/parser/clauses.h"

#include "base/text.h"

namespace nq::sql {
namespace {

ast::FrameBound ParseFrameBound(TokenCursor& in) {
  ast::FrameBound bound{.position = in.position()};
  if (in.Accept("CURRENT")) {
    in.Expect("ROW");
    return bound;
  }
  if (!in.Accept("UNBOUNDED")) bound.offset = ParseExpression(in);
  if (in.Accept("PRECEDING")) {
    bound.kind = bound.offset ? ast::FrameBound::kPreceding : ast::FrameBound::kUnboundedPreceding;
  } else if (in.Accept("FOLLOWING")) {
    bound.kind = bound.offset ? ast::FrameBound::kFollowing : ast::FrameBound::kUnboundedFollowing;
  } else {
    in.Expected("keyword FOLLOWING or keyword PRECEDING");
  }
  return bound;
}

ast::Frame ParseFrame(TokenCursor& in) {
  ast::Frame frame{.position = in.position()};
  frame.is_range = in.Next().word == "RANGE";
  const bool between = in.Accept("BETWEEN");
  frame.start = ParseFrameBound(in);
  frame.end.position = frame.start.position;
  if (between) {
    in.Expect("AND");
    frame.end = ParseFrameBound(in);
  }
  return frame;
}

ast::Type ParseAnyType(TokenCursor& in, bool in_column);

ast::Type ParseTypePart(TokenCursor& in, bool in_column, bool may_be_named) {
  std::string name;
  if (may_be_named && in.AtIdentifier() &&
      (in.AtIdentifier(1) || in.AtAny({"ARRAY", "STRUCT", "RANGE", "INTERVAL"}, 1))) {
    name = in.Next().value;
  }
  ast::Type type = ParseAnyType(in, in_column);
  type.field_name = std::move(name);
  if (in_column) {
    type.not_null = in.Accept("NOT NULL");
    if (in.Accept("OPTIONS")) type.options = ParseOptions(in);
  }
  return type;
}

ast::Type ParseAnyType(TokenCursor& in, bool in_column) {
  const TokenCursor::Nesting nesting(in);
  ast::Type type{.position = in.position()};
  if (in.AtAny({"ARRAY", "RANGE", "STRUCT"})) {
    type.name = in.Next().word;
    const bool is_struct = type.name == "STRUCT";
    if (!is_struct || !in.Accept("<>")) {
      in.Expect("<");
      if (!is_struct || !in.At(">")) {
        do {
          type.parts.push_back(ParseTypePart(in, in_column, is_struct));
        } while (is_struct && in.Accept(","));
      }
      if (!in.Accept(">")) in.Expected(is_struct ? R"("," or ">")" : R"(">")");
    }
  } else {
    if (!in.AtIdentifier() && !in.At("INTERVAL")) in.Unexpected();
    type.name = in.Next().value;
    while (in.Accept(".")) type.name += "." + ParseName(in).text;
    if (in.Accept("(")) {
      do {
        if (in.Peek().kind != TokenKind::kInteger && !in.At("MAX")) in.Unexpected();
        type.parameters.push_back(AsciiUpper(in.Next().value));
      } while (in.Accept(","));
      in.Expect(")");
    }
  }
  if (in.Accept("COLLATE")) {
    if (in.Peek().kind != TokenKind::kString) in.Expected("string literal");
    type.collation = in.Next().value;
  }
  return type;
}

// Whether the token goes on with an unquoted part of a path that ends at `end`.
bool ContinuesPart(const Token& token, size_t end) {
  return token.begin == end &&
         (token.kind == TokenKind::kInteger || token.kind == TokenKind::kFloat ||
          token.kind == TokenKind::kKeyword || (token.kind == TokenKind::kIdentifier && !token.word.empty()));
}

}  // namespace

ast::Type ParseType(TokenCursor& in) { return ParseAnyType(in, /*in_column=*/false); }
ast::Type ParseColumnType(TokenCursor& in) { return ParseAnyType(in, /*in_column=*/true); }

ast::Name ParseName(TokenCursor& in) {
  if (!in.AtIdentifier()) in.Unexpected();
  const Token& token = in.Next();
  return {token.value, token.position};
}

std::vector<ast::Name> ParseNameList(TokenCursor& in) {
  in.Expect("(");
  auto names = ParseList(in, ParseName);
  if (!in.Accept(")")) in.Expected(R"x(")" or ",")x");
  return names;
}

ast::Path ParsePath(TokenCursor& in) {
  ast::Path path{.position = in.position(), .range = {in.Peek().begin}};
  std::string dotted;
  do {
    if (!dotted.empty()) dotted += '.';
    const bool quoted = in.Peek().word.empty();
    const std::string name = !dotted.empty() && in.Accept("*") ? "*" : ParseName(in).text;
    dotted += name;
    path.last_quoted = quoted ? name : "";
    while (!quoted && in.Peek().begin == in.consumed()) {
      if (in.AtAny({"-", ":"}) && ContinuesPart(in.Peek(1), in.Peek().end)) {
        dotted += in.Next().word;
      } else if (ContinuesPart(in.Peek(), in.consumed())) {
        dotted += in.Next().value;
      } else if (in.Accept("*")) {
        dotted += '*';
      } else {
        break;
      }
    }
  } while (in.Accept("."));
  path.parts = Split(dotted, '.');
  // A project in a domain, example.com:project, keeps its dots.
  for (size_t i = 1; i < path.parts.size(); ++i) {
    if (path.parts[i].find(':') == std::string::npos) continue;
    path.parts[i] = Join({path.parts.begin(), path.parts.begin() + i + 1}, ".");
    path.parts.erase(path.parts.begin(), path.parts.begin() + i);
    break;
  }
  path.range.end = in.consumed();
  return path;
}

std::vector<ast::Option> ParseOptions(TokenCursor& in) {
  std::vector<ast::Option> options;
  in.Expect("(");
  if (in.Accept(")")) return options;
  do {
    ast::Name name = ParseName(in);
    in.Expect("=");
    options.push_back({std::move(name), ParseExpression(in)});
  } while (in.Accept(","));
  if (!in.Accept(")")) in.Expected(R"x(")" or ",")x");
  return options;
}

ast::Name ParseAlias(TokenCursor& in) {
  if (in.Accept("AS") || (in.AtIdentifier() && !AtTableOperator(in))) return ParseName(in);
  return {};
}

ast::Aliased ParseAliased(TokenCursor& in) {
  ast::ExprPtr expr = ParseExpression(in);
  return {std::move(expr), ParseAlias(in)};
}

bool ParseDirection(TokenCursor& in, ast::OrderItem& item) {
  const size_t before = in.consumed();
  item.descending = !in.Accept("ASC") && in.Accept("DESC");
  if (in.Accept("NULLS")) {
    if (!in.AtAny({"FIRST", "LAST"})) in.Expected("keyword FIRST or keyword LAST");
    item.nulls_first = in.Next().word == "FIRST";
  }
  return in.consumed() != before;
}

ast::OrderItem ParseOrderItem(TokenCursor& in) {
  ast::OrderItem item{ParseExpression(in)};
  if (in.Accept("COLLATE")) item.collation = ParseExpression(in);
  ParseDirection(in, item);
  return item;
}

ast::Window ParseWindow(TokenCursor& in) {
  ast::Window window{.position = in.position()};
  if (!in.Accept("(")) {
    window.base = ParseName(in);
    return window;
  }
  if (in.AtIdentifier()) window.base = ParseName(in);
  if (in.Accept("PARTITION")) {
    in.Expect("BY");
    window.partition_by = ParseList(in, ParseExpression);
  }
  if (in.Accept("ORDER")) {
    in.Expect("BY");
    window.order_by = ParseList(in, ParseOrderItem);
  }
  if (in.AtAny({"ROWS", "RANGE"})) window.frame = ParseFrame(in);
  in.Expect(")");
  return window;
}

}  // namespace nq::sql
