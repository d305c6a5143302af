#include "sql/parser/cursor.h"

#include <algorithm>

#include "base/limits.h"

namespace nq::sql {
namespace {

std::string_view TakeWord(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(words.size(), word.size() + 1));
  return word;
}

}  // namespace

TokenCursor::TokenCursor(std::string_view text) : text_(text), tokens_(Tokenize(text)) {}

const Token& TokenCursor::Peek(size_t ahead) const {
  return tokens_[std::min(index_ + ahead, tokens_.size() - 1)];
}

const Token& TokenCursor::Next() {
  if (index_ + 1 == tokens_.size()) Unexpected();
  return tokens_[index_++];
}

bool TokenCursor::AtAny(std::initializer_list<std::string_view> words, size_t ahead) const {
  return std::find(words.begin(), words.end(), Peek(ahead).word) != words.end();
}

bool TokenCursor::Accept(std::string_view words) {
  size_t count = 0;
  for (; !words.empty(); ++count) {
    if (!At(TakeWord(words), count)) return false;
  }
  index_ += count;
  return true;
}

void TokenCursor::Expect(std::string_view words) {
  while (!words.empty()) {
    const std::string word(TakeWord(words));
    if (!Accept(word)) Expected(word[0] >= 'A' && word[0] <= 'Z' ? "keyword " + word : '"' + word + '"');
  }
}

void TokenCursor::ExpectEnd() const {
  if (!AtEnd()) Expected("end of input");
}

void TokenCursor::Expected(std::string_view what) const {
  Fail("Expected " + std::string(what) + " but got " + Describe(Peek()));
}

void TokenCursor::Unexpected() const { Fail("Unexpected " + Describe(Peek())); }

void TokenCursor::Fail(std::string_view message) const {
  if (Peek().kind == TokenKind::kError) message = Peek().value;
  throw QueryError("Syntax error: " + std::string(message), position())
      .With(AtEnd() ? Error::Code::kUnfinishedText : Error::Code::kNone);
}

void TokenCursor::CheckDepth(int depth) const {
  if (depth <= limits::kSqlDepth) return;
  throw QueryError(
      "The query is too deeply nested: the limit is " + std::to_string(limits::kSqlDepth) + " levels",
      position());
}

std::string TokenCursor::Describe(const Token& token) const {
  const std::string source(text_.substr(token.begin, token.end - token.begin));
  switch (token.kind) {
    case TokenKind::kIdentifier:
      return "identifier " + (token.word.empty() ? source : '"' + source + '"');
    case TokenKind::kKeyword:
      return "keyword " + token.word;
    case TokenKind::kInteger:
      return "integer literal \"" + source + '"';
    case TokenKind::kFloat:
      return "floating point literal \"" + source + '"';
    case TokenKind::kString:
      return "string literal " + source;
    case TokenKind::kBytes:
      return "bytes literal " + source;
    case TokenKind::kSymbol:
      return '"' + source + '"';
    default:
      return "end of script";
  }
}

}  // namespace nq::sql
