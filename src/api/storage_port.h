#pragma once

#include <memory>
#include <string>
#include <thread>

#include "api/grpc_module.h"
#include "api/router.h"

namespace nq::api {

// Serves the Storage API, with and without TLS, from construction until destruction, which cancels the open
// calls.
class StoragePort {
 public:
  // Port 0 picks a free one. Throws Invalid if it cannot listen.
  StoragePort(const Backend& backend, std::string token, const std::string& host, int port);
  ~StoragePort();

  int port() const;

 private:
  void AcceptAll();

  const Backend backend_;
  const std::string token_;
  const int socket_;
  std::unique_ptr<GrpcServer> server_;  // made at the first connection
  std::thread acceptor_;
};

}  // namespace nq::api
