#include "formats/json/json_encoder.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "formats/bytes/byte_scan.h"
#include "formats/cells/column_view.h"
#include "types/json_text.h"

namespace nq::formats {
namespace {

constexpr size_t kLongestEscape = 6;
// A label is copied in pieces of this size.
constexpr size_t kLabelPiece = 16;

// How each byte is written inside a string.
class Escapes {
 public:
  Escapes() {
    for (size_t byte = 0; byte < entries_.size(); ++byte) {
      const std::string plain(1, static_cast<char>(byte));
      std::string text;
      AppendJsonString(plain, text);
      text = text.substr(1, text.size() - 2);
      // BigQuery's files can be pasted into HTML.
      if (plain == "<" || plain == ">" || plain == "&") text = fmt::format("\\u{:04x}", byte);
      entries_[byte].size = text.copy(entries_[byte].text, kLongestEscape);
    }
  }

  // `out` has room for kLongestEscape bytes.
  char* Write(char byte, char* out) const {
    const Entry& entry = entries_[static_cast<unsigned char>(byte)];
    std::memcpy(out, entry.text, kLongestEscape);
    return out + entry.size;
  }

 private:
  struct Entry {
    char text[kLongestEscape];
    uint16_t size;
  };

  std::array<Entry, 256> entries_ = {};
};

class JsonEncoder {
 public:
  explicit JsonEncoder(RowBuffer& out) : out_(out), escapes_(SharedEscapes()) {}

  // Sets each label to `"name":`.
  static void Label(std::vector<ColumnView>& columns) {
    for (ColumnView& column : columns) {
      RowBuffer label;
      JsonEncoder(label).AppendString(column.field->name);
      column.label = std::string(label.view()) + ':';
      column.label.reserve(column.label.size() + kLabelPiece);
      Label(column.fields);
    }
  }

  void AppendObject(const std::vector<ColumnView>& columns, size_t row) {
    char before = '{';
    for (const ColumnView& column : columns) {
      if (!column.lists && column.values.IsNull(row)) continue;
      const std::string_view label = column.label;
      char* next = out_.Reserve(1 + label.size() + kLabelPiece);
      *next++ = std::exchange(before, ',');
      for (size_t at = 0; at < label.size(); at += kLabelPiece)
        std::memcpy(next + at, label.data() + at, kLabelPiece);
      out_.Advance(next + label.size());
      if (column.lists) {
        AppendArray(column, row);
      } else {
        AppendValue(column, row);
      }
    }
    if (before == '{') out_.Append('{');
    out_.Append('}');
  }

 private:
  static const Escapes& SharedEscapes() {
    static const Escapes escapes;
    return escapes;
  }

  void AppendArray(const ColumnView& column, size_t row) {
    const engine::ListEntry items = column.Items(row);
    out_.Append('[');
    for (size_t i = 0; i < items.length; ++i) {
      if (i > 0) out_.Append(',');
      AppendValue(column, items.offset + i);
    }
    out_.Append(']');
  }

  [[gnu::always_inline]] void AppendValue(const ColumnView& column, size_t row) {
    if (HasShortText(column.kind)) {
      out_.Advance(WriteScalar(column.kind, column.values, row, out_.Reserve(kMaxScalarText + 2)));
    } else if (column.kind == TypeKind::kString) {
      AppendString(column.values.Get<std::string_view>(row));
    } else if (column.kind == TypeKind::kJson) {
      out_.Append(column.values.Get<std::string_view>(row));
    } else if (column.kind == TypeKind::kStruct) {
      AppendObject(column.fields, row);
    } else {
      AppendString(FileText(column, row));
    }
  }

  [[gnu::always_inline]] static char* WriteScalar(TypeKind kind, const engine::VectorReader& values,
                                                  size_t row, char* out) {
    const bool quoted =
        kind == TypeKind::kFloat64 ? !std::isfinite(values.Get<double>(row)) : kind != TypeKind::kBool;
    if (quoted) *out++ = '"';
    if (kind == TypeKind::kDatetime) {
      out = WriteDatetime(values.Get<int64_t>(row), 'T', out);
    } else if (kind == TypeKind::kInterval) {
      out = WriteIntervalIso(values.Get<Interval>(row), out);
    } else {
      out = WriteShortText(kind, values, row, out);
    }
    if (quoted) *out++ = '"';
    return out;
  }

  void AppendString(std::string_view text) {
    char* next = out_.Reserve(kLongestEscape * (text.size() + 1));
    *next++ = '"';
    const bool escaped = CopyAndFind(text, next, [](ByteVector bytes) {
      return (bytes < ' ') | (bytes == '"') | (bytes == '\\') | (bytes == '<') | (bytes == '>') |
             (bytes == '&');
    });
    if (escaped) {
      for (const char byte : text) next = escapes_.Write(byte, next);
    } else {
      next += text.size();
    }
    *next++ = '"';
    out_.Advance(next);
  }

  RowBuffer& out_;
  const Escapes& escapes_;
};

}  // namespace

void EncodeJsonLines(const engine::Batch& batch, const Schema& schema, RowBuffer& out) {
  std::vector<ColumnView> columns = ViewColumns(batch, schema);
  JsonEncoder::Label(columns);
  JsonEncoder encoder(out);
  const size_t rows = batch.rows();
  for (size_t row = 0; row < rows; ++row) {
    encoder.AppendObject(columns, row);
    out.Append('\n');
    out.EndRow();
  }
}

}  // namespace nq::formats
