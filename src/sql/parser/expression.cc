#include <algorithm>
#include <utility>

#include "base/text.h"
#include "sql/parser/clauses.h"
#include "sql/parser/outline.h"

namespace nq::sql {
namespace {

using ast::Expr;
using ast::ExprKind;
using ast::ExprPtr;
using Node = std::shared_ptr<Expr>;

enum Precedence {
  kNone,
  kOr,
  kAnd,
  kNot,
  kComparison,
  kBitOr,
  kBitXor,
  kBitAnd,
  kShift,
  kSum,
  kProduct,
  kUnary
};

Node Parse(TokenCursor& in, int lowest);

// A node that starts at the cursor.
Node Begin(const TokenCursor& in, ExprKind kind) {
  auto node = std::make_shared<Expr>();
  node->kind = kind;
  node->position = node->op_position = in.position();
  node->range.begin = in.Peek().begin;
  return node;
}

// A node that starts with `first`, and whose operator is at the cursor.
Node Extend(const TokenCursor& in, ExprKind kind, ExprPtr first) {
  Node node = Begin(in, kind);
  node->position = first->position;
  node->range.begin = first->range.begin;
  node->operands.push_back(std::move(first));
  return node;
}

Node Finish(const TokenCursor& in, Node node) {
  node->range.end = in.consumed();
  for (const ExprPtr& operand : node->operands) node->height = std::max(node->height, operand->height + 1);
  in.CheckDepth(node->height);
  return node;
}

void ParseOperands(TokenCursor& in, Expr& node, std::string_view close) {
  do {
    node.operands.push_back(ParseExpression(in));
  } while (in.Accept(","));
  if (!in.Accept(close)) in.Expected(close == ")" ? R"x(")" or ",")x" : R"("," or "]")");
}

Node ParseNumber(TokenCursor& in) {
  Node node = Begin(in, ExprKind::kInteger);
  if (in.Accept("-")) node->text = "-";
  if (in.Peek().kind == TokenKind::kFloat) node->kind = ExprKind::kFloat;
  node->text += in.Next().value;
  const bool word_follows = in.AtIdentifier() || in.Peek().kind == TokenKind::kKeyword;
  if (word_follows && in.Peek().begin == in.consumed())
    in.Fail("Missing whitespace between literal and alias");
  return node;
}

// Literals side by side are one.
std::string ParseText(TokenCursor& in) {
  const TokenKind kind = in.Peek().kind;
  std::string text = in.Next().value;
  while (in.Peek().kind == TokenKind::kString || in.Peek().kind == TokenKind::kBytes) {
    if (in.Peek().kind != kind) in.Fail("string and bytes literals cannot be concatenated");
    if (in.Peek().begin == in.consumed()) {
      in.Fail("concatenated string literals must be separated by whitespace or comments");
    }
    text += in.Next().value;
  }
  return text;
}

Node ParseTypedLiteral(TokenCursor& in) {
  Node node = Begin(in, ExprKind::kTypedLiteral);
  node->type = std::make_shared<ast::Type>(ParseType(in));
  if (in.Peek().kind != TokenKind::kString) in.Expected("string literal");
  node->text = ParseText(in);
  return node;
}

void AddToOutline(const TokenCursor& in, const Expr& expr) {
  if (!in.outline()) return;
  if (Arms arms = ArmsOf(expr); !arms.empty()) in.outline()->choices.push_back(std::move(arms));
}

Node ParseCase(TokenCursor& in) {
  Node node = Begin(in, ExprKind::kCase);
  in.Expect("CASE");
  if (!in.At("WHEN")) {
    node->kind = ExprKind::kCaseValue;
    node->operands.push_back(ParseExpression(in));
  }
  in.Expect("WHEN");
  do {
    node->operands.push_back(ParseExpression(in));
    in.Expect("THEN");
    node->operands.push_back(ParseExpression(in));
  } while (in.Accept("WHEN"));
  node->operands.push_back(in.Accept("ELSE") ? ParseExpression(in) : Begin(in, ExprKind::kNull));
  in.Expect("END");
  AddToOutline(in, *node);
  return node;
}

