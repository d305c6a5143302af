// Digests and fingerprints.
#include <openssl/evp.h>

#include <memory>

#include "sql/functions/declare.h"
#include "sql/functions/text/fingerprint.h"

namespace nq::sql::hash_family {
namespace {

// The algorithm is fetched once a batch, which keeps OpenSSL out of start-up.
KernelBody Digest(const char* name) {
  return [name](Rows& run) {
    const std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> algorithm(EVP_MD_fetch(nullptr, name, nullptr),
                                                                    EVP_MD_free);
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    unsigned char digest[EVP_MAX_MD_SIZE];
    EachRow([&](std::string_view bytes) {
      unsigned size = 0;
      if (EVP_DigestInit_ex2(context.get(), algorithm.get(), nullptr) != 1 ||
          EVP_DigestUpdate(context.get(), bytes.data(), bytes.size()) != 1 ||
          EVP_DigestFinal_ex(context.get(), digest, &size) != 1) {
        throw Internal(std::string("OpenSSL cannot compute ") + name);
      }
      return std::string_view(reinterpret_cast<const char*>(digest), size);
    })(run);
  };
}

int64_t FarmFingerprint(std::string_view bytes) { return static_cast<int64_t>(Fingerprint64(bytes)); }

void Declare() {
  for (const char* name : {"MD5", "SHA1", "SHA256", "SHA512"}) {
    Scalar(name, Fails::kNever).Takes({kString}, kBytes).Takes({kBytes}, kBytes).RunsVectors(Digest(name));
  }
  Scalar("FARM_FINGERPRINT", Fails::kNever)
      .Takes({kString}, kInt64)
      .Takes({kBytes}, kInt64)
      .Runs(FarmFingerprint);
}

const Family family("hash", Declare);

}  // namespace
}  // namespace nq::sql::hash_family
