#include "api/grpc/certificate.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <memory>

#include "base/error.h"
#include "platform/clock.h"

namespace nq::api {
namespace {

constexpr long kSecondsPerDay = 86'400;

template <typename T>
std::unique_ptr<T, void (*)(T*)> Owned(T* object, void (*destroy)(T*)) {
  if (object == nullptr) throw Internal("cannot make a TLS certificate");
  return {object, destroy};
}

std::string ToPem(const auto& write) {
  const auto out = Owned(BIO_new(BIO_s_mem()), BIO_vfree);
  write(out.get());
  char* text = nullptr;
  const size_t length = BIO_get_mem_data(out.get(), &text);
  return {text, length};
}

}  // namespace

Certificate SelfSignedCertificate() {
  std::array<char, HOST_NAME_MAX + 1> machine{};
  gethostname(machine.data(), HOST_NAME_MAX);
  const std::string names = "DNS:localhost,IP:127.0.0.1,IP:::1,DNS:" + std::string(machine.data());

  const auto key = Owned(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const auto owned = Owned(X509_new(), X509_free);
  X509* certificate = owned.get();
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set_int64(X509_get_serialNumber(certificate), NowMicros());
  X509_gmtime_adj(X509_getm_notBefore(certificate), -kSecondsPerDay);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 3650 * kSecondsPerDay);
  X509_NAME* subject = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, reinterpret_cast<const unsigned char*>("Nearquery"),
                             -1, -1, 0);
  X509_set_issuer_name(certificate, subject);
  X509_add_ext(
      certificate,
      Owned(X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, names.c_str()), X509_EXTENSION_free)
          .get(),
      -1);
  X509_set_pubkey(certificate, key.get());
  X509_sign(certificate, key.get(), EVP_sha256());
  return {ToPem([&](BIO* out) {
            PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          }),
          ToPem([&](BIO* out) { PEM_write_bio_X509(out, certificate); })};
}

}  // namespace nq::api