void ParseTimeZoneAndClose(TokenCursor& in, Expr& node) {
  if (node.operands.size() == 2 && in.Accept("AT")) {
    in.Expect("TIME ZONE");
    node.operands.push_back(ParseExpression(in));
  }
  in.Expect(")");
}

Node ParseCast(TokenCursor& in) {
  Node node = Begin(in, ExprKind::kCast);
  node->text = in.Next().word;
  in.Expect("(");
  node->operands.push_back(ParseExpression(in));
  in.Expect("AS");
  node->type = std::make_shared<ast::Type>(ParseType(in));
  if (in.Accept("FORMAT")) node->operands.push_back(ParseExpression(in));
  ParseTimeZoneAndClose(in, *node);
  return node;
}

Node ParseExtract(TokenCursor& in) {
  Node node = Begin(in, ExprKind::kExtract);
  in.Expect("EXTRACT (");
  node->operands.push_back(ParseExpression(in));
  in.Expect("FROM");
  node->operands.push_back(ParseExpression(in));
  ParseTimeZoneAndClose(in, *node);
  return node;
}

Node ParseInterval(TokenCursor& in) {
  Node node = Begin(in, ExprKind::kInterval);
  in.Expect("INTERVAL");
  node->operands.push_back(ParseExpression(in));
  node->names.push_back(ParseName(in));
  if (in.Accept("TO")) node->names.push_back(ParseName(in));
  return node;
}

Node ParseArray(TokenCursor& in) {
  Node node = Begin(in, ExprKind::kArray);
  if (in.At("ARRAY") && in.At("<", 1)) {
    node->type = std::make_shared<ast::Type>(ParseType(in));
  } else if (in.Accept("ARRAY") && in.At("(")) {
    node->kind = ExprKind::kArrayQuery;
    node->query = ParseSubquery(in);
    return node;
  }
  in.Expect("[");
  if (!in.Accept("]")) ParseOperands(in, *node, "]");
  return node;
}

Node ParseStruct(TokenCursor& in) {
  Node node = Begin(in, ExprKind::kStruct);
  if (!in.Accept("STRUCT (")) {
    node->type = std::make_shared<ast::Type>(ParseType(in));
    in.Expect("(");
  }
  if (in.Accept(")")) return node;
  do {
    node->operands.push_back(ParseExpression(in));
    node->names.push_back(in.Accept("AS") ? ParseName(in) : ast::Name());
  } while (in.Accept(","));
  if (!in.Accept(")")) in.Expected(R"x(")" or ",")x");
  return node;
}

Node ParseWithExpression(TokenCursor& in) {
  Node node = Begin(in, ExprKind::kWith);
  in.Expect("WITH (");
  TokenCursor::Nesting nesting(in);
  do {
    nesting.Deepen();
    node->names.push_back(ParseName(in));
    in.Expect("AS");
    node->operands.push_back(ParseExpression(in));
    in.Expect(",");
  } while (in.AtIdentifier() && in.At("AS", 1));
  node->operands.push_back(ParseExpression(in));
  in.Expect(")");
  return node;
}

Node ParseParenthesized(TokenCursor& in) {
  Node node = Begin(in, ExprKind::kScalarQuery);
  if (in.Peek().opens_query) {
    node->query = ParseSubquery(in);
    node->parenthesized = true;
    return node;
  }
  in.Expect("(");
  Node first = Parse(in, kOr);
  if (in.Accept(")")) {
    first->parenthesized = true;
    first->range.begin = node->range.begin;
    return first;
  }
  in.Expect(",");
  node->kind = ExprKind::kStruct;
  node->operands.push_back(std::move(first));
  ParseOperands(in, *node, ")");
  return node;
}

