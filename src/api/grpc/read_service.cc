#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <utility>

#include "api/grpc/calls.h"
#include "api/rest/row_encoder.h"
#include "base/log.h"
#include "base/text.h"
#include "catalog/snapshot.h"
#include "jobs/job.h"
#include "types/text_form.h"
#include "warehouse/streams/read_sessions.h"
#include "warehouse/streams/storage_error.h"
#include "warehouse/streams/write_streams.h"

namespace nq::api {
namespace {

using formats::WireFormat;
using warehouse::Positions;
using warehouse::ReadSession;

WireFormat::Codec CodecOf(const v1::ArrowSerializationOptions& options) {
  if (!v1::ArrowSerializationOptions::CompressionCodec_IsValid(options.buffer_compression()))
    throw Invalid("unknown compression codec");
  if (options.buffer_compression() == v1::ArrowSerializationOptions::LZ4_FRAME)
    return WireFormat::Codec::kLz4Frame;
  return options.buffer_compression() == v1::ArrowSerializationOptions::ZSTD ? WireFormat::Codec::kZstd
                                                                             : WireFormat::Codec::kNone;
}

// The request's arrow_serialization_options are newer than the messages that we link, so they arrive unknown.
WireFormat FormatOf(const v1::ReadRowsRequest& request) {
  constexpr int kArrowOptionsField = 5;
  v1::ArrowSerializationOptions options;
  const google::protobuf::UnknownFieldSet& unknown = request.unknown_fields();
  for (int i = 0; i < unknown.field_count(); ++i) {
    const google::protobuf::UnknownField& field = unknown.field(i);
    if (field.number() == kArrowOptionsField &&
        field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED &&
        !options.MergeFromString(field.length_delimited()))
      throw Invalid("arrow_serialization_options are malformed");
  }
  return {.arrow_buffers = CodecOf(options)};
}

WireFormat FormatOf(const v1::ReadSession& session) {
  const auto& options = session.read_options();
  const auto responses = options.response_compression_codec();
  if (session.data_format() != v1::AVRO && session.data_format() != v1::ARROW)
    throw Invalid("data format unspecified");
  if (!v1::ReadSession::TableReadOptions::ResponseCompressionCodec_IsValid(responses))
    throw Invalid("unknown compression codec");
  WireFormat format{
      .avro = session.data_format() == v1::AVRO,
      .arrow_buffers = CodecOf(options.arrow_serialization_options()),
      .lz4_responses = responses == v1::ReadSession::TableReadOptions::RESPONSE_COMPRESSION_CODEC_LZ4,
      .avro_display_names = options.avro_serialization_options().enable_display_name_attribute()};
  if (!format.avro && format.lz4_responses && format.arrow_buffers != WireFormat::Codec::kNone)
    throw Invalid("buffer_compression and response_compression_codec cannot both be set");
  return format;
}

warehouse::ReadRequest RequestOf(const v1::ReadSession& session) {
  using google::protobuf::util::TimeUtil;
  const auto& options = session.read_options();
  warehouse::ReadRequest request{
      .table = warehouse::ParseTablePath(session.table()),
      .select = [paths = Join({options.selected_fields().begin(), options.selected_fields().end()}, ",")](
                    const Schema& table) { return SelectedSchema(table, Selection::Parse(table, paths)); },
      .row_restriction = options.row_restriction(),
      .format = FormatOf(session)};
  // Java's and Go's clients send an empty one for "now".
  if (const auto& time = session.table_modifiers().snapshot_time();
      time.seconds() != 0 || time.nanos() != 0) {
    if (!TimeUtil::IsTimestampValid(time)) throw Invalid("snapshot_time is not a valid time");
    request.snapshot_micros = TimeUtil::TimestampToMicroseconds(time);
  }
  if (options.has_sample_percentage()) {
    request.sample_percent = options.sample_percentage();
    if (!(*request.sample_percent > 0 && *request.sample_percent <= 100))
      throw Invalid("sample_percentage must be in the range (0, 100]");
  }
  return request;
}

// Into a ReadSession or a ReadRowsResponse.
void SetSchema(const formats::RowSerializer& serializer, auto& message) {
  if (serializer.format().avro) {
    message.mutable_avro_schema()->set_schema(serializer.schema_text());
  } else {
    message.mutable_arrow_schema()->set_serialized_schema(serializer.schema_text());
  }
}

void SetRows(const WireFormat& format, formats::SerializedRows rows, v1::ReadRowsResponse& response) {
  response.set_row_count(rows.rows);
  if (format.lz4_responses) response.set_uncompressed_byte_size(rows.uncompressed_bytes);
  if (format.avro) {
    response.mutable_avro_rows()->set_serialized_binary_rows(std::move(rows.bytes));
  } else {
    response.mutable_arrow_record_batch()->set_serialized_record_batch(std::move(rows.bytes));
  }
}

std::string NameOfStream(const std::string& session, Positions stream) {
  return fmt::format("{}/streams/{}-{}", session, stream.begin, stream.end);
}

// Shows what a client pushed down, which Spark's plans do not.
void Log(const v1::ReadSession& session) {
  const auto& options = session.read_options();
  const std::string fields = Join({options.selected_fields().begin(), options.selected_fields().end()}, ", ");
  log::Info(fmt::format("Read session on {}: streams {}; fields {:.160}; restriction {:.160}",
                        session.table(), session.streams_size(), fields.empty() ? "all" : fields,
                        options.row_restriction().empty() ? "none" : options.row_restriction()));
}

class ReadService final : public v1::BigQueryRead::Service {
 public:
  explicit ReadService(const Calls& calls) : calls_(calls) {}

