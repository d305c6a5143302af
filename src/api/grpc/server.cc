#include <google/protobuf/util/time_util.h>
#include <grpcpp/generic/callback_generic_service.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server_builder.h>

#include "api/grpc/calls.h"
#include "api/grpc_module.h"
#include "api/guard.h"
#include "api/router.h"
#include "base/json_fields.h"
#include "base/limits.h"
#include "base/log.h"
#include "net/certificate.h"
#include "net/google_hosts.h"
#include "warehouse/streams/storage_error.h"

namespace nq::api {
namespace {

using Kind = warehouse::StorageError::Kind;

// Limit: open calls
constexpr int kOpenCalls = 1'024;  // each has a thread

std::pair<grpc::StatusCode, v1::StorageError::StorageErrorCode> CodesOf(Kind kind) {
  switch (kind) {
    case Kind::kSessionExpired:
      return {grpc::FAILED_PRECONDITION, {}};
    case Kind::kInvalidName:
      break;
    case Kind::kTableNotFound:
      return {grpc::NOT_FOUND, v1::StorageError::TABLE_NOT_FOUND};
    case Kind::kStreamNotFound:
      return {grpc::NOT_FOUND, v1::StorageError::STREAM_NOT_FOUND};
    case Kind::kAlreadyCommitted:
      return {grpc::INVALID_ARGUMENT, v1::StorageError::STREAM_ALREADY_COMMITTED};
    case Kind::kInvalidStreamType:
      return {grpc::INVALID_ARGUMENT, v1::StorageError::INVALID_STREAM_TYPE};
    case Kind::kInvalidStreamState:
      return {grpc::INVALID_ARGUMENT, v1::StorageError::INVALID_STREAM_STATE};
    case Kind::kStreamFinalized:
      return {grpc::INVALID_ARGUMENT, v1::StorageError::STREAM_FINALIZED};
    case Kind::kExtraFields:
      return {grpc::INVALID_ARGUMENT, v1::StorageError::SCHEMA_MISMATCH_EXTRA_FIELDS};
    case Kind::kOffsetExists:
      return {grpc::ALREADY_EXISTS, v1::StorageError::OFFSET_ALREADY_EXISTS};
    case Kind::kOffsetOutOfRange:
      return {grpc::OUT_OF_RANGE, v1::StorageError::OFFSET_OUT_OF_RANGE};
  }
  return {grpc::INVALID_ARGUMENT, {}};
}

grpc::StatusCode CodeOf(Reason reason) {
  switch (reason) {
    case Reason::kAuthError:
      return grpc::UNAUTHENTICATED;
    case Reason::kAccessDenied:
      return grpc::PERMISSION_DENIED;
    case Reason::kNotFound:
      return grpc::NOT_FOUND;
    case Reason::kResourcesExceeded:
      return grpc::RESOURCE_EXHAUSTED;
    case Reason::kStopped:
      return grpc::CANCELLED;
    case Reason::kInternal:
      return grpc::INTERNAL;
    default:
      return grpc::INVALID_ARGUMENT;
  }
}

std::shared_ptr<grpc::ServerCredentials> TlsCredentials() {
  const auto certificate = net::Certificate::SelfSigned();
  grpc::SslServerCredentialsOptions options;
  options.pem_key_cert_pairs.push_back({certificate.KeyPem(), certificate.Pem()});
  return grpc::SslServerCredentials(options);
}

// Answers the calls of Google's other APIs, which the proxy leads here.
class OtherApis final : public grpc::CallbackGenericService {
 public:
  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* call) override {
    const std::string message =
        MessageText(net::NotServedMessage(call->host() + call->method() + " over gRPC"));
    log::Warning(message);
    return new Refusal(message);
  }

