// Dates and times to and from text: the FORMAT_ and PARSE_ functions, and CAST with a FORMAT.
#include "sql/functions/cached.h"
#include "sql/functions/declare.h"
#include "sql/functions/time/arguments.h"
#include "sql/functions/time/format_model.h"
#include "sql/functions/time/percent_format.h"

namespace nq::sql::time_format_family {
namespace {

using Text = std::string_view;
using Use = TimeFormatModel::Use;

// How the engine holds a value of the type.
template <TypeKind kKind>
using Stored = std::conditional_t<kKind == kDate, int32_t, int64_t>;

template <TypeKind kKind>
Text FormatInZone(Text format, Stored<kKind> value, Text zone) {
  thread_local std::string out;
  out.clear();
  FormatTime(format, kKind, value, ZoneNamed(zone), out);
  return out;
}

template <TypeKind kKind>
Text Format(Text format, Stored<kKind> value) {
  return FormatInZone<kKind>(format, value, "UTC");
}

template <TypeKind kKind>
std::optional<Stored<kKind>> ParseInZone(Fail fail, Text format, Text text, Text zone) {
  return ParseFormattedTime(format, kKind, text, ZoneNamed(zone), fail);
}

template <TypeKind kKind>
std::optional<Stored<kKind>> Parse(Fail fail, Text format, Text text) {
  return ParseInZone<kKind>(fail, format, text, "UTC");
}

template <TypeKind kKind, Use kUse>
TimeFormatModel Compile(Text format) {
  return {format, kKind, kUse};
}

template <TypeKind kKind>
std::string CastToText(Stored<kKind> value, Text format, Text zone) {
  std::string out;
  Cached<Compile<kKind, Use::kWrite>>(format).Write(value, ZoneNamed(zone), out);
  return out;
}

template <TypeKind kKind>
std::optional<Stored<kKind>> CastFromText(Fail fail, Text text, Text format, Text zone, int64_t now) {
  if (const auto value = Cached<Compile<kKind, Use::kRead>>(format).Read(text, ZoneNamed(zone), now))
    return value;
  return fail("Failed to parse input string \"{}\" as {} with the format \"{}\"", text, KindName(kKind),
              format);
}

template <TypeKind kKind>
void DeclareCasts() {
  const Kernel read("formatted_" + std::string(KindName(kKind)), {kString, kString, kString, kTimestamp},
                    kKind, EachRow(CastFromText<kKind>));
  Scalar(op::kCastFormat)
      .Takes({kKind, kString, kString}, kString)
      .Runs(CastToText<kKind>)
      .Takes({kString, kString, kString}, kKind)
      .LowersSafely([read](const Call& call) {
        const Argument now = Argument::Constant(Value(kTimestamp, call.context.start_micros));
        return read({call.sql(0), call.sql(1), call.sql(2), now.sql}, call.safe);
      });
}

void Declare() {
  Scalar("FORMAT_DATE", Fails::kPastRange)
      .Takes({kString, kDate}, kString)
      .Runs(Format<kDate>)
      .Takes({kString, kDatetime}, kString)
      .When(HasTypedTime)
      .Hidden()
      .Runs(Format<kDatetime>)
      .Takes({kString, kTimestamp, OptionalTimeZone()}, kString)
      .When(HasTypedTime)
      .Hidden()
      .Runs(FormatInZone<kTimestamp>);
  Scalar("FORMAT_DATETIME", Fails::kPastRange)
      .Takes({kString, kDatetime}, kString)
      .Runs(Format<kDatetime>)
      .Takes({kString, kTimestamp, OptionalTimeZone()}, kString)
      .When(HasTypedTime)
      .Hidden()
      .Runs(FormatInZone<kTimestamp>);
  Scalar("FORMAT_TIMESTAMP", Fails::kPastRange)
      .Takes({kString, kTimestamp, OptionalTimeZone()}, kString)
      .Runs(FormatInZone<kTimestamp>)
      .Takes({kString, kDatetime}, kString)
      .When(HasTypedTime)
      .Hidden()
      .Runs(Format<kDatetime>);
  Scalar("FORMAT_TIME", Fails::kPastRange).Takes({kString, kTime}, kString).Runs(Format<kTime>);

  Scalar("PARSE_DATE").Takes({kString, kString}, kDate).Runs(Parse<kDate>);
  Scalar("PARSE_DATETIME").Takes({kString, kString}, kDatetime).Runs(Parse<kDatetime>);
  Scalar("PARSE_TIME").Takes({kString, kString}, kTime).Runs(Parse<kTime>);
  Scalar("PARSE_TIMESTAMP")
      .Takes({kString, kString, OptionalTimeZone()}, kTimestamp)
      .Runs(ParseInZone<kTimestamp>);

  DeclareCasts<kDate>();
  DeclareCasts<kTime>();
  DeclareCasts<kDatetime>();
  DeclareCasts<kTimestamp>();
}

const Family family("date and time", Declare);

}  // namespace
}  // namespace nq::sql::time_format_family
