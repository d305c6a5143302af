#include "cli/shell.h"

#include <fmt/format.h>

#include <cstdio>

#include "api/server.h"
#include "base/error.h"
#include "base/json_fields.h"
#include "base/terminal_text.h"
#include "base/text.h"
#include "cli/flags.h"
#include "cli/line_editor.h"
#include "cli/result_printer.h"
#include "cli/runner.h"
#include "sql/parser/lexer.h"
#include "sql/parser/statement.h"

namespace nq::cli {
namespace {

constexpr std::string_view kHelp =
    R"(End a statement with a semicolon. Ctrl-C cancels it; Ctrl-R searches the history.
  \d                 list the datasets
  \d DATASET         list its tables
  \d DATASET.TABLE   list its columns
  \f table|csv|json  set the format of results
  \q                 quit (or Ctrl-D)
)";

// Whether the text ends in a semicolon that is outside strings, comments and blocks such as BEGIN ... END.
// Text with an error that more input cannot mend is complete too.
bool IsComplete(const std::string& text) {
  const std::vector<sql::Token> tokens = sql::Tokenize(text);
  if (const sql::Token& last = tokens.back(); last.kind == sql::TokenKind::kError) {
    return !last.value.starts_with("Unclosed comment") && !last.value.starts_with("Unclosed triple") &&
           TrimSpace(text).ends_with(';');
  }
  if (tokens.size() < 2 || tokens[tokens.size() - 2].word != ";") return false;
  try {
    sql::ParseScript(text);
    return true;
  } catch (const Error& error) {
    return error.code != Error::Code::kUnfinishedText;
  }
}

class Listing {
 public:
  Listing(const Runner& runner, const std::vector<std::string>& columns)
      : printer_(runner.format(), TextColumns(columns)) {}

  void Add(const std::vector<std::string>& cells) {
    Json row;
    for (const std::string& cell : cells) row["f"].push_back({{"v", cell}});
    printer_.Add(row);
  }
  void AddFields(const Schema& fields, const std::string& prefix) {
    for (const Field& field : fields) {
      Add({prefix + field.name, std::string(RestTypeName(field.kind)), std::string(ModeName(field.mode)),
           field.description});
      AddFields(field.fields, prefix + field.name + ".");
    }
  }
  void Finish() const { printer_.Finish(); }

 private:
  static Schema TextColumns(const std::vector<std::string>& names) {
    Schema schema;
    for (const std::string& name : names) schema.push_back({.name = name});
    return schema;
  }

  ResultPrinter printer_;
};

void Describe(const Runner& runner, const std::string& name) {
  const RestClient::Parameters all = {{"maxResults", "1000000"}};
  const auto get = [&](const std::string& path) { return runner.client().Get(runner.project(), path, all); };
  const size_t dot = name.find('.');
  const std::string tables = "datasets/" + api::PercentEncode(name.substr(0, dot)) + "/tables";
  if (name.empty()) {
    const Json reply = get("datasets");
    Listing listing(runner, {"dataset", "location"});
    for (const Json& item : ArrayOrEmpty(reply, "datasets"))
      listing.Add({RequireString(item["datasetReference"], "datasetId"), RequireString(item, "location")});
    listing.Finish();
  } else if (dot == std::string::npos) {
    const Json reply = get(tables);
    Listing listing(runner, {"table", "type"});
    for (const Json& item : ArrayOrEmpty(reply, "tables"))
      listing.Add({RequireString(item["tableReference"], "tableId"), RequireString(item, "type")});
    listing.Finish();
  } else {
    const Json reply = get(tables + "/" + api::PercentEncode(name.substr(dot + 1)));
    Listing listing(runner, {"column", "type", "mode", "description"});
    listing.AddFields(SchemaFromJson(ObjectOrEmpty(reply, "schema")), "");
    listing.Finish();
  }
}

void RunCommand(Runner& runner, std::string_view line) {
  const std::string_view command = line.substr(0, line.find(' '));
  const std::string argument(TrimSpace(line.substr(command.size())));
  try {
    if (command == "\\d") return Describe(runner, argument);
    if (command == "\\f" && (argument == "table" || argument == "csv" || argument == "json"))
      return runner.set_format(argument);
    fmt::print(stderr, "{}", kHelp);
  } catch (const Error& error) {
    fmt::print(stderr, "Error: {}\n", EscapeControls(error.message));
  }
}

}  // namespace

void RunShell(LineEditor& editor, Runner& runner) {
  runner.StartSession();
  fmt::print(stderr, "Nearquery {}. \\? gives help.\n", Version());
  const std::string prompt =
      runner.project() + (runner.dataset().empty() ? "" : "." + runner.dataset()) + "> ";
  const std::string more = fmt::format("{:>{}}", "-> ", prompt.size());
  std::string text;
  for (std::string line;; std::fflush(stdout)) {
    const LineEditor::Event event = editor.Read(text.empty() ? prompt : more, line);
    if (event == LineEditor::Event::kEnd) return;
    text = event == LineEditor::Event::kLine ? text.append(line) : "";
    const std::string entry(TrimSpace(text));
    if (entry == "\\q" || entry == "quit" || entry == "exit") return;
    const bool is_command = entry.starts_with('\\') || entry == "help";
    if (entry.empty()) text.clear();
    if (!is_command && !IsComplete(entry)) continue;
    text.clear();
    editor.Remember(entry);
    if (is_command) {
      RunCommand(runner, entry);
    } else {
      runner.Run(entry);
    }
  }
}

}  // namespace nq::cli
