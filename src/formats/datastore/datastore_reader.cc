#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "formats/datastore/datastore_entity.h"
#include "formats/format.h"

namespace nq::formats {
namespace {

using engine::VectorWriter;

// All that the entities hold under one property name. A property with values of several types becomes a
// record with a field for each, and `provided`, which names the one that is set.
struct Column {
  struct Variant {
    std::string_view type;
    TypeKind kind;
    std::vector<Column> members;
  };

  std::string name;
  bool repeated = false;
  std::vector<Variant> variants;
};

template <typename T, typename Key>
T& FindOrAdd(std::vector<T>& list, Key T::* key, const Key& value) {
  const auto found =
      std::find_if(list.begin(), list.end(), [&](const T& entry) { return entry.*key == value; });
  if (found != list.end()) return *found;
  if (list.size() == limits::kColumns)
    throw Invalid(fmt::format("The entities have more than {} properties.", limits::kColumns));
  list.emplace_back().*key = value;
  return list.back();
}

// An entity with no properties is NULL, as a record cannot be empty.
bool IsNull(const Property& property) {
  return property.type.empty() || (property.type == "entity" && property.members.empty());
}

void See(const std::vector<Property>& properties, std::vector<Column>& columns) {
  for (const Property& property : properties) {
    Column& column = FindOrAdd(columns, &Column::name, property.name);
    column.repeated |= property.multiple;
    if (IsNull(property)) continue;
    Column::Variant& variant = FindOrAdd(column.variants, &Column::Variant::type, property.type);
    variant.kind = property.members.empty() ? property.scalar.type().kind() : TypeKind::kStruct;
    See(property.members, variant.members);
  }
}

Schema SchemaOf(const std::vector<Column>& columns) {
  Schema schema;
  for (const Column& column : columns) {
    Schema variants;
    for (const Column::Variant& variant : column.variants) {
      variants.push_back(
          {.name = std::string(variant.type), .kind = variant.kind, .fields = SchemaOf(variant.members)});
    }
    Field field = variants.size() == 1 ? variants[0] : Field();
    if (variants.size() > 1) {
      variants.push_back({.name = "provided"});
      field = {.kind = TypeKind::kStruct, .fields = variants};
    }
    field.name = column.name;
    std::replace(field.name.begin(), field.name.end(), '.', '_');
    field.mode = column.repeated ? Mode::kRepeated : Mode::kNullable;
    schema.push_back(std::move(field));
  }
  return schema;
}

void Write(const Column& column, const std::vector<Property>& properties, VectorWriter out, size_t row);

void WriteVariant(const Column::Variant& variant, const Property& value, VectorWriter out, size_t row) {
  if (variant.type != value.type) return out.SetNull(row);
  if (variant.members.empty()) return out.SetValue(row, value.scalar);
  for (size_t i = 0; i < variant.members.size(); ++i)
    Write(variant.members[i], value.members, out.field(i), row);
}

void WriteValue(const Column& column, const Property& value, VectorWriter out, size_t row) {
  if (column.variants.empty()) return out.SetNull(row);
  if (column.variants.size() == 1) return WriteVariant(column.variants[0], value, out, row);
  for (size_t i = 0; i < column.variants.size(); ++i)
    WriteVariant(column.variants[i], value, out.field(i), row);
  out.field(column.variants.size()).Set(row, value.type);
}

void Write(const Column& column, const std::vector<Property>& properties, VectorWriter out, size_t row) {
  std::vector<const Property*> values;
  for (const Property& property : properties) {
    if (property.name == column.name && !IsNull(property)) values.push_back(&property);
  }
  if (column.repeated) {
    size_t next = out.AppendList(row, values.size());
    for (const Property* value : values) WriteValue(column, *value, out.elements(), next++);
  } else if (values.empty()) {
    out.SetNull(row);
  } else {
    WriteValue(column, *values.back(), out, row);
  }
}

void Project(const std::vector<std::string>& wanted, std::vector<Column>& columns) {
  if (wanted.empty()) return;
  for (const std::string& name : wanted) {
    if (std::none_of(columns.begin(), columns.end(),
                     [&](const Column& column) { return column.name == name; })) {
      throw Invalid(fmt::format("The projection field '{}' is not a property of the Datastore backup", name));
    }
  }
  std::erase_if(columns, [&](const Column& column) {
    return column.name != "__key__" && std::find(wanted.begin(), wanted.end(), column.name) == wanted.end();
  });
}

class Datastore final : public Format {
 public:
  // Entities have no declared schema, so this reads all of them once.
  Datastore(const InputFiles& input, const ReadOptions& options) {
    for (const InputFile& file : input.files) {
      InFile(file, [&] {
        LogReader log(file.open());
        while (const std::optional<std::string> record = log.Next()) See(ParseEntity(*record), columns_);
      });
    }
    if (columns_.empty()) throw Invalid("The Datastore backup holds no entities");
    Project(options.projection_fields, columns_);
    std::stable_partition(columns_.begin(), columns_.end(),
                          [](const Column& column) { return column.name != "__key__"; });
    schema_ = SchemaOf(columns_);
  }

  const Schema& columns() const override { return schema_; }

  BlockCutter Open(const InputFile& file, const std::vector<Type>& types) override {
    return [this, log = LogReader(file.open()), &types]() mutable -> BlockTask {
      std::vector<std::string> records;
      for (size_t bytes = 0; records.size() < engine::Batch::kCapacity && bytes < 4 * limits::kMiB;) {
        std::optional<std::string> record = log.Next();
        if (!record) break;
        bytes += record->size();
        records.push_back(std::move(*record));
      }
      if (records.empty()) return {};
      return [this, records = std::move(records), &types] { return Decode(records, types); };
    };
  }

 private:
  Block Decode(const std::vector<std::string>& records, const std::vector<Type>& types) const {
    Block block;
    engine::Batch& batch = block.batches.emplace_back(types);
    for (size_t row = 0; row < records.size(); ++row) {
      const std::vector<Property> entity = ParseEntity(records[row]);
      for (size_t i = 0; i < columns_.size(); ++i) Write(columns_[i], entity, batch.writer(i), row);
    }
    batch.set_rows(records.size());
    return block;
  }

  std::vector<Column> columns_;
  Schema schema_;
};

std::vector<std::string> BackupFiles(const stores::ObjectStore& store, const ReadOptions& options) {
  const std::vector<std::string>& uris = options.uris;
  if (uris.size() != 1 || uris[0].find('*') != std::string::npos || !uris[0].ends_with("_metadata")) {
    throw Invalid(
        "A DATASTORE_BACKUP source is exactly one URI, with no wildcard, that ends in .export_metadata");
  }
  const std::shared_ptr<stores::ObjectReader> metadata = store.Open(uris[0]);
  std::vector<std::string> files = InFile({uris[0]}, [&] { return DatastoreOutputNames(*metadata); });
  for (std::string& file : files) file.insert(0, uris[0].substr(0, uris[0].rfind('/') + 1));
  return files;
}

std::unique_ptr<Format> DatastoreFormat(const InputFiles& input, const ReadOptions& options) {
  return std::make_unique<Datastore>(input, options);
}

const Registered<ReadableFormat> kDatastoreReading({SourceFormat::kDatastoreBackup, DatastoreFormat,
                                                    BackupFiles});

}  // namespace

}  // namespace nq::formats
