#include "types/json_text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/thread_context.h"
#include "types/text_form.h"

namespace nq {
namespace {

// The digits of a number without its sign, point, exponent and outer zeros.
std::string SignificantDigits(std::string_view number) {
  std::string digits;
  for (const char c : number.substr(0, number.find_first_of("eE"))) {
    if (c >= (digits.empty() ? '1' : '0') && c <= '9') digits += c;
  }
  return digits.substr(0, digits.find_last_not_of('0') + 1);
}

// Builds the stored form from the parser's events.
class Normalizer final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit Normalizer(WideNumbers wide_numbers) : wide_numbers_(wide_numbers) {}
  std::string Finish() { return std::move(open_.front().items); }

  bool null() override { return Add("null"); }
  bool boolean(bool value) override { return Add(value ? "true" : "false"); }
  bool number_integer(int64_t value) override { return Add(std::to_string(value)); }
  bool number_unsigned(uint64_t value) override { return Add(std::to_string(value)); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool number_float(double value, const std::string& written) override {
    if (wide_numbers_ == WideNumbers::kRefuse &&
        SignificantDigits(written) != SignificantDigits(Spell(WriteFloat64, value))) {
      throw QueryError(
          fmt::format("Input number: {} cannot round-trip through string representation", written));
    }
    AppendJsonDouble(value, Slot());
    return true;
  }

  bool string(std::string& value) override {
    AppendJsonString(value, Slot());
    return true;
  }

  bool start_object(size_t /*size*/) override { return Open(); }
  bool start_array(size_t /*size*/) override { return Open(); }

  bool key(std::string& name) override {
    open_.back().members.emplace_back(std::move(name), "");
    return true;
  }

  bool end_array() override {
    const std::string items = std::move(open_.back().items);
    open_.pop_back();
    Slot().append("[").append(items).append("]");
    return true;
  }

  bool end_object() override {
    auto members = std::move(open_.back().members);
    open_.pop_back();
    std::stable_sort(members.begin(), members.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    std::string& out = Slot();
    out += '{';
    for (size_t i = 0; i < members.size(); ++i) {
      if (i > 0 && members[i].first == members[i - 1].first) continue;
      if (i > 0) out += ',';
      AppendJsonString(members[i].first, out);
      out.append(":").append(members[i].second);
    }
    out += '}';
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // BigQuery reads JSON with the same library, and passes on its words from here.
    const std::string_view what = error.what();
    const size_t start = std::min(what.find("syntax error"), what.find("number overflow"));
    throw QueryError(fmt::format("{:.300}", what.substr(start == std::string_view::npos ? 0 : start)));
  }

 private:
  struct Container {
    std::string items;
    std::vector<std::pair<std::string, std::string>> members;
  };

  // Where the next value is to be appended.
  std::string& Slot() {
    ThreadContext::CheckCancelled();
    Container& top = open_.back();
    if (!top.members.empty()) return top.members.back().second;
    if (!top.items.empty()) top.items += ',';
    return top.items;
  }

  bool Add(std::string_view text) {
    Slot() += text;
    return true;
  }

  bool Open() {
    if (open_.size() > limits::kJsonDepth) {
      throw QueryError(
          fmt::format("Max nesting of {} has been exceeded while parsing JSON document", limits::kJsonDepth));
    }
    open_.emplace_back();
    return true;
  }

  WideNumbers wide_numbers_;
  std::vector<Container> open_{1};
};

}  // namespace

std::string NormalizeJson(std::string_view text, WideNumbers wide_numbers) {
  Normalizer normalizer(wide_numbers);
  nlohmann::json::sax_parse(text, &normalizer);
  return normalizer.Finish();
}

void AppendJsonString(std::string_view text, std::string& out) {
  constexpr std::string_view kShortEscaped = "\"\\\b\f\n\r\t";
  out += '"';
  size_t copied = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte >= ' ' && byte != '"' && byte != '\\') continue;
    out.append(text, copied, i - copied);
    copied = i + 1;
    if (const size_t index = kShortEscaped.find(text[i]); index != std::string_view::npos) {
      out += '\\';
      out += "\"\\bfnrt"[index];
    } else {
      out += fmt::format("\\u{:04x}", byte);
    }
  }
  out.append(text, copied);
  out += '"';
}

void AppendJsonDouble(double value, std::string& out) {
  std::string text = Spell(WriteFloat64, value);
  // JSON turns to an exponent one digit sooner.
  if (std::abs(value) >= 1e15 && std::abs(value) < 1e16) {
    char digits[kMaxScalarText];
    text.assign(digits, std::to_chars(digits, std::end(digits), value, std::chars_format::scientific).ptr);
  }
  out += text;
  if (text.find_first_of(".e") == std::string::npos) out += ".0";
}

}  // namespace nq