Node ParseParameter(TokenCursor& in) {
  Node node = Begin(in, ExprKind::kParameter);
  if (in.Accept("?")) {
    node->index = in.NextPositionalParameter();
  } else if (in.Accept("@")) {
    node->text = ParseName(in).text;
  } else {
    in.Expect("@@");
    node->kind = ExprKind::kSystemVariable;
    node->text = ParseName(in).text;
    while (in.At(".") && !in.At("(", 2)) {
      in.Next();
      node->text += "." + ParseName(in).text;
    }
  }
  return node;
}

// The number of tokens in a dotted name at the cursor that "(" follows; otherwise 0.
size_t FunctionNameLength(const TokenCursor& in) {
  size_t length = 1;
  while (in.At(".", length) && in.AtIdentifier(length + 1)) length += 2;
  return in.At("(", length) ? length : 0;
}

ast::Path ParseFunctionName(TokenCursor& in) {
  ast::Path path{.position = in.position(), .range = {in.Peek().begin}};
  do {
    for (std::string& part : Split(in.Next().value, '.')) path.parts.push_back(std::move(part));
  } while (in.Accept("."));
  path.range.end = in.consumed();
  return path;
}

bool AtLambda(const TokenCursor& in) {
  if (in.AtIdentifier()) return in.At("->", 1);
  if (!in.At("(")) return false;
  size_t ahead = 1;
  while (in.AtIdentifier(ahead) && in.At(",", ahead + 1)) ahead += 2;
  return in.AtIdentifier(ahead) && in.At(")", ahead + 1) && in.At("->", ahead + 2);
}

Node ParseTableArgument(TokenCursor& in) {
  Node node = Begin(in, ExprKind::kTableArgument);
  in.Expect("TABLE");
  auto query = std::make_shared<ast::Query>();
  query->kind = ast::Query::kFrom;
  query->position = in.position();
  query->select.from = ParseFromItem(in);
  node->query = std::move(query);
  return node;
}

ExprPtr ParseArgument(TokenCursor& in) {
  const TokenCursor::Nesting nesting(in);
  Node node;
  if (in.AtIdentifier() && in.At("=>", 1)) {
    node = Begin(in, ExprKind::kNamedArgument);
    node->text = in.Next().value;
    in.Next();
    node->operands.push_back(ParseArgument(in));
  } else if (AtLambda(in)) {
    node = Begin(in, ExprKind::kLambda);
    node->names = in.At("(") ? ParseNameList(in) : std::vector{ParseName(in)};
    in.Expect("->");
    node->operands.push_back(ParseExpression(in));
  } else if (in.At("TABLE") && in.AtIdentifier(1)) {
    node = ParseTableArgument(in);
  } else if (in.At("MODEL") && in.AtIdentifier(1)) {
    node = Begin(in, ExprKind::kModelArgument);
    in.Next();
    node->call = std::make_shared<ast::Call>(ast::Call{.function = ParsePath(in)});
  } else if (in.At("*")) {
    node = Begin(in, ExprKind::kStar);
    in.Next();
  } else if (in.At("SELECT")) {
    in.Fail(
        "Each function argument is an expression, not a query; to use a query as an expression, the query "
        "must "
        "be wrapped with additional parentheses to make it a scalar subquery expression");
  } else {
    return ParseExpression(in);
  }
  return Finish(in, std::move(node));
}

// "GROUP BY keys [HAVING condition]" in an aggregate call.
ast::QueryPtr ParseInnerGroups(TokenCursor& in) {
  auto query = std::make_shared<ast::Query>();
  ast::GroupBy& clause = query->select.group_by.emplace(ast::GroupBy{.position = in.position()});
  in.Expect("GROUP BY");
  for (const ExprPtr& key : ParseList(in, ParseExpression))
    clause.items.push_back({.expr = key, .position = key->position});
  if (in.Accept("HAVING")) query->select.having = ParseExpression(in);
  return query;
}

