#include "connectors/postgres/query_source.h"

#include <utility>

#include "base/text.h"
#include "connectors/postgres/postgres_errors.h"
#include "connectors/postgres/session.h"
#include "types/text_form.h"

namespace nq::connectors {
namespace {

// Values come as text, whose form depends on these. GMT is the one zone that needs no zone files.
constexpr const char* kTextSettings = R"(
  SELECT pg_catalog.set_config(name, setting, true) FROM (VALUES
    ('DateStyle', 'ISO'), ('TimeZone', 'GMT'), ('bytea_output', 'hex'), ('extra_float_digits', '3')
  ) AS settings (name, setting))";

void BeginReading(PostgresSession& session) {
  session.Execute("BEGIN READ ONLY");
  session.Execute(kTextSettings);
}

std::optional<TypeKind> KindOf(PostgresType type, TypeKind decimal_kind) {
  using enum PostgresType;
  switch (type) {
    case kInt2:
    case kInt4:
    case kInt8:
      return TypeKind::kInt64;
    case kFloat4:
    case kFloat8:
      return TypeKind::kFloat64;
    case kNumeric:
      return decimal_kind;
    case kBool:
      return TypeKind::kBool;
    case kChar:
    case kName:
    case kBpchar:
    case kVarchar:
    case kText:
    case kJson:
    case kXml:
      return TypeKind::kString;
    case kBytea:
    case kBit:
    case kVarbit:
      return TypeKind::kBytes;
    case kDate:
      return TypeKind::kDate;
    case kTime:
      return TypeKind::kTime;
    case kTimestamp:
      return TypeKind::kDatetime;
    case kTimestampTz:
      return TypeKind::kTimestamp;
  }
  return std::nullopt;
}

Schema SchemaOf(const PostgresResult& result, TypeKind decimal_kind) {
  Schema schema;
  for (int i = 0; i < PQnfields(result.get()); ++i) {
    const Oid type = PQftype(result.get(), i);
    const auto kind = KindOf(static_cast<PostgresType>(type), decimal_kind);
    if (!kind) throw errors::ExternalTypeUnsupported(type, PQfname(result.get(), i));
    schema.push_back(Field::Of(PQfname(result.get(), i), *kind));
  }
  return schema;
}

// Reads bytea's "\x00ff", or a bit string, which is padded with zeros to whole bytes.
std::optional<std::string> ParseBytes(std::string_view text) {
  if (text.starts_with("\\x")) return HexDecode(text.substr(2));
  std::string bytes((text.size() + 7) / 8, '\0');
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '0' && text[i] != '1') return std::nullopt;
    if (text[i] == '1') bytes[i / 8] |= static_cast<char>(0x80 >> i % 8);
  }
  return bytes;
}

template <typename Parse>
void ReadEach(const PostgresResult& result, int column, const Field& field, engine::VectorWriter& out,
              Parse parse) {
  for (int row = 0; row < result.rows(); ++row) {
    if (PQgetisnull(result.get(), row, column) == 1) {
      out.SetNull(row);
    } else if (const auto value = parse(result.text(row, column))) {
      out.Set(row, *value);
    } else {
      throw errors::ExternalValueOutOfRange(field, result.text(row, column));
    }
  }
}

void ReadColumn(const PostgresResult& result, int column, const Field& field, engine::VectorWriter out) {
  const auto read = [&](auto parse) { ReadEach(result, column, field, out, parse); };
  switch (field.kind) {
    case TypeKind::kInt64:
      return read(ParseInt64);
    case TypeKind::kFloat64:
      return read(ParseFloat64);
    case TypeKind::kNumeric:
      return read([](std::string_view text) { return ParseNumeric(text); });
    case TypeKind::kBigNumeric:
      return read([](std::string_view text) { return ParseBigNumeric(text); });
    case TypeKind::kBool:
      return read([](std::string_view text) { return std::optional(text == "t"); });
    case TypeKind::kBytes:
      return read(ParseBytes);
    case TypeKind::kDate:
      return read(ParseDate);
    case TypeKind::kTime:
      return read(ParseTime);
    case TypeKind::kDatetime:
      return read(ParseDatetime);
    case TypeKind::kTimestamp:
      return read([](std::string_view text) { return ParseTimestamp(text); });
    default:
      return read(
          [](std::string_view text) { return IsValidUtf8(text) ? std::optional(text) : std::nullopt; });
  }
}

class QuerySource final : public engine::BatchSource {
 public:
  QuerySource(const PostgresQuery& query, Schema schema)
      : schema_(std::move(schema)),
        types_(TypesOf(schema_)),
        decimal_kind_(query.decimal_kind),
        session_(query.login, query.cancel) {
    BeginReading(session_);
    session_.Stream(query.sql, engine::Batch::kCapacity);
  }

  const Schema& schema() const override { return schema_; }

  std::optional<engine::Batch> Next() override {
    const PostgresResult result = session_.NextResult();
    if (result.rows() == 0) {
      session_.NextResult();  // ends the statement, so that there is none to cancel
      return std::nullopt;
    }
    if (TypesOf(SchemaOf(result, decimal_kind_)) != types_) throw errors::ExternalSchemaChanged();
    engine::Batch batch(types_);
    for (size_t i = 0; i < schema_.size(); ++i) {
      ReadColumn(result, static_cast<int>(i), schema_[i], batch.writer(i));
    }
    batch.set_rows(result.rows());
    return batch;
  }

 private:
  Schema schema_;
  std::vector<Type> types_;
  TypeKind decimal_kind_;
  PostgresSession session_;
};

}  // namespace

Schema PostgresQuery::Describe() const {
  PostgresSession session(login, cancel);
  BeginReading(session);
  Schema schema = SchemaOf(session.Describe(sql), decimal_kind);
  if (schema.empty()) throw errors::ExternalQueryWithoutColumns();
  return schema;
}

std::unique_ptr<engine::BatchSource> PostgresQuery::Open(Schema schema) const {
  return std::make_unique<QuerySource>(*this, std::move(schema));
}

}  // namespace nq::connectors
