#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <utility>

#include "base/text.h"
#include "formats/arrow/from_arrow.h"
#include "formats/arrow/to_arrow.h"
#include "formats/bytes/text_stream.h"
#include "formats/cells/column_view.h"
#include "formats/cells/typed_values.h"
#include "formats/storage_api/appended_rows.h"

namespace nq::formats {
namespace {

template <typename T>
T Parsed(std::string_view what, arrow::Result<T> result) {
  if (!result.ok())
    throw Invalid(fmt::format("Invalid Arrow {}: {}", what, Excerpt(result.status().message())));
  return std::move(result).ValueUnsafe();
}

// A copy, as Arrow wants its buffers aligned.
arrow::io::BufferReader BufferReaderOf(std::string_view bytes) {
  return arrow::io::BufferReader(arrow::Buffer::FromString(std::string(bytes)));
}

// A file may have fields that its table lacks, and shapes that are read as others. A writer may not.
Schema MatchStrictly(const arrow::FieldVector& fields, const Schema& table, const std::string& parent) {
  std::vector<std::string> names;
  for (const auto& field : fields) names.push_back(field->name());
  Schema columns = ColumnsNamed(table, names, parent);
  for (size_t i = 0; i < columns.size(); ++i) {
    const Field& column = columns[i];
    const std::string path = ChildPath(parent, column.name);
    const arrow::DataType& outer = *fields[i]->type();
    const bool is_list = outer.id() == arrow::Type::LIST;
    const arrow::DataType& type = is_list ? *outer.field(0)->type() : outer;
    const bool is_struct = type.id() == arrow::Type::STRUCT;
    if (is_list != (column.mode == Mode::kRepeated) || is_struct != (column.kind == TypeKind::kStruct) ||
        type.id() == arrow::Type::NA || arrow::is_large_binary_like(type.id()) ||
        (!is_struct && arrow::is_nested(type.id()))) {
      throw Invalid(
          fmt::format("The Arrow field {} has the type {}, which does not match the BigQuery type {}.", path,
                      Excerpt(outer.ToString()), column.type().ToString()));
    }
    if (is_struct) MatchStrictly(type.fields(), column.fields, path);
  }
  return columns;
}

void CheckLength(const Field& field, std::string_view value, const std::string& path) {
  if (std::cmp_greater(field.kind == TypeKind::kString ? Utf8Length(value) : value.size(), *field.max_length))
    throw Invalid(fmt::format("Field '{}' is longer than {}({}) allows.", path, KindName(field.kind),
                              *field.max_length));
}

void CheckRow(const std::vector<ColumnView>& columns, size_t row, const std::string& parent) {
  for (const ColumnView& column : columns) {
    const Field& field = *column.field;
    if (field.mode == Mode::kRequired && column.values.IsNull(row))
      throw RequiredFieldMissing(ChildPath(parent, field.name));
    if (column.kind != TypeKind::kStruct && column.kind != TypeKind::kRange && !field.max_length) continue;
    const std::string path = ChildPath(parent, field.name);
    const engine::ListEntry items = column.lists ? column.Items(row) : engine::ListEntry{row, 1};
    for (size_t item = items.offset; item < items.offset + items.length; ++item) {
      if (column.values.IsNull(item)) continue;
      if (column.kind == TypeKind::kRange) CheckRange(column.values, item, field.range_element, path);
      if (field.max_length) CheckLength(field, column.values.Get<std::string_view>(item), path);
      CheckRow(column.fields, item, path);
    }
  }
}

class ArrowRows final : public AppendedRows {
 public:
  ArrowRows(const Schema& columns, const ArrowConverter& converter, std::shared_ptr<arrow::RecordBatch> rows)
      : AppendedRows(columns, rows->num_rows()), converter_(converter), rows_(std::move(rows)) {}

 private:
  engine::Batch Convert(int64_t first, size_t count) const {
    std::vector<engine::Batch> batches;
    converter_.Convert(rows_->Slice(first, static_cast<int64_t>(count)), TypesOf(schema()), batches);
    const std::vector<ColumnView> columns = ViewColumns(batches.at(0), schema());
    for (size_t row = 0; row < count; ++row) CheckRow(columns, row, "");
    return std::move(batches[0]);
  }

  std::optional<engine::Batch> Decode(int64_t first, size_t count) override {
    try {
      return Convert(first, count);
    } catch (const Error&) {
      // Columns are converted whole, so only a second pass can tell which rows are bad.
      for (int64_t row = first; std::cmp_less(row - first, count); ++row)
        TryRow(row, [&] { Convert(row, 1); });
      if (faults().empty()) throw;
      return std::nullopt;
    }
  }

  const ArrowConverter& converter_;
  std::shared_ptr<arrow::RecordBatch> rows_;
};

class ArrowDecoder final : public RowDecoder {
 public:
  ArrowDecoder(std::shared_ptr<arrow::Schema> writer, const Schema& table)
      : writer_(std::move(writer)),
        as_converted_(MatchStrictly(writer_->fields(), WithRangesAsStructs(table), "")),
        columns_(ColumnsNamed(table, writer_->field_names(), "")),
        converter_(writer_->fields(), as_converted_, options_) {}

  std::unique_ptr<AppendedRows> Open(const std::vector<std::string_view>& messages,
                                     MissingValues /*missing*/) const override {
    arrow::io::BufferReader in = BufferReaderOf(messages.at(0));
    const arrow::ipc::DictionaryMemo no_dictionaries;
    arrow::ipc::IpcReadOptions options;
    options.memory_pool = ReadingPool();
    options.use_threads = false;
    const auto message = Parsed("record batch", arrow::ipc::ReadMessage(&in));
    if (!message) throw Invalid("Rows must be specified.");
    auto rows =
        Parsed("record batch", arrow::ipc::ReadRecordBatch(*message, writer_, &no_dictionaries, options));
    if (const arrow::Status status = rows->ValidateFull(); !status.ok()) Parsed<int>("record batch", status);
    return std::make_unique<ArrowRows>(columns_, converter_, std::move(rows));
  }

 private:
  const ReadOptions options_{.format = SourceFormat::kParquet};
  const std::shared_ptr<arrow::Schema> writer_;
  const Schema as_converted_;
  const Schema columns_;
  const ArrowConverter converter_;
};

}  // namespace

std::unique_ptr<RowDecoder> ArrowRowDecoder(std::string_view schema, const Schema& table) {
  arrow::io::BufferReader in = BufferReaderOf(schema);
  arrow::ipc::DictionaryMemo dictionaries;
  return std::make_unique<ArrowDecoder>(Parsed("schema", arrow::ipc::ReadSchema(&in, &dictionaries)), table);
}

}  // namespace nq::formats