void ParseCallModifiers(TokenCursor& in, Expr& node, ast::Call& call) {
  if (in.AtAny({"IGNORE", "RESPECT"})) {
    call.ignore_nulls = in.Next().word == "IGNORE";
    in.Expect("NULLS");
  }
  if (in.Accept("WHERE")) call.where = ParseExpression(in);
  if (in.At("GROUP")) {
    node.query = ParseInnerGroups(in);
  } else if (in.Accept("HAVING")) {
    if (!in.AtAny({"MAX", "MIN"})) in.Expected("keyword MAX or keyword MIN");
    call.having_max = in.Next().word == "MAX";
    call.having = ParseExpression(in);
  }
  if (in.Accept("ORDER")) {
    in.Expect("BY");
    call.order_by = ParseList(in, ParseOrderItem);
  }
  if (in.Accept("LIMIT")) call.limit = ParseExpression(in);
}

Node ParseCallNode(TokenCursor& in, ast::Path function, ExprPtr receiver) {
  auto call = std::make_shared<ast::Call>();
  call->spelling = function.range.In(in.text());
  call->chained = receiver != nullptr;
  Node node = Begin(in, ExprKind::kCall);
  node->position = node->op_position = function.position;
  node->range.begin = receiver ? receiver->range.begin : function.range.begin;
  call->function = std::move(function);
  if (receiver) node->operands.push_back(std::move(receiver));
  in.Expect("(");
  call->distinct = in.Accept("DISTINCT");
  if (!in.AtAny({")", "IGNORE", "RESPECT", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT"})) {
    do {
      node->operands.push_back(ParseArgument(in));
    } while (in.Accept(","));
  }
  ParseCallModifiers(in, *node, *call);
  in.Expect(")");
  if (in.Accept("OVER")) call->over = ParseWindow(in);
  node->call = std::move(call);
  AddToOutline(in, *node);
  return Finish(in, std::move(node));
}

Node ParseWord(TokenCursor& in) {
  if (in.At("SAFE_CAST") && in.At("(", 1)) return ParseCast(in);
  if (in.Peek(1).kind == TokenKind::kString && in.AtAny({"DATE", "TIME", "DATETIME", "TIMESTAMP", "NUMERIC",
                                                         "DECIMAL", "BIGNUMERIC", "BIGDECIMAL", "JSON"})) {
    return ParseTypedLiteral(in);
  }
  if (FunctionNameLength(in) > 0) return ParseCallNode(in, ParseFunctionName(in), nullptr);
  Node node = Begin(in, ExprKind::kName);
  node->text = in.Next().value;
  return node;
}

Node ParseKeyword(TokenCursor& in) {
  if (in.At("CASE")) return ParseCase(in);
  if (in.At("CAST")) return ParseCast(in);
  if (in.At("EXTRACT")) return ParseExtract(in);
  if (in.At("INTERVAL")) return ParseInterval(in);
  if (in.At("ARRAY")) return ParseArray(in);
  if (in.At("STRUCT")) return ParseStruct(in);
  if (in.At("WITH") && in.At("(", 1)) return ParseWithExpression(in);
  if (in.At("RANGE") && in.At("<", 1)) return ParseTypedLiteral(in);
  if (in.AtAny({"IF", "LEFT", "RIGHT", "GROUPING", "COLLATE", "RANGE"}) && in.At("(", 1)) {
    return ParseCallNode(in, ParseFunctionName(in), nullptr);
  }
  Node node = Begin(in, ExprKind::kNull);
  if (in.Accept("EXISTS")) {
    node->kind = ExprKind::kExists;
    node->query = ParseSubquery(in);
  } else if (in.AtAny({"TRUE", "FALSE"})) {
    node->kind = ExprKind::kBool;
    node->text = in.Next().word;
  } else if (!in.Accept("NULL")) {
    in.Unexpected();
  }
  return node;
}

Node ParsePrimary(TokenCursor& in) {
  switch (in.Peek().kind) {
    case TokenKind::kInteger:
    case TokenKind::kFloat:
      return ParseNumber(in);
    case TokenKind::kString:
    case TokenKind::kBytes: {
      Node node = Begin(in, in.Peek().kind == TokenKind::kString ? ExprKind::kString : ExprKind::kBytes);
      node->text = ParseText(in);
      return node;
    }
    case TokenKind::kIdentifier:
      return ParseWord(in);
    case TokenKind::kKeyword:
      return ParseKeyword(in);
    default:
      if (in.At("(")) return ParseParenthesized(in);
      if (in.At("[")) return ParseArray(in);
      if (in.AtAny({"@", "@@", "?"})) return ParseParameter(in);
      in.Unexpected();
  }
}

Node ParseSubscript(TokenCursor& in, Node array) {
  Node node = Extend(in, ExprKind::kSubscript, std::move(array));
  in.Expect("[");
  const bool wrapped = in.AtAny({"OFFSET", "ORDINAL", "SAFE_OFFSET", "SAFE_ORDINAL"}) && in.At("(", 1);
  if (wrapped) {
    node->text = in.Next().word;
    in.Next();
  }
  node->operands.push_back(ParseExpression(in));
  in.Expect(wrapped ? ") ]" : "]");
  return node;
}

// After the dot: a field, or a chained call such as .f(x) or .(SAFE.f)(x).
Node ParseMember(TokenCursor& in, Node object) {
  if (in.Accept("(")) {
    if (!in.AtIdentifier() && in.Peek().kind != TokenKind::kKeyword) in.Unexpected();
    ast::Path function = ParseFunctionName(in);
    in.Expect(")");
    return ParseCallNode(in, std::move(function), std::move(object));
  }
  if (in.AtIdentifier() && in.At("(", 1)) return ParseCallNode(in, ParseFunctionName(in), std::move(object));
  Node node = Extend(in, ExprKind::kField, std::move(object));
  node->text = ParseName(in).text;
  return node;
}

Node ParsePostfix(TokenCursor& in) {
  Node node = Finish(in, ParsePrimary(in));
  while (true) {
    if (in.At("[")) {
      node = Finish(in, ParseSubscript(in, std::move(node)));
    } else if (!in.At("*", 1) && in.Accept(".")) {
      node = Finish(in, ParseMember(in, std::move(node)));
    } else {
      return node;
    }
  }
}

Node ParsePrefix(TokenCursor& in, int lowest) {
  const TokenKind next = in.Peek(1).kind;
  if (in.At("-") && (next == TokenKind::kInteger || next == TokenKind::kFloat))
    return Finish(in, ParseNumber(in));
  const bool is_not = in.At("NOT");
  if (is_not && lowest > kNot) in.Unexpected();
  if (!is_not && !in.AtAny({"-", "+", "~"})) return ParsePostfix(in);
  Node node = Begin(in, ExprKind::kUnary);
  node->text = in.Next().word;
  node->operands.push_back(Parse(in, is_not ? kNot : kUnary));
  return Finish(in, std::move(node));
}

bool AtShiftRight(const TokenCursor& in) {
  return in.At(">") && in.At(">", 1) && in.Peek().end == in.Peek(1).begin;
}

Precedence InfixPrecedence(const TokenCursor& in) {
  if (in.Peek().word.empty() || in.AtIdentifier() || in.AtAny({",", ")"})) return kNone;
  if (in.At("OR")) return kOr;
  if (in.At("AND")) return kAnd;
  if (in.At("<<") || AtShiftRight(in)) return kShift;
  if (in.AtAny({"=", "!=", "<>", "<", "<=", ">", ">=", "IS"})) return kComparison;
  if (in.AtAny({"LIKE", "IN", "BETWEEN"}, in.At("NOT") ? 1 : 0)) return kComparison;
  if (in.At("|")) return kBitOr;
  if (in.At("^")) return kBitXor;
  if (in.At("&")) return kBitAnd;
  if (in.AtAny({"+", "-"})) return kSum;
  return in.AtAny({"*", "/", "||"}) ? kProduct : kNone;
}

// What follows IN, LIKE ANY or LIKE ALL.
void ParseCandidates(TokenCursor& in, Expr& node) {
  if (in.Accept("UNNEST")) {
    node.kind = ExprKind::kInUnnest;
    in.Expect("(");
    node.operands.push_back(ParseExpression(in));
    in.Expect(")");
  } else if (in.Peek().opens_query) {
    node.kind = ExprKind::kInQuery;
    node.query = ParseSubquery(in);
  } else {
    node.kind = ExprKind::kInList;
    if (!in.Accept("(")) in.Expected(R"("(" or keyword UNNEST)");
    ParseOperands(in, node, ")");
  }
}

Node ParseComparison(TokenCursor& in, Node left) {
  Node node = Extend(in, ExprKind::kBinary, std::move(left));
  node->negated = in.Accept("NOT");
  node->text = in.Next().word;
  if (node->text == "<>") node->text = "!=";
  if (node->text == "IS") {
    node->negated = in.Accept("NOT");
    if (!in.AtAny({"NULL", "TRUE", "FALSE", "UNKNOWN", "DISTINCT"})) {
      in.Expected("keyword FALSE or keyword NULL or keyword TRUE or keyword UNKNOWN");
    }
    node->text = in.Next().word;
    if (node->text != "DISTINCT") {
      node->kind = ExprKind::kIs;
      return node;
    }
    in.Expect("FROM");
  } else if (node->text == "BETWEEN") {
    node->kind = ExprKind::kBetween;
    node->operands.push_back(ParseComparand(in));
    in.Expect("AND");
  } else if (node->text == "IN" || (node->text == "LIKE" && in.AtAny({"ANY", "SOME", "ALL"}))) {
    if (node->text == "LIKE") node->text = in.Next().word == "ALL" ? "LIKE ALL" : "LIKE ANY";
    ParseCandidates(in, *node);
    return node;
  }
  node->operands.push_back(ParseComparand(in));
  return node;
}

Node ParseInfix(TokenCursor& in, Node left, Precedence precedence) {
  if (precedence == kComparison) return ParseComparison(in, std::move(left));
  if (precedence <= kAnd) {
    Node node = Extend(in, precedence == kOr ? ExprKind::kOr : ExprKind::kAnd, std::move(left));
    while (in.Accept(precedence == kOr ? "OR" : "AND")) node->operands.push_back(Parse(in, precedence + 1));
    return node;
  }
  Node node = Extend(in, ExprKind::kBinary, std::move(left));
  node->text = in.Next().word;
  if (node->text == ">") node->text += in.Next().word;
  node->operands.push_back(Parse(in, precedence + 1));
  return node;
}

Node Parse(TokenCursor& in, int lowest) {
  const TokenCursor::Nesting nesting(in);
  Node left = ParsePrefix(in, lowest);
  Precedence previous = kNone;
  for (Precedence next = InfixPrecedence(in); next >= lowest; next = InfixPrecedence(in)) {
    if (next == kComparison && previous == kComparison) {
      in.Fail("Expression to the left of " +
              (in.Peek().kind == TokenKind::kKeyword ? in.Peek().word : "comparison") +
              " must be parenthesized");
    }
    left = Finish(in, ParseInfix(in, std::move(left), next));
    previous = next;
  }
  return left;
}

}  // namespace

ExprPtr ParseExpression(TokenCursor& in) { return Parse(in, kOr); }
ExprPtr ParseComparand(TokenCursor& in) { return Parse(in, kBitOr); }

ExprPtr ParseCall(TokenCursor& in, ast::Path function) {
  return ParseCallNode(in, std::move(function), nullptr);
}

ExprPtr ParseExpressionText(std::string_view text) {
  TokenCursor in(text);
  ExprPtr expr = ParseExpression(in);
  in.Accept(";");
  in.ExpectEnd();
  return expr;
}

}  // namespace nq::sql
