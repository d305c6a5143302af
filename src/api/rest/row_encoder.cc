#include "api/rest/row_encoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "formats/bytes/byte_scan.h"
#include "formats/cells/column_view.h"
#include "types/json_text.h"

namespace nq::api {
namespace {

using formats::ColumnView;

std::vector<Selection> SelectAll(const Schema& schema) {
  std::vector<Selection> all;
  for (const Field& field : schema) all.push_back({all.size(), SelectAll(field.fields)});
  return all;
}

void Select(const Schema& schema, std::string_view path, std::vector<Selection>& selected) {
  const size_t dot = path.find('.');
  const auto index = FindField(schema, path.substr(0, dot));
  if (!index) throw Invalid(fmt::format("Selected non-existent field {}", path));
  auto entry = std::partition_point(selected.begin(), selected.end(),
                                    [&](const Selection& s) { return s.index < *index; });
  if (entry == selected.end() || entry->index != *index) entry = selected.insert(entry, {*index, {}});
  if (dot == std::string_view::npos) {
    entry->fields = SelectAll(schema[*index].fields);
  } else {
    Select(schema[*index].fields, path.substr(dot + 1), entry->fields);
  }
}

// The wire shows that a whole FLOAT64 is one: "1.0".
char* WriteFloat(double value, char* out) {
  char* end = WriteFloat64(value, out);
  const bool whole =
      std::isfinite(value) && std::none_of(out, end, [](char c) { return c == '.' || c == 'e'; });
  return whole ? end + std::string_view(".0").copy(end, 2) : end;
}

// A fraction of a second has six digits on the wire, as clients insist.
char* PadFraction(int64_t micros, char* end) {
  return micros % kMicrosPerSecond != 0 && micros % 1000 == 0 ? std::fill_n(end, 3, '0') : end;
}

class RowEncoder {
 public:
  RowEncoder(formats::RowBuffer& out, TimestampFormat timestamps) : out_(out), timestamps_(timestamps) {}

  void AppendRecord(const std::vector<ColumnView>& columns, const std::vector<Selection>& selected,
                    size_t row) {
    out_.Append(R"({"f":[)");
    for (const Selection& selection : selected) {
      out_.Append(&selection == selected.data() ? std::string_view(R"({"v":)")
                                                : std::string_view(R"(,{"v":)"));
      const ColumnView& column = columns[selection.index];
      if (column.lists) {
        AppendArray(column, selection, row);
      } else {
        AppendValue(column, selection, row);
      }
      out_.Append('}');
    }
    out_.Append("]}");
  }

 private:
  void AppendArray(const ColumnView& column, const Selection& selection, size_t row) {
    const engine::ListEntry items = column.Items(row);
    out_.Append('[');
    for (size_t i = 0; i < items.length; ++i) {
      out_.Append(i == 0 ? R"({"v":)" : R"(,{"v":)");
      AppendValue(column, selection, items.offset + i);
      out_.Append('}');
    }
    out_.Append(']');
  }

  void AppendValue(const ColumnView& column, const Selection& selection, size_t row) {
    if (column.values.IsNull(row)) {
      out_.Append("null");
    } else if (formats::HasShortText(column.kind) || column.kind == TypeKind::kRange) {
      char* next = out_.Reserve(2 * kMaxScalarText);
      *next++ = '"';
      next = column.kind == TypeKind::kRange ? WriteRange(column, row, next)
                                             : WriteScalar(column.kind, column.values, row, next);
      *next++ = '"';
      out_.Advance(next);
    } else if (column.kind == TypeKind::kStruct) {
      AppendRecord(column.fields, selection.fields, row);
    } else if (column.kind == TypeKind::kString) {
      AppendString(column.values.Get<std::string_view>(row));
    } else {
      AppendString(formats::FileText(column, row));
    }
  }

  void AppendString(std::string_view text) {
    char* next = out_.Reserve(text.size() + 2);
    const bool escaped = formats::CopyAndFind(text, next + 1, [](formats::ByteVector bytes) {
      return (bytes < ' ') | (bytes == '"') | (bytes == '\\');
    });
    if (!escaped) {
      next[0] = next[text.size() + 1] = '"';
      out_.Advance(next + text.size() + 2);
      return;
    }
    quoted_.clear();
    AppendJsonString(text, quoted_);
    out_.Append(quoted_);
  }

  char* WriteScalar(TypeKind kind, const engine::VectorReader& values, size_t row, char* out) const {
    if (kind == TypeKind::kFloat64) return WriteFloat(values.Get<double>(row), out);
    if (kind < TypeKind::kTime || kind > TypeKind::kTimestamp)
      return formats::WriteShortText(kind, values, row, out);
    const auto micros = values.Get<int64_t>(row);
    if (kind == TypeKind::kTime) return PadFraction(micros, WriteTime(micros, out));
    if (kind == TypeKind::kDatetime) return PadFraction(micros, WriteDatetime(micros, 'T', out));
    if (timestamps_ == TimestampFormat::kMicros) return WriteInt64(micros, out);
    if (timestamps_ == TimestampFormat::kSeconds) return WriteNumeric({Int128{micros} * 1000}, out);
    out = PadFraction(micros, WriteDatetime(micros, 'T', out));
    *out = 'Z';
    return out + 1;
  }

  char* WriteRange(const ColumnView& column, size_t row, char* out) const {
    for (const size_t index : {0, 1}) {
      const engine::VectorReader bound = column.values.field(index);
      out = fmt::format_to(out, "{}{}", index == 0 ? "[" : ", ", bound.IsNull(row) ? "UNBOUNDED" : "");
      if (!bound.IsNull(row)) out = WriteScalar(column.field->range_element, bound, row, out);
    }
    *out = ')';
    return out + 1;
  }

  formats::RowBuffer& out_;
  TimestampFormat timestamps_;
  std::string quoted_;
};

}  // namespace

std::vector<Selection> Selection::Parse(const Schema& schema, const std::string& paths) {
  if (paths.empty()) return SelectAll(schema);
  std::vector<Selection> selected;
  for (const std::string& path : Split(paths, ',')) Select(schema, TrimSpace(path), selected);
  return selected;
}

Schema SelectedSchema(const Schema& schema, const std::vector<Selection>& selected) {
  Schema kept;
  for (const Selection& selection : selected) {
    kept.push_back(schema[selection.index]);
    kept.back().fields = SelectedSchema(schema[selection.index].fields, selection.fields);
  }
  return kept;
}

formats::RowBuffer EncodeRows(const engine::Batch& batch, const Schema& schema,
                              const std::vector<Selection>& selected, TimestampFormat timestamps) {
  constexpr size_t kTypicalCellBytes = 24;
  const size_t rows = batch.rows();
  formats::RowBuffer out(rows * selected.size() * kTypicalCellBytes + 2 * kMaxScalarText);
  const std::vector<ColumnView> columns = formats::ViewColumns(batch, schema);
  RowEncoder encoder(out, timestamps);
  for (size_t row = 0; row < rows; ++row) {
    out.Append(',');
    encoder.AppendRecord(columns, selected, row);
    out.EndRow();
  }
  return out;
}

}  // namespace nq::api