  grpc::Status CreateReadSession(grpc::ServerContext* call, const v1::CreateReadSessionRequest* request,
                                 v1::ReadSession* reply) override {
    return calls_.Run(*call, [&](const Context& context) {
      try {
        Create(context, *request, *reply);
      } catch (Error& error) {
        error.message.insert(
            0, error.reason == Reason::kInvalidQuery ? "request failed: Query error: " : "request failed: ");
        throw;
      }
    });
  }

  grpc::Status ReadRows(grpc::ServerContext* call, const v1::ReadRowsRequest* request,
                        grpc::ServerWriter<v1::ReadRowsResponse>* writer) override {
    return calls_.Run(*call, [&](const Context& context) {
      const Stream stream = request->read_stream().ends_with("/streams/_default")
                                ? OfJob(context, *request)
                                : Find(request->read_stream());
      if (request->offset() < 0) throw Invalid("The offset cannot be negative.");
      if (!stream.session) return;
      const formats::RowSerializer& serializer = stream.session->serializer();
      const auto length = static_cast<double>(stream.positions.end - stream.positions.begin);
      int64_t next = request->offset();
      stream.session->Read(stream.positions, next, context.cancel, [&](formats::SerializedRows rows) {
        v1::ReadRowsResponse response;
        if (next == request->offset()) SetSchema(serializer, response);
        auto& progress = *response.mutable_stats()->mutable_progress();
        progress.set_at_response_start(static_cast<double>(next) / length);
        next += rows.rows;
        progress.set_at_response_end(static_cast<double>(next) / length);
        SetRows(serializer.format(), std::move(rows), response);
        // Write waits while the client has no room.
        if (!writer->Write(response)) throw Error(Reason::kStopped, "The client has gone.");
      });
    });
  }

  grpc::Status SplitReadStream(grpc::ServerContext* call, const v1::SplitReadStreamRequest* request,
                               v1::SplitReadStreamResponse* reply) override {
    return calls_.Run(*call, [&](const Context& /*context*/) {
      const Stream stream = Find(request->name());
      const double fraction = request->fraction() == 0 ? 0.5 : request->fraction();
      if (!(fraction > 0 && fraction < 1)) throw Invalid("The fraction must be between 0 and 1.");
      const auto [begin, end] = stream.positions;
      if (end - begin < 2) return;
      const int64_t middle = std::clamp(
          begin + static_cast<int64_t>(static_cast<double>(end - begin) * fraction), begin + 1, end - 1);
      reply->mutable_primary_stream()->set_name(NameOfStream(stream.session_name, {begin, middle}));
      reply->mutable_remainder_stream()->set_name(NameOfStream(stream.session_name, {middle, end}));
    });
  }

