#include "storage/partitions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "engine/sql_text.h"
#include "platform/clock.h"
#include "types/civil.h"
#include "types/schema.h"
#include "types/text_form.h"
#include "types/type.h"
#include "types/value.h"

namespace nq::storage {
namespace {

using enum PartitionUnit;

Error BadId(const std::string& id) {
  return Invalid(fmt::format("Invalid partition id \"{}\" for this table", id));
}

// Partitions are numbered from zero: from the start of the range, or of the first year that has them.
constexpr int kFirstYear = 1960;
constexpr int kEndYear = 2160;

int64_t MicrosAt(int64_t year, int64_t month = 1) {
  return DateFromCivil(year, month, 1).value_or(0) * kMicrosPerDay;
}

// Zero for months and years.
int64_t MicrosPer(PartitionUnit unit) {
  return unit == kHour ? kMicrosPerHour : unit == kDay ? kMicrosPerDay : 0;
}

std::string InstantSql(const Partitions& by, int64_t micros) {
  return fmt::format("make_timestamp({}){}", micros, by.by_date ? "::DATE" : "");
}

int64_t StartOfNumber(const Partitions& by, int64_t number) {
  if (by.unit == kYear) return MicrosAt(kFirstYear + number);
  if (by.unit == kMonth) return MicrosAt(kFirstYear + number / 12, number % 12 + 1);
  return MicrosAt(kFirstYear) + number * MicrosPer(by.unit);
}

// The first value of a partition or, after the last, the end of them all.
std::string BoundSql(const Partitions& by, int64_t number) {
  if (by.unit == kIntegers) {
    const auto bound = std::min<__int128>(by.start + static_cast<__int128>(number) * by.interval, by.end);
    return engine::LiteralSql(Value::Int64(static_cast<int64_t>(bound)));
  }
  return InstantSql(by, StartOfNumber(by, number));
}

std::string InsideSql(const Partitions& by) {
  return fmt::format(
      "{0} >= {1} AND {0} < {2}", by.ColumnSql(), BoundSql(by, 0),
      by.unit == kIntegers ? engine::LiteralSql(Value::Int64(by.end)) : InstantSql(by, MicrosAt(kEndYear)));
}

}  // namespace

std::optional<Partitions> Partitions::Of(const TableMetadata& table) {
  if (!table.options.layout.partitioning) return std::nullopt;
  Partitions partitions{*table.options.layout.partitioning};
  if (partitions.field) partitions.column = FindField(table.schema, *partitions.field);
  partitions.by_date = partitions.column && table.schema[*partitions.column].kind == TypeKind::kDate;
  return partitions;
}

int64_t Partitions::NumberOf(const std::string& id) const {
  if (id == "__NULL__") return kNull;
  if (id == "__UNPARTITIONED__") return kUnpartitioned;
  if (unit == kIntegers) {
    const auto first = ParseInt64(id);
    if (!first || *first < start || *first >= end || (*first - start) % interval != 0) throw BadId(id);
    return (*first - start) / interval;
  }
  const int64_t micros = StartOf(id);
  const CivilDate date = ToCivil(static_cast<int32_t>(FloorDiv(micros, kMicrosPerDay)));
  if (date.year < kFirstYear || date.year >= kEndYear) throw BadId(id);
  if (unit == kYear) return date.year - kFirstYear;
  if (unit == kMonth) return (date.year - kFirstYear) * 12 + date.month - 1;
  return (micros - MicrosAt(kFirstYear)) / MicrosPer(unit);
}

std::string Partitions::IdOf(int64_t number) const {
  if (number < 0) return number == kNull ? "__NULL__" : "__UNPARTITIONED__";
  if (unit == kIntegers) return std::to_string(start + number * interval);
  const int64_t micros = StartOfNumber(*this, number);
  const CivilDate date = ToCivil(static_cast<int32_t>(FloorDiv(micros, kMicrosPerDay)));
  return fmt::format("{:04}{:02}{:02}{:02}", date.year, date.month, date.day,
                     FloorMod(micros, kMicrosPerDay) / kMicrosPerHour)
      .substr(0, IdLength(unit));
}

std::optional<std::string> Partitions::OnlyValueSql(const std::string& number) const {
  if (unit != kDay || (column && !by_date)) return std::nullopt;
  return fmt::format("CASE WHEN {0} >= 0 THEN make_timestamp({1} + {0} * {2}){3} END", number,
                     MicrosAt(kFirstYear), kMicrosPerDay, by_date ? "::DATE" : "");
}

std::optional<int64_t> Partitions::OldestKept() const {
  if (expiration_ms.value_or(0) <= 0) return std::nullopt;
  const int64_t now = NowMillis();
  return StartOf((now - std::min(*expiration_ms, now)) * 1000);
}

bool Partitions::HasExpired(int64_t number) const {
  const std::optional<int64_t> oldest = OldestKept();
  return oldest && number >= 0 && StartOfNumber(*this, number) < *oldest;
}

std::string Partitions::ColumnSql() const { return column ? engine::ColumnName(*column) : "ingested"; }

std::string Partitions::NumberSql() const {
  const std::string value = ColumnSql();
  const std::string number =
      unit == kIntegers ? fmt::format("({} - {}) // {}", value, BoundSql(*this, 0), interval)
      : unit == kYear   ? fmt::format("year({}) - {}", value, kFirstYear)
      : unit == kMonth
          ? fmt::format("(year({0}) - {1}) * 12 + month({0}) - 1", value, kFirstYear)
          : fmt::format("(epoch_us({}) + {}) // {}", value, -MicrosAt(kFirstYear), MicrosPer(unit));
  return fmt::format("CASE WHEN {} THEN {} WHEN {} IS NULL THEN {} ELSE {} END", InsideSql(*this), number,
                     value, kNull, kUnpartitioned);
}

std::string Partitions::ConditionSql(const std::string& id) const {
  return ConditionSql(std::vector{NumberOf(id)});
}

std::string Partitions::ConditionSql(const std::vector<int64_t>& numbers) const {
  if (numbers.empty()) return "false";
  std::string listed = fmt::format("({}) IN ({})", NumberSql(), fmt::join(numbers, ", "));
  if (numbers.front() < 0) return listed;
  // Bounds let the engine pass over most of a table.
  const std::string bounded =
      fmt::format("{0} >= {1} AND {0} < {2}", ColumnSql(), BoundSql(*this, numbers.front()),
                  BoundSql(*this, numbers.back() + 1));
  const bool has_gaps = numbers.back() - numbers.front() >= static_cast<int64_t>(numbers.size());
  return has_gaps ? bounded + " AND " + listed : bounded;
}

int64_t Partitions::StartOf(int64_t micros) const {
  if (unit == kHour) return micros - FloorMod(micros, kMicrosPerHour);
  const CivilDate date = ToCivil(static_cast<int32_t>(FloorDiv(micros, kMicrosPerDay)));
  return DateFromCivil(date.year, unit == kYear ? 1 : date.month, unit == kDay ? date.day : 1).value_or(0) *
         kMicrosPerDay;
}

int64_t Partitions::StartOf(const std::string& id) const {
  if (id.size() != IdLength(unit)) throw BadId(id);
  const std::string full = id + std::string("0000010100").substr(id.size());
  const auto micros = ParseDatetime(fmt::format("{}-{}-{} {}:00:00", full.substr(0, 4), full.substr(4, 2),
                                                full.substr(6, 2), full.substr(8)));
  if (!micros) throw BadId(id);
  return *micros;
}

Partitions RequirePartitions(const TableMetadata& table) {
  if (auto partitioning = Partitions::Of(table)) return *partitioning;
  throw Invalid("Cannot read partition information from a table that is not partitioned: " +
                table.name.ToString());
}

size_t IdLength(PartitionUnit unit) { return unit == kYear ? 4 : unit == kMonth ? 6 : unit == kDay ? 8 : 10; }

}  // namespace nq::storage