 private:
  class Refusal final : public grpc::ServerGenericBidiReactor {
   public:
    explicit Refusal(const std::string& message) { Finish({grpc::UNIMPLEMENTED, message}); }
    void OnDone() override { delete this; }
  };
};

class Server final : public GrpcServer {
 public:
  Server(const Backend& backend, const Guard& guard)
      : calls_{backend.services, backend.jobs, backend.scheduler, guard} {
    grpc::ServerBuilder builder;
    builder.experimental().AddPassiveListener(grpc::InsecureServerCredentials(), plain_);
    builder.experimental().AddPassiveListener(TlsCredentials(), tls_);
    builder.RegisterService(read_.get()).RegisterService(write_.get()).RegisterService(transfers_.get());
    builder.RegisterCallbackGenericService(&others_);
    builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kOpenCalls));
    // More than an append may be, so that one a little too large gets BigQuery's answer.
    builder.SetMaxReceiveMessageSize(2 * limits::kAppendBytes);
    // Google's clients ping more often than gRPC allows by default.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
    server_ = builder.BuildAndStart();
    if (!server_) throw Internal("cannot start gRPC");
  }

  ~Server() override {
    calls_.stopping->Cancel("The server is stopping.");
    server_->Shutdown(std::chrono::system_clock::now());
  }

  void Serve(int socket, bool tls) override {
    if (const absl::Status status = (tls ? tls_ : plain_)->AcceptConnectedFd(socket); !status.ok())
      throw Internal(status.ToString());
  }

 private:
  const Calls calls_;
  const std::unique_ptr<grpc::Service> read_ = NewReadService(calls_);
  const std::unique_ptr<grpc::Service> write_ = NewWriteService(calls_);
  const std::unique_ptr<grpc::Service> transfers_ = NewTransferService(calls_);
  OtherApis others_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::experimental::PassiveListener> plain_;
  std::unique_ptr<grpc::experimental::PassiveListener> tls_;
};

}  // namespace

grpc::Status Calls::Run(grpc::ServerContext& call,
                        const std::function<void(const Context& context)>& handler) const {
  try {
    Request request;
    for (const auto& [name, value] : call.client_metadata())
      request.headers.emplace(std::string(name.data(), name.size()), std::string(value.data(), value.size()));
    if (!guard.Admits(BearerIn(request.Header("authorization")))) throw Unauthenticated();
    Context context = request.NewContext();
    context.cancel = stopping;
    handler(context);
    return grpc::Status::OK;
  } catch (...) {
    const google::rpc::Status status = CurrentStatus();
    return {static_cast<grpc::StatusCode>(status.code()), status.message(), status.SerializeAsString()};
  }
}

google::rpc::Status CurrentStatus() {
  google::rpc::Status status;
  try {
    throw;
  } catch (const warehouse::StorageError& error) {
    const auto [code, detail] = CodesOf(error.kind);
    status.set_code(code);
    status.set_message(
        MessageText(error.entity.empty() ? error.message : error.message + " Entity: " + error.entity));
    if (detail != v1::StorageError::STORAGE_ERROR_CODE_UNSPECIFIED)
      status.add_details()->PackFrom(ToProto(error));
  } catch (...) {
    const Error error = CurrentError();
    if (error.reason == Reason::kInternal) log::Warning("gRPC: " + error.message);
    status.set_code(CodeOf(error.reason));
    status.set_message(MessageText(error.message));
  }
  return status;
}

v1::StorageError ToProto(const warehouse::StorageError& error) {
  v1::StorageError proto;
  proto.set_code(CodesOf(error.kind).second);
  proto.set_entity(MessageText(error.entity));
  proto.set_error_message(MessageText(error.message));
  return proto;
}

std::string MessageText(const std::string& message) {
  constexpr size_t kBytes = 1'500;  // a status travels in a call's trailer, which clients limit to 8 KiB
  return ParseJson(Dump(message.substr(0, kBytes)));
}

google::protobuf::Timestamp ToTimestamp(int64_t micros) {
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(micros);
}

GrpcServer* NearqueryGrpcServer(const Backend& backend, const Guard& guard) {
  return new Server(backend, guard);
}

}  // namespace nq::api
