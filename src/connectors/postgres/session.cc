#include "connectors/postgres/session.h"

#include <fmt/format.h>
#include <poll.h>

#include <chrono>
#include <utility>

#include "base/text.h"
#include "connectors/postgres/login.h"
#include "connectors/postgres/postgres_errors.h"
#include "platform/authorities.h"

namespace nq::connectors {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPollMillis = 50;
constexpr std::chrono::seconds kConnectTime{10};
constexpr std::chrono::seconds kCancelTime{2};

// libpq takes C strings, which would end there in silence.
void CheckNoNul(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) throw errors::NulForPostgres();
}

std::string Setting(std::string_view key, std::string_view value) {
  CheckNoNul(value);
  std::string setting = std::string(key) + "='";
  for (const char c : value) {
    if (c == '\'' || c == '\\') setting += '\\';
    setting += c;
  }
  return setting + "' ";
}

std::string TlsSettings(const PostgresLogin& login) {
  const std::string& mode = login.tls_mode;
  if (!mode.starts_with("ENCRYPT_VERIFY_CA"))
    return Setting("sslmode", mode == "DISABLE"               ? "disable"
                              : mode == "ENCRYPT_VERIFY_NONE" ? "require"
                                                              : "prefer") +
           "sslrootcert=/dev/null/none ";
  // Public authorities sign for anyone, so with them the host's name is checked too.
  if (!login.authorities)
    return "sslmode=verify-full sslcrl=/dev/null/none " + Setting("sslrootcert", TrustedAuthorities());
  return Setting("sslmode", mode == "ENCRYPT_VERIFY_CA" ? "verify-ca" : "verify-full") +
         Setting("sslrootcert", "/dev/fd/" + std::to_string(login.authorities->descriptor())) +
         "sslcrl=/dev/null/none ";
}

// Whatever is left unsaid, libpq takes from the user's home folder: somebody else's password or certificate.
// The program drops libpq's variables when it starts.
std::string ConnectionString(const PostgresLogin& login) {
  return Setting("host", login.address.host) + Setting("port", std::to_string(login.address.port)) +
         Setting("dbname", login.database) + Setting("user", login.user) +
         Setting("password", login.password) + TlsSettings(login) +
         "passfile=/dev/null/none gssencmode=disable sslcertmode=disable "
         "require_auth=none,password,md5,scram-sha-256 client_encoding=UTF8 application_name=nearquery";
}

bool Poll(int socket, short events) {
  pollfd entry{socket, events, 0};
  return ::poll(&entry, 1, kPollMillis) > 0;
}

short EventsFor(PostgresPollingStatusType status) {
  return status == PGRES_POLLING_READING ? POLLIN : POLLOUT;
}

std::string MessageOf(const PGresult* result) {
  std::vector<std::string> parts;
  for (const char field : {PG_DIAG_MESSAGE_PRIMARY, PG_DIAG_MESSAGE_DETAIL, PG_DIAG_CONTEXT}) {
    if (const char* part = PQresultErrorField(result, field)) parts.emplace_back(part);
  }
  return parts.empty() ? std::string(TrimSpace(PQresultErrorMessage(result))) : Join(parts, "; ");
}

// Closing the socket alone would leave a statement that waits for a lock holding its own.
void CancelStatement(PGconn* connection) {
  const std::unique_ptr<PGcancelConn, decltype(&PQcancelFinish)> request(PQcancelCreate(connection),
                                                                         PQcancelFinish);
  if (PQcancelStart(request.get()) == 0) return;
  const auto deadline = Clock::now() + kCancelTime;
  auto status = PGRES_POLLING_WRITING;
  while (status != PGRES_POLLING_OK && status != PGRES_POLLING_FAILED && Clock::now() < deadline) {
    if (Poll(PQcancelSocket(request.get()), EventsFor(status))) status = PQcancelPoll(request.get());
  }
}

}  // namespace

