#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/duration.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/timestamp.pb.h>
#include <google/protobuf/unknown_field_set.h>
#include <google/protobuf/wrappers.pb.h>

#include <deque>
#include <utility>

#include "base/text.h"
#include "formats/arrow/to_arrow.h"
#include "formats/cells/typed_values.h"
#include "formats/json/json_rows.h"
#include "formats/storage_api/appended_rows.h"
#include "formats/storage_api/proto_values.h"

namespace nq::formats {
namespace {

namespace protobuf = google::protobuf;
using engine::VectorWriter;
using protobuf::FieldDescriptor;
using protobuf::Message;

// The option google.cloud.bigquery.storage.v1.column_name, for a column whose name no protobuf field can
// have.
std::string ColumnNameOf(const FieldDescriptor& field) {
  constexpr int kColumnNameOption = 454943157;
  protobuf::UnknownFieldSet options;
  if (options.ParseFromString(field.options().SerializeAsString())) {
    for (int i = 0; i < options.field_count(); ++i) {
      const protobuf::UnknownField& option = options.field(i);
      if (option.number() == kColumnNameOption &&
          option.type() == protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
        return std::string(option.length_delimited());
    }
  }
  return std::string(field.name());
}

std::vector<std::string> ColumnNamesOf(const protobuf::Descriptor& type) {
  std::vector<std::string> names;
  names.reserve(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) names.push_back(ColumnNameOf(*type.field(i)));
  return names;
}

// Rows are read as proto2, whatever the writer's syntax.
void DropProto3Marks(protobuf::DescriptorProto& type) {
  for (protobuf::FieldDescriptorProto& field : *type.mutable_field()) field.clear_proto3_optional();
  for (protobuf::DescriptorProto& nested : *type.mutable_nested_type()) DropProto3Marks(nested);
}

struct FirstError final : protobuf::DescriptorPool::ErrorCollector {
  void RecordError(absl::string_view /*file*/, absl::string_view element, const Message* /*descriptor*/,
                   ErrorLocation /*location*/, absl::string_view message) override {
    if (text.empty()) text = fmt::format("{}: {}", element, message);
  }
  std::string text;
};

const protobuf::Descriptor& BuildType(std::string_view descriptor, protobuf::DescriptorPool& pool) {
  protobuf::FileDescriptorProto file;
  file.set_name("writer_schema.proto");
  for (const protobuf::Descriptor* known :
       {protobuf::Timestamp::descriptor(), protobuf::Duration::descriptor(),
        protobuf::Int64Value::descriptor()}) {
    protobuf::FileDescriptorProto imported;
    known->file()->CopyTo(&imported);
    file.add_dependency(pool.BuildFile(imported)->name());
  }
  protobuf::DescriptorProto& type = *file.add_message_type();
  if (!type.ParseFromString(descriptor)) throw Invalid("Invalid proto schema.");
  if (type.name().empty()) type.set_name("Row");
  DropProto3Marks(type);
  FirstError error;
  const protobuf::FileDescriptor* built = pool.BuildFileCollectingErrors(file, &error);
  if (built == nullptr) throw Invalid("Invalid proto schema: " + error.text);
  return *built->message_type(0);
}

// A column, or a field of one, and the protobuf field that fills it.
struct Member {
  // Returns false, having stored nothing, if the message has no value for it.
  bool Put(const Message& message, VectorWriter& out, size_t row) const {
    if (field == nullptr) return false;
    if (!field->is_repeated()) {
      if (!message.GetReflection()->HasField(message, field) && !field->has_default_value()) return false;
      put(message, 0, out, row);
      return true;
    }
    const int count = message.GetReflection()->FieldSize(message, field);
    if (count == 0) return false;
    const size_t first = out.AppendList(row, count);
    VectorWriter elements = out.elements();
    for (int i = 0; i < count; ++i) put(message, i, elements, first + i);
    return true;
  }

  void PutAbsent(VectorWriter& out, size_t row) const {
    if (column->mode == Mode::kRequired) throw RequiredFieldMissing(path);
    SetAbsent(*column, out, row);
  }

  const Field* column;
  std::string path;
  const FieldDescriptor* field = nullptr;
  PutProtoValue put;
};

class ProtoRows final : public AppendedRows {
 public:
  ProtoRows(const Schema& columns, const std::vector<Member>& members, const Message& prototype,
            const std::vector<std::string_view>& messages, MissingValues missing)
      : AppendedRows(columns, static_cast<int64_t>(messages.size())),
        members_(members),
        messages_(messages),
        defaults_(std::move(missing.defaults)),
        message_(prototype.New()) {
    for (const Field& column : columns)
      takes_default_.push_back(!column.default_expression.empty() && missing.take_default(column.name));
  }

 private:
  std::optional<engine::Batch> Decode(int64_t first, size_t count) override {
    engine::Batch batch(TypesOf(schema()));
    std::vector<VectorWriter> writers;
    writers.reserve(members_.size());
    for (size_t i = 0; i < members_.size(); ++i) writers.push_back(batch.writer(i));
    std::vector<Block::Cell> defaulted;
    for (size_t row = 0; row < count; ++row) {
      TryRow(first + static_cast<int64_t>(row), [&] {
        if (!message_->ParsePartialFromString(messages_[first + row]))
          throw Invalid("The row is not a valid protobuf message.");
        for (size_t i = 0; i < members_.size(); ++i) {
          if (members_[i].Put(*message_, writers[i], row)) continue;
          takes_default_[i] ? defaulted.push_back({row, i}) : members_[i].PutAbsent(writers[i], row);
        }
      });
    }
    if (!faults().empty()) return std::nullopt;
    batch.set_rows(count);
    FillDefaults(schema(), defaulted, defaults_, batch);
    return batch;
  }

  const std::vector<Member>& members_;
  const std::vector<std::string_view>& messages_;
  const DefaultValues defaults_;
  const std::unique_ptr<Message> message_;
  std::vector<bool> takes_default_;
};

class ProtoDecoder final : public RowDecoder {
 public:
  ProtoDecoder(std::string_view descriptor, const Schema& table) {
    const protobuf::Descriptor& type = BuildType(descriptor, pool_);
    columns_ = ColumnsNamed(table, ColumnNamesOf(type), "");
    members_ = MembersOf(type, columns_, "");
    prototype_ = factory_.GetPrototype(&type);
  }

  std::unique_ptr<AppendedRows> Open(const std::vector<std::string_view>& messages,
                                     MissingValues missing) const override {
    return std::make_unique<ProtoRows>(columns_, members_, *prototype_, messages, std::move(missing));
  }

 private:
  std::vector<Member> MembersOf(const protobuf::Descriptor& type, const Schema& columns,
                                const std::string& parent) {
    const std::vector<std::string> names = ColumnNamesOf(type);
    ColumnsNamed(columns, names, parent);
    const auto positions = MatchFields(columns, names, {}, parent);
    std::vector<Member> members;
    for (const Field& column : columns) {
      const std::optional<size_t> position = positions[members.size()];
      Member& member = members.emplace_back(&column, ChildPath(parent, column.name));
      if (!position) continue;
      const FieldDescriptor& field = *(member.field = type.field(static_cast<int>(*position)));
      const bool has_parts = column.kind == TypeKind::kStruct || column.kind == TypeKind::kRange;
      if (field.is_repeated() != (column.mode == Mode::kRepeated) ||
          (has_parts && field.message_type() == nullptr))
        ThrowProtoMismatch(field, column, member.path);
      member.put = has_parts ? Record(field, column, member.path) : ProtoScalar(field, column, member.path);
    }
    return members;
  }

  PutProtoValue Record(const FieldDescriptor& field, const Field& column, const std::string& path) {
    const Schema& parts = column.kind == TypeKind::kRange
                              ? range_ends_.emplace_back(WithRangesAsStructs({column})[0].fields)
                              : column.fields;
    return [&field, &column, path, members = MembersOf(*field.message_type(), parts, path)](
               const Message& message, int index, VectorWriter& out, size_t row) {
      const protobuf::Reflection& reflection = *message.GetReflection();
      const Message& record = field.is_repeated() ? reflection.GetRepeatedMessage(message, &field, index)
                                                  : reflection.GetMessage(message, &field);
      for (size_t i = 0; i < members.size(); ++i) {
        VectorWriter part = out.field(i);
        if (!members[i].Put(record, part, row)) members[i].PutAbsent(part, row);
      }
      if (column.kind == TypeKind::kRange)
        CheckRange(engine::VectorReader(out.handle()), row, column.range_element, path);
    };
  }

  protobuf::DescriptorPool pool_;
  protobuf::DynamicMessageFactory factory_;
  Schema columns_;
  std::deque<Schema> range_ends_;
  std::vector<Member> members_;
  const Message* prototype_ = nullptr;
};

}  // namespace

std::unique_ptr<RowDecoder> ProtoRowDecoder(std::string_view descriptor, const Schema& table) {
  return std::make_unique<ProtoDecoder>(descriptor, table);
}

}  // namespace nq::formats
