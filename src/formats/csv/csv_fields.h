#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nq::formats {

struct CsvField {
  std::string_view text;  // without its quotes
  bool quoted;
};

enum class CsvFault { kNone, kMissingCloseQuote, kDataAfterCloseQuote };

// Cuts one record into fields. Thread-safe.
class CsvSplitter {
 public:
  CsvSplitter(std::string delimiter, std::optional<char> quote)
      : delimiter_(std::move(delimiter)), quote_(quote) {}

  // Replaces `fields` with views of the record, in which it rewrites doubled quotes as single ones. After a
  // fault they are the fields before the faulty one.
  CsvFault Split(char* begin, char* end, std::vector<CsvField>& fields) const {
    fields.clear();
    for (char* next = begin;; next += delimiter_.size()) {
      char* const start = next;
      if (next != end && *next == quote_) {
        char* text_end = nullptr;
        next = Unquote(start + 1, end, text_end);
        if (next == nullptr) return CsvFault::kMissingCloseQuote;
        if (next != end && !std::string_view(next, end).starts_with(delimiter_))
          return CsvFault::kDataAfterCloseQuote;
        fields.push_back({{start + 1, text_end}, true});
      } else {
        next = FindDelimiter(start, end);
        fields.push_back({{start, next}, false});
      }
      if (next == end) return CsvFault::kNone;
    }
  }

 private:
  char* FindDelimiter(char* begin, char* end) const {
    const std::string_view rest(begin, end);
    const size_t found = delimiter_.size() == 1 ? rest.find(delimiter_[0]) : rest.find(delimiter_);
    return found == std::string_view::npos ? end : begin + found;
  }

  // Returns the place after the closing quote, or null if there is none.
  char* Unquote(char* next, char* end, char*& text_end) const {
    text_end = next;
    while (true) {
      auto* quote = static_cast<char*>(std::memchr(next, *quote_, end - next));
      if (quote == nullptr) return nullptr;
      if (text_end != next) std::memmove(text_end, next, quote - next);
      text_end += quote - next;
      if (quote + 1 == end || quote[1] != *quote_) return quote + 1;
      *text_end++ = *quote_;
      next = quote + 2;
    }
  }

  std::string delimiter_;
  std::optional<char> quote_;
};

}  // namespace nq::formats
