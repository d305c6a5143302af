#include <algorithm>
#include <utility>

#include "base/text.h"
#include "sql/parser/outline.h"
#include "sql/parser/statement_parts.h"

namespace nq::sql {
namespace {

// Reads one script or one procedure's body, and knows which blocks and loops enclose its place.
class ScriptParser {
 public:
  explicit ScriptParser(TokenCursor& in) : in_(in) {}

  ast::Statements ParseAll() {
    ast::Statements statements;
    do {
      Append(statements, /*may_declare=*/true);
    } while (in_.Accept(";") && !in_.AtEnd());
    in_.ExpectEnd();
    return statements;
  }

  ast::Block ParseBlock(ast::Name label) {
    in_.Expect("BEGIN");
    ast::Block block{std::move(label), ParseBody(/*may_declare=*/true)};
    block.handler_position = in_.position();
    if (in_.Accept("EXCEPTION")) {
      if (in_.outline()) in_.outline()->choices.push_back({block.handler_position});
      in_.Expect("WHEN ERROR THEN");
      ++handlers_;
      block.handler = ParseBody();
      --handlers_;
    }
    in_.Expect("END");
    return block;
  }

 private:
  struct Enclosing {
    std::string label;
    bool is_loop = false;
  };

  ast::Statements ParseBody(bool may_declare = false) {
    ast::Statements statements;
    while (!in_.AtEnd() && !in_.AtAny({"END", "EXCEPTION", "ELSE", "ELSEIF", "WHEN", "UNTIL"})) {
      Append(statements, may_declare);
      in_.Expect(";");
    }
    return statements;
  }

  void Append(ast::Statements& statements, bool may_declare) {
    const TokenCursor::Nesting nesting(in_);
    ast::Statement statement{.position = in_.position(), .range = {in_.Peek().begin}};
    if (in_.At("DECLARE") && !(may_declare && (statements.empty() || statements.back().Is<ast::Declare>()))) {
      throw QueryError("Variable declarations are allowed only at the start of a block or script",
                       statement.position);
    }
    if (!ParseControl(statement) && !ParseSimple(statement) && !ParseDdl(in_, statement))
      ParseData(statement);
    statement.range.end = in_.consumed();
    if (in_.outline()) in_.outline()->statements.push_back(statement.position);
    statements.push_back(std::move(statement));
  }

  void ParseData(ast::Statement& statement) {
    if (AtQuery(in_)) {
      statement.node = ParseQuery(in_);
    } else if (AtDml(in_)) {
      statement.node = ParseDml(in_);
    } else if (in_.Accept("EXPORT TABLE")) {
      in_.Expect("METADATA FROM");
      statement.node = ast::ExportMetadata{ParsePath(in_)};
    } else if (in_.At("EXPORT") && in_.At("MODEL", 1)) {
      throw Unsupported("EXPORT MODEL", in_.position());
    } else if (in_.At("EXPORT")) {
      statement.node = ParseExportData(in_);
    } else {
      in_.Unexpected();
    }
  }

  // Statements that hold others.
  bool ParseControl(ast::Statement& statement) {
    if (in_.AtAny({"IF", "CASE"})) {
      statement.node = ParseBranch();
      return true;
    }
    const size_t word = in_.AtIdentifier() && in_.At(":", 1) ? 2 : 0;
    const bool is_loop = in_.AtAny({"LOOP", "WHILE", "REPEAT", "FOR"}, word);
    const bool is_block = in_.At("BEGIN", word) && !in_.AtAny({"TRANSACTION", ";"}, word + 1) &&
                          in_.Peek(word + 1).kind != TokenKind::kEnd;
    if (!is_loop && !is_block) return false;
    ast::Name label;
    if (word != 0) {
      label = ParseName(in_);
      in_.Next();
      if (FindEnclosing(label.text) != nullptr) {
        throw QueryError("Label " + label.text + " already exists", label.position);
      }
    }
    enclosing_.push_back({label.text, is_loop});
    if (is_loop) {
      statement.node = ParseLoop(label);
    } else {
      statement.node = ParseBlock(label);
    }
    enclosing_.pop_back();
    if (word != 0 && in_.AtIdentifier()) {
      const ast::Name end = ParseName(in_);
      if (!EqualsIgnoreCase(end.text, label.text)) {
        throw QueryError("Mismatched end label; expected " + label.text + ", got " + end.text, end.position);
      }
    }
    return true;
  }

  ast::Branch ParseBranch() {
    ast::Branch branch;
    const std::string word = in_.Next().word;
    if (word == "CASE") {
      if (!in_.At("WHEN")) branch.value = ParseExpression(in_);
      in_.Expect("WHEN");
    }
    do {
      ast::ExprPtr condition = ParseExpression(in_);
      in_.Expect("THEN");
      branch.arms.push_back({std::move(condition), ParseBody()});
    } while (in_.Accept(word == "CASE" ? "WHEN" : "ELSEIF"));
    branch.else_position = in_.position();
    if (in_.outline()) in_.outline()->choices.push_back(ArmsOf(branch));
    if (in_.Accept("ELSE")) branch.otherwise = ParseBody();
    in_.Expect("END " + word);
    return branch;
  }

