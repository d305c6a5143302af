#include <fmt/format.h>
#include <re2/re2.h>

#include <utility>

#include "base/json_fields.h"
#include "base/registered.h"
#include "connectors/emulators/row_sender.h"
#include "connectors/pubsub/publisher.h"
#include "engine/batch.h"
#include "warehouse/access/rehearsal.h"
#include "warehouse/export/export_destination.h"

// EXPORT DATA to Pub/Sub.
namespace nq::connectors {
namespace {

// Google's limit: a Pub/Sub message
constexpr size_t kMessageBytes = 10'000'000;
constexpr size_t kRequestMessages = 1'000;
// Google's limit: attributes of a Pub/Sub message
constexpr size_t kMessageAttributes = 100;

std::string TopicOf(const std::string& uri) {
  static const RE2 kUri(R"(https://pubsub\.googleapis\.com/(projects/[\w.:-]+/topics/[A-Za-z][\w.~+%-]*))");
  std::string topic;
  if (RE2::FullMatch(uri, kUri, &topic)) return topic;
  throw QueryError(
      fmt::format("URI: {} is invalid for Pub/Sub. Correct format must be: "
                  "https://pubsub.googleapis.com/projects/PROJECT_ID/topics/TOPIC_ID",
                  uri));
}

std::map<std::string, std::string> AttributesFrom(const Value& json) {
  const Json object = json.is_null() ? Json() : ParseJson(json.string());
  if (object.is_null()) return {};
  if (!object.is_object() || object.size() > kMessageAttributes)
    throw QueryError(
        fmt::format("_ATTRIBUTES must be a JSON object of at most {} fields.", kMessageAttributes));
  std::map<std::string, std::string> attributes;
  for (const auto& [name, value] : object.items())
    attributes[name] = value.is_string() ? value.get<std::string>() : Dump(value);
  return attributes;
}

class PubSubDestination final : public warehouse::ExportDestination {
 public:
  explicit PubSubDestination(const warehouse::ExportRequest& request)
      : operation_(request.operation),
        topic_(TopicOf(request.uri)),
        emulator_(Emulator::NamedBy("PUBSUB_EMULATOR_HOST", "Pub/Sub")),
        is_first_run_(request.cursor->is_first_run()) {
    for (const auto role : {warehouse::Role::kPubSubViewer, warehouse::Role::kPubSubPublisher})
      warehouse::RequireRole(operation_, role, "Topic " + topic_);
  }

  void Check(const Schema& schema, const std::vector<TableName>& /*tables*/) override {
    attributes_ = FindField(schema, "_ATTRIBUTES");
    if (attributes_ && schema[*attributes_].type() != TypeKind::kJson)
      throw QueryError("_ATTRIBUTES must be of type JSON.");
    body_ = attributes_ == 0 ? 1 : 0;
    if (schema.size() != (attributes_ ? 2 : 1) ||
        (schema[body_].type() != TypeKind::kString && schema[body_].type() != TypeKind::kBytes))
      throw QueryError(
          "An export to Pub/Sub takes one column of type STRING or BYTES, and may have _ATTRIBUTES too.");
  }

  ExportCounts Write(const warehouse::Rows& rows) override {
    static const auto kNew =
        reinterpret_cast<decltype(&NearqueryTopicPublisher)>(FindInStubs("NearqueryTopicPublisher"));
    const std::unique_ptr<TopicPublisher> publisher(kNew(emulator_, topic_, operation_.context().cancel));
    if (is_first_run_ && publisher->HasSchema())
      throw QueryError(fmt::format("The topic {} has a schema, which an export cannot follow.", topic_));
    return {RowSender::Run(
                "Pub/Sub",
                [&](RowSender& sender) { PublishAll(*operation_.runner().Read(rows), *publisher, sender); }),
            0};
  }

 private:
  PubSubMessage MessageAt(const engine::Batch& batch, size_t row, const Schema& schema) const {
    const Value body = batch.reader(body_).GetValue(row, schema[body_].type());
    if (body.is_null()) throw QueryError("A message to Pub/Sub cannot be NULL.");
    PubSubMessage message{body.string()};
    if (attributes_)
      message.attributes = AttributesFrom(batch.reader(*attributes_).GetValue(row, TypeKind::kJson));
    if (message.data.empty() && message.attributes.empty())
      throw QueryError("A message to Pub/Sub must have data or an attribute.");
    return message;
  }

  void PublishAll(engine::BatchSource& source, TopicPublisher& publisher, RowSender& sender) const {
    std::vector<PubSubMessage> messages;
    size_t request_bytes = 0;
    const auto flush = [&] {
      if (messages.empty()) return;
      sender.Send([&publisher, messages = std::exchange(messages, {})](int64_t& confirmed) {
        publisher.Publish(messages);
        confirmed += std::ssize(messages);
      });
      request_bytes = 0;
    };
    while (const std::optional<engine::Batch> batch = source.Next()) {
      for (size_t row = 0; row < batch->rows(); ++row) {
        PubSubMessage message = MessageAt(*batch, row, source.schema());
        size_t bytes = message.data.size();
        for (const auto& [name, value] : message.attributes) bytes += name.size() + value.size();
        if (bytes > kMessageBytes)
          throw QueryError(fmt::format("A message to Pub/Sub can have at most {} bytes.", kMessageBytes));
        if (messages.size() == kRequestMessages || request_bytes + bytes > RowSender::kRequestBytes) flush();
        request_bytes += bytes;
        messages.push_back(std::move(message));
      }
    }
    flush();
  }

  warehouse::Operation& operation_;
  std::string topic_;
  Emulator emulator_;
  bool is_first_run_;
  size_t body_ = 0;
  std::optional<size_t> attributes_;
};

std::unique_ptr<warehouse::ExportDestination> ExportToPubSub(const warehouse::ExportRequest& request) {
  if (request.cursor == nullptr)
    throw QueryError("An export to Pub/Sub must be a continuous query: set the job's continuous to true.");
  if (!request.operation.context().caller.member.starts_with("serviceAccount:"))
    throw QueryError(
        "An export to Pub/Sub must run as a service account: set the connection property service_account.");
  if (request.connection) throw QueryError("An export to Pub/Sub takes no WITH CONNECTION clause.");
  request.options.AllowOnly({}, "CLOUD_PUBSUB");
  request.cursor->may_read_changes = true;
  return std::make_unique<PubSubDestination>(request);
}

const Registered<warehouse::ExportTarget> kPubSubExport(
    {.name = "Pub/Sub", .format = "CLOUD_PUBSUB", .open = ExportToPubSub, .takes_continuous_queries = true});

}  // namespace

}  // namespace nq::connectors