PostgresSession::PostgresSession(const PostgresLogin& login, std::shared_ptr<CancelToken> cancel)
    : connection_(PQconnectStart(ConnectionString(login).c_str()), PQfinish), cancel_(std::move(cancel)) {
  PGconn* connection = connection_.get();
  PQsetNoticeProcessor(connection, [](void* /*state*/, const char* /*notice*/) {}, nullptr);
  const auto deadline = Clock::now() + kConnectTime;
  for (auto status = PGRES_POLLING_WRITING; status != PGRES_POLLING_OK;) {
    if (PQstatus(connection) == CONNECTION_BAD) {
      throw errors::CannotConnect(login.address, TrimSpace(PQerrorMessage(connection)));
    }
    if (Clock::now() > deadline) throw errors::CannotConnect(login.address, "it does not answer");
    if (Await(EventsFor(status))) status = PQconnectPoll(connection);
  }
  Check(PQsetnonblocking(connection, 1) == 0);
}

PostgresSession::~PostgresSession() {
  if (PQtransactionStatus(connection_.get()) == PQTRANS_ACTIVE) CancelStatement(connection_.get());
}

bool PostgresSession::Await(short events) {
  if (cancel_) cancel_->Check();
  return Poll(PQsocket(connection_.get()), events);
}

void PostgresSession::Check(bool succeeded) const {
  if (!succeeded) throw errors::FromPostgres(TrimSpace(PQerrorMessage(connection_.get())));
}

void PostgresSession::Flush() {
  int state = 0;
  // The server may itself be waiting to send, so we read as well.
  while ((state = PQflush(connection_.get())) == 1) {
    if (Await(POLLIN | POLLOUT)) Check(PQconsumeInput(connection_.get()) == 1);
  }
  Check(state == 0);
}

PostgresResult PostgresSession::NextResult() {
  Flush();
  while (PQisBusy(connection_.get()) == 1) {
    if (Await(POLLIN)) Check(PQconsumeInput(connection_.get()) == 1);
  }
  PostgresResult result(PQgetResult(connection_.get()));
  if (result.get() != nullptr && PQresultStatus(result.get()) == PGRES_FATAL_ERROR) {
    throw errors::FromPostgres(MessageOf(result.get()));
  }
  return result;
}

PostgresResult PostgresSession::Finish() {
  PostgresResult result = NextResult();
  if (PQresultStatus(result.get()) != PGRES_COPY_IN) NextResult();
  return result;
}

PostgresResult PostgresSession::Execute(const std::string& sql, const std::vector<std::string>& parameters) {
  CheckNoNul(sql);
  std::vector<const char*> values;
  for (const std::string& parameter : parameters) {
    CheckNoNul(parameter);
    values.push_back(parameter.c_str());
  }
  Check(PQsendQueryParams(connection_.get(), sql.c_str(), static_cast<int>(values.size()), nullptr,
                          values.data(), nullptr, nullptr, 0) == 1);
  return Finish();
}

void PostgresSession::CopyData(std::string_view bytes) {
  constexpr size_t kMessageBytes = size_t{64} * 1024;
  for (size_t at = 0; at < bytes.size(); at += kMessageBytes) {
    const std::string_view message = bytes.substr(at, kMessageBytes);
    Check(PQputCopyData(connection_.get(), message.data(), static_cast<int>(message.size())) == 1);
    Flush();
  }
  cancel_->Check();
}

void PostgresSession::EndCopy() {
  Check(PQputCopyEnd(connection_.get(), nullptr) == 1);
  Finish();
}

void PostgresSession::Commit() {
  Execute("SET CONSTRAINTS ALL IMMEDIATE");  // whatever could make COMMIT wait
  std::exchange(cancel_, nullptr)->Check();
  Execute("COMMIT");
}

PostgresResult PostgresSession::Describe(const std::string& sql) {
  CheckNoNul(sql);
  Check(PQsendPrepare(connection_.get(), "", sql.c_str(), 0, nullptr) == 1);
  Finish();
  Check(PQsendDescribePrepared(connection_.get(), "") == 1);
  return Finish();
}

void PostgresSession::Stream(const std::string& sql, int rows_at_once) {
  CheckNoNul(sql);
  Check(PQsendQueryParams(connection_.get(), sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0) == 1);
  Check(PQsetChunkedRowsMode(connection_.get(), rows_at_once) == 1);
}

std::string QuotePostgresName(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace nq::connectors