  ast::Loop ParseLoop(ast::Name label) {
    ast::Loop loop{std::move(label)};
    const std::string word = in_.Next().word;
    if (word == "WHILE") loop.while_condition = ParseExpression(in_);
    if (word == "FOR") {
      loop.variable = ParseName(in_);
      in_.Expect("IN");
      loop.rows = ParseSubquery(in_);
    }
    if (word == "WHILE" || word == "FOR") in_.Expect("DO");
    loop.body = ParseBody();
    if (word == "REPEAT") {
      in_.Expect("UNTIL");
      loop.until_condition = ParseExpression(in_);
    }
    in_.Expect("END " + word);
    return loop;
  }

  bool ParseSimple(ast::Statement& statement) {
    if (in_.Accept("DECLARE")) {
      statement.node = ParseDeclare();
    } else if (in_.Accept("SET")) {
      statement.node = ParseSet();
    } else if (in_.AtAny({"BREAK", "LEAVE", "CONTINUE", "ITERATE"})) {
      statement.node = ParseJump();
    } else if (in_.Accept("RETURN")) {
      statement.node = ast::Jump{ast::Jump::kReturn};
    } else if (in_.At("RAISE")) {
      statement.node = ParseRaise();
    } else if (in_.Accept("CALL")) {
      statement.node = ParseCallStatement();
    } else if (in_.Accept("EXECUTE")) {
      statement.node = ParseExecute();
    } else if (in_.Accept("ASSERT")) {
      ast::Assert check{ParseExpression(in_)};
      if (in_.Accept("AS")) check.description = ParseStringLiteral(in_);
      statement.node = std::move(check);
    } else if (in_.AtAny({"BEGIN", "COMMIT", "ROLLBACK"})) {
      using Control = ast::TransactionControl;
      const std::string word = in_.Next().word;
      in_.Accept("TRANSACTION");
      statement.node = Control{word == "BEGIN"    ? Control::kBegin
                               : word == "COMMIT" ? Control::kCommit
                                                  : Control::kRollback};
    } else {
      return false;
    }
    return true;
  }

  ast::Declare ParseDeclare() {
    ast::Declare declare{ParseList(in_, ParseName)};
    if (!in_.At("DEFAULT")) declare.type = ParseType(in_);
    if (in_.Accept("DEFAULT")) declare.value = ParseExpression(in_);
    return declare;
  }

  ast::Set ParseSet() {
    ast::Set set{.tuple = in_.At("(")};
    if (set.tuple) {
      set.names = ParseNameList(in_);
    } else if (in_.AtIdentifier()) {
      set.names = {ParseName(in_)};
    } else {
      const ast::ExprPtr target = ParseComparand(in_);
      if (target->kind != ast::ExprKind::kSystemVariable) {
        throw QueryError("Only a script variable or a system variable can be set", target->position);
      }
      set.system = true;
      set.names = {{target->text, target->position}};
    }
    in_.Expect("=");
    set.value = ParseExpression(in_);
    return set;
  }

  const Enclosing* FindEnclosing(const std::string& label) const {
    const auto found = std::find_if(enclosing_.begin(), enclosing_.end(), [&](const Enclosing& outer) {
      return label.empty() ? outer.is_loop : EqualsIgnoreCase(outer.label, label);
    });
    return found == enclosing_.end() ? nullptr : &*found;
  }

  ast::Jump ParseJump() {
    const Token& token = in_.Next();
    ast::Jump jump{token.word == "BREAK" || token.word == "LEAVE" ? ast::Jump::kBreak : ast::Jump::kContinue};
    if (in_.AtIdentifier()) jump.label = ParseName(in_);
    const Enclosing* target = FindEnclosing(jump.label.text);
    if (target == nullptr) {
      throw QueryError(jump.label.text.empty()
                           ? token.word + " without label is only allowed inside of a loop body"
                           : "Invalid label: " + jump.label.text,
                       token.position);
    }
    if (jump.kind == ast::Jump::kContinue && !target->is_loop) {
      throw QueryError(token.word + " with label must refer to a loop", token.position);
    }
    return jump;
  }

  ast::Raise ParseRaise() {
    const Position position = in_.Next().position;
    if (in_.Accept("USING")) {
      in_.Expect("MESSAGE =");
      return {ParseExpression(in_)};
    }
    if (handlers_ == 0) {
      throw QueryError("Cannot re-raise an existing exception outside of an exception handler", position);
    }
    return {};
  }

  ast::CallProcedure ParseCallStatement() {
    ast::CallProcedure call{ParsePath(in_)};
    in_.Expect("(");
    if (!in_.At(")")) call.arguments = ParseList(in_, ParseExpression);
    if (!in_.Accept(")")) in_.Expected(R"x(")" or ",")x");
    return call;
  }

  ast::ExecuteImmediate ParseExecute() {
    in_.Expect("IMMEDIATE");
    ast::ExecuteImmediate execute{ParseExpression(in_)};
    if (in_.Accept("INTO")) execute.into = ParseList(in_, ParseName);
    if (in_.Accept("USING")) execute.arguments = ParseList(in_, ParseAliased);
    return execute;
  }

  TokenCursor& in_;
  std::vector<Enclosing> enclosing_;
  int handlers_ = 0;
};

}  // namespace

void ParseProcedureBody(TokenCursor& in) { ScriptParser(in).ParseBlock({}); }

ast::Statements ParseScript(std::string_view text) {
  TokenCursor in(text);
  return ScriptParser(in).ParseAll();
}

Outline OutlineOf(std::string_view script) {
  Outline outline;
  TokenCursor in(script);
  in.set_outline(&outline);
  ScriptParser(in).ParseAll();
  return outline;
}

}  // namespace nq::sql