 private:
  struct Stream {
    std::string session_name;
    std::shared_ptr<const ReadSession> session;  // null for a job whose statement gives no rows
    Positions positions;
  };

  void Create(Context context, const v1::CreateReadSessionRequest& request, v1::ReadSession& reply) {
    const std::vector<std::string> parent = Split(request.parent(), '/');
    if (parent.size() != 2 || parent[0] != "projects" || parent[1].empty())
      throw Invalid("parent must be projects/PROJECT");
    const int max = request.max_stream_count();
    const int preferred_min = request.preferred_min_stream_count();
    if (max < 0 || preferred_min < 0) throw Invalid("a stream count cannot be negative");
    if (max > 0 && max < preferred_min)
      throw Invalid("max_stream_count must be at least preferred_min_stream_count");
    context.project = parent[1];
    const auto session =
        std::make_shared<const ReadSession>(calls_.services, context, RequestOf(request.read_session()));

    reply = request.read_session();
    reply.set_name(fmt::format("{}/locations/{}/sessions/{}", request.parent(),
                               AsciiLower(session->location()), sessions_.Add(session)));
    *reply.mutable_expire_time() = ToTimestamp(session->expires_micros());
    reply.set_estimated_row_count(session->estimated_rows());
    reply.set_estimated_total_bytes_scanned(session->estimated_bytes());
    SetSchema(session->serializer(), reply);
    reply.clear_streams();
    for (const Positions stream : session->Divide(preferred_min, max))
      reply.add_streams()->set_name(NameOfStream(reply.name(), stream));
    Log(reply);
  }

  // From "projects/P/locations/L/jobs/ID/streams/_default": the rows of a query's result, in Arrow.
  Stream OfJob(Context context, const v1::ReadRowsRequest& request) const {
    const std::vector<std::string> parts = Split(request.read_stream(), '/');
    if (parts.size() != 8 || parts[0] != "projects" || parts[2] != "locations" || parts[4] != "jobs") {
      throw warehouse::StorageError(warehouse::StorageError::Kind::kInvalidName, "Invalid stream name.",
                                    request.read_stream());
    }
    context.project = parts[1];
    const jobs::Job::Progress job = calls_.jobs.Get(parts[1], parts[5], parts[3])->progress();
    if (job.error) throw Error(*job.error);
    if (job.state != jobs::JobState::kDone) throw Invalid(fmt::format("Job {} is not done.", parts[5]));
    if (!job.result) return {};
    if (!catalog::IsResult(*job.result))
      throw Invalid("This API does not support explicitly-specified destination tables");
    const auto session = std::make_shared<const ReadSession>(
        calls_.services, context,
        warehouse::ReadRequest{.table = *job.result,
                               .select = [](const Schema& all) { return all; },
                               .format = FormatOf(request)});
    return {"", session, {0, session->estimated_rows()}};
  }

  // From "projects/P/locations/L/sessions/ID/streams/BEGIN-END".
  Stream Find(const std::string& name) {
    const std::vector<std::string> parts = Split(name, '/');
    const std::vector<std::string> ends = Split(parts.back(), '-');
    if (parts.size() == 8 && ends.size() == 2) {
      Stream stream{Join({parts.begin(), parts.begin() + 6}, "/"),
                    sessions_.Get(parts[5]),
                    {ParseInt64(ends[0]).value_or(-1), ParseInt64(ends[1]).value_or(-1)}};
      if (stream.session->Holds(stream.positions)) return stream;
    }
    throw warehouse::StorageError(warehouse::StorageError::Kind::kInvalidName, "Invalid stream name.", name);
  }

  const Calls& calls_;
  warehouse::ReadSessions sessions_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewReadService(const Calls& calls) {
  return std::make_unique<ReadService>(calls);
}

}  // namespace nq::api
