#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/text.h"
#include "sql/functions/function.h"
#include "sql/functions/signature_text.h"

namespace nq::sql {
namespace {

constexpr const char* kPage = "docs/functions.md";
constexpr std::string_view kTableHead = "| Function | Family | Signatures |\n|---|---|---|\n";

std::string Signatures(const Function& function) {
  if (!function.refusal.empty()) return fmt::format("**Refused**: it {}", function.refusal);
  std::vector<std::string> cells;
  for (const Signature& signature : function.signatures) {
    if (signature.hidden) continue;
    const std::string result = signature.compute_result ? "" : " → " + ParameterText(signature.result);
    std::string cell = fmt::format("`{}{}`", SignatureText(signature).substr(function.name.size()), result);
    if (std::find(cells.begin(), cells.end(), cell) == cells.end()) cells.push_back(std::move(cell));
  }
  return Join(cells, "<br>");
}

std::string Table() {
  std::string table(kTableHead);
  for (const Function* function : AllFunctions()) {
    if (function->name.starts_with('$')) continue;
    table += fmt::format("| `{}` | {} | {} |\n", function->name, function->family, Signatures(*function));
  }
  return table;
}

TEST(FunctionDocs, TableMatchesTheRegistry) {
  std::stringstream file;
  file << std::ifstream(kPage).rdbuf();
  const std::string page = file.str();
  const size_t start = page.find(kTableHead);
  ASSERT_NE(start, std::string::npos) << "run this from the project's root";
  const std::string current = page.substr(0, start) + Table();
  if (std::getenv("NEARQUERY_UPDATE_DOCS") != nullptr) {
    std::ofstream(kPage) << current;
    GTEST_SKIP() << "rewrote " << kPage;
  }
  EXPECT_TRUE(page == current) << kPage << " is stale: run ./dev docs";
}

TEST(FunctionRegistry, EverySignatureCanBeLowered) {
  for (const Function* function : AllFunctions()) {
    EXPECT_NE(function->signatures.empty(), function->refusal.empty()) << function->name;
    for (const Signature& signature : function->signatures)
      EXPECT_TRUE(signature.lower || signature.is_expanded) << SignatureText(signature);
  }
}

}  // namespace
}  // namespace nq::sql
