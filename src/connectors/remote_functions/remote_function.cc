// BigQuery's protocol for remote functions.
#include <fmt/format.h>

#include "base/json_fields.h"
#include "base/limits.h"
#include "base/registered.h"
#include "base/text.h"
#include "connectors/http/json_post.h"
#include "platform/chance.h"
#include "sql/functions/json/decode.h"
#include "sql/functions/json/encode.h"
#include "sql/functions/session_user.h"
#include "warehouse/callouts.h"

namespace nq::connectors {
namespace {

using Arguments = sql::Callout::Arguments;

// Nothing if the endpoint is neither mapped nor on this machine. Of two mappings, the longer comes later.
std::optional<std::string> AddressOf(const std::string& endpoint,
                                     const std::map<std::string, std::string>& mapped) {
  std::optional<std::string> address = IsLoopbackUrl(endpoint) ? std::optional(endpoint) : std::nullopt;
  for (const auto& [from, to] : mapped) {
    if (endpoint == from || endpoint.starts_with(from + '/') || endpoint.starts_with(from + '?'))
      address = to + endpoint.substr(from.size());
  }
  return address;
}

class RemoteFunction {
 public:
  RemoteFunction(const warehouse::Operation& operation, const Routine& function, const std::string& job_id)
      : name_(function.FullName()),
        endpoint_(function.remote->endpoint),
        address_(AddressOf(endpoint_, operation.services().settings.remote_endpoints)),
        result_(*function.result),
        batch_rows_(function.remote->max_batching_rows.value_or(0)) {
    const Context& context = operation.context();
    Json envelope = {
        {"caller", fmt::format("//bigquery.googleapis.com/projects/{0}/jobs/{0}:{1}.{2}", context.project,
                               context.location.empty() ? "US" : context.location, job_id)},
        {"sessionUser", sql::SessionUser(context)}};
    for (const auto& [key, value] : function.remote->context) envelope["userDefinedContext"][key] = value;
    const std::string text = Dump(envelope);
    envelope_ = text.substr(1, text.size() - 2);
  }

  std::vector<Value> operator()(std::span<const Arguments> rows) const {
    std::vector<Value> results;
    std::vector<std::string> calls;
    size_t bytes = 0;
    for (const Arguments& row : rows) {
      std::string call = Encode(row);
      if (!calls.empty() &&
          (std::ssize(calls) == batch_rows_ || bytes + call.size() > limits::kRemoteCallBytes)) {
        Call(std::exchange(calls, {}), results);
        bytes = 0;
      }
      bytes += call.size();
      calls.push_back(std::move(call));
    }
    Call(calls, results);
    return results;
  }

 private:
  std::string Encode(const Arguments& row) const {
    std::vector<std::string> arguments;
    arguments.reserve(row.size());
    for (const Value& argument : row) arguments.push_back(sql::json::ToJsonText(argument));
    std::string call = '[' + Join(arguments, ",") + ']';
    if (call.size() <= limits::kRemoteCallBytes) return call;
    throw QueryError(fmt::format("The arguments of the remote function {} take more than {}MB in one row",
                                 name_, limits::kRemoteCallBytes / limits::kMiB));
  }

  void Call(const std::vector<std::string>& calls, std::vector<Value>& results) const {
    if (!address_) {
      throw QueryError(
          fmt::format("The remote function {0} has the endpoint {1}, which is not on this machine. Say where "
                      "to call instead "
                      "with --remote-endpoint {1}=http://localhost:PORT",
                      name_, endpoint_));
    }
    const PostReply reply = Post(
        {.url = *address_, .name = "endpoint " + endpoint_, .retries = limits::kRemoteRetries},
        fmt::format(R"({{"requestId":"{}",{},"calls":[{}]}})", RandomHex(32), envelope_, Join(calls, ",")));
    if (!reply.succeeded()) {
      throw QueryError(fmt::format("Received response code {} from endpoint {} with response {}",
                                   reply.status, endpoint_, reply.Excerpt()));
    }
    try {
      const Json body = ParseJson(reply.body);
      if (!body.contains("replies") || !body["replies"].is_array())
        throw Invalid("It has no array named replies: " + reply.Excerpt());
      if (body["replies"].size() != calls.size())
        throw Invalid(fmt::format("It has {} replies for {} calls", body["replies"].size(), calls.size()));
      for (const Json& value : body["replies"]) results.push_back(sql::json::FromJson(value, result_));
    } catch (const Error& error) {
      throw QueryError(
          fmt::format("Received an invalid response from endpoint {} for the remote function {}: {}",
                      endpoint_, name_, error.message));
    }
  }

  std::string name_;
  std::string endpoint_;
  std::optional<std::string> address_;
  Type result_;
  int64_t batch_rows_;    // zero for no limit
  std::string envelope_;  // the members that every request has
};

const Registered<warehouse::RemoteProtocol> remote_protocol(
    {[](const warehouse::Operation& operation, const Routine& function, const std::string& job_id) {
      sql::Callout callout{.result = *function.result, .answer = RemoteFunction(operation, function, job_id)};
      for (const RoutineArgument& argument : function.arguments) callout.parameters.push_back(*argument.type);
      return callout;
    }});

}  // namespace
}  // namespace nq::connectors
