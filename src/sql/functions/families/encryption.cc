// The AEAD, DETERMINISTIC_ and KEYS functions.
#include "base/text.h"
#include "sql/functions/crypto/ciphers.h"
#include "sql/functions/declare.h"

namespace nq::sql::encryption_family {
namespace {

using crypto::Cipher;
using crypto::Key;
using crypto::Keyset;
using Text = std::string_view;
using MaybeString = std::optional<std::string>;

MaybeString Rotate(Fail fail, Text keyset_bytes, Text key_type) {
  const bool is_gcm = key_type == "AEAD_AES_GCM_256";
  if (!is_gcm && key_type != "DETERMINISTIC_AEAD_AES_SIV_CMAC_256") {
    return fail("Invalid key type {}; it must be AEAD_AES_GCM_256 or DETERMINISTIC_AEAD_AES_SIV_CMAC_256",
                key_type);
  }
  const Cipher cipher = is_gcm ? Cipher::kGcm : Cipher::kSiv;
  Keyset keyset = Keyset::Parse(keyset_bytes);
  if (keyset.primary_id != 0 && keyset.Primary().cipher() != cipher)
    return fail("The key type {} is not that of the keyset", key_type);
  keyset.primary_id = keyset.Add(cipher, crypto::RandomBytes(is_gcm ? 32 : 64), Key::kTinkPrefix).id;
  return keyset.Serialize();
}

MaybeString AddRawKey(Fail fail, Text keyset_bytes, Text key_type, Text secret) {
  const bool is_gcm = key_type == "AES_GCM";
  if (!is_gcm && key_type != "AES_CBC_PKCS")
    return fail("Invalid key type {}; it must be AES_CBC_PKCS or AES_GCM", key_type);
  if (secret.size() != 16 && secret.size() != 32 && (is_gcm || secret.size() != 24)) {
    return fail("A key of type {} cannot have {} bytes", key_type, secret.size());
  }
  Keyset keyset = Keyset::Parse(keyset_bytes);
  keyset.Add(is_gcm ? Cipher::kGcm : Cipher::kCbc, secret, Key::kNoPrefix);
  return keyset.Serialize();
}

template <Cipher kCipher>
MaybeString Encrypt(Fail fail, Text keyset_bytes, Text plaintext, Text additional_data) {
  const Keyset keyset = Keyset::Parse(keyset_bytes);
  if (keyset.Primary().cipher() != kCipher) {
    return fail("The primary key of the keyset must be of type {}",
                kCipher == Cipher::kGcm ? "AEAD_AES_GCM_256" : "DETERMINISTIC_AEAD_AES_SIV_CMAC_256");
  }
  return crypto::Encrypt(keyset.Primary(), plaintext, additional_data);
}

template <bool kDeterministic, TypeKind kResult>
MaybeString Decrypt(Fail fail, Text keyset, Text ciphertext, Text additional_data) {
  for (const Key& key : Keyset::Parse(keyset).keys) {
    if (key.status != Key::kEnabled || !key.cipher() || (key.cipher() == Cipher::kSiv) != kDeterministic)
      continue;
    MaybeString plaintext = crypto::Decrypt(key, ciphertext, additional_data);
    if (plaintext && kResult == kString && !IsValidUtf8(*plaintext))
      return fail("Decrypted plaintext is not a valid UTF-8 string");
    if (plaintext) return plaintext;
  }
  return fail("Failed to decrypt ciphertext using key set");
}

void Declare() {
  Scalar("KEYS.NEW_KEYSET").With(kVolatile).Takes({kString}, kBytes).Runs([](Fail fail, Text key_type) {
    return Rotate(fail, "", key_type);
  });
  Scalar("KEYS.ROTATE_KEYSET").With(kVolatile).Takes({kBytes, kString}, kBytes).Runs(Rotate);
  Scalar("KEYS.ADD_KEY_FROM_RAW_BYTES")
      .With(kVolatile)
      .Takes({kBytes, kString, kBytes}, kBytes)
      .Runs(AddRawKey);
  Scalar("KEYS.KEYSET_LENGTH").Takes({kBytes}, kInt64).Runs([](Text keyset) -> int64_t {
    return std::ssize(Keyset::Parse(keyset).keys);
  });
  Scalar("KEYS.KEYSET_TO_JSON").Takes({kBytes}, kString).Runs([](Text keyset) {
    return Keyset::Parse(keyset).ToJson();
  });
  Scalar("KEYS.KEYSET_FROM_JSON").Takes({kString}, kBytes).Runs([](Text json) {
    return Keyset::FromJson(json).Serialize();
  });
  for (const Text name :
       {"KEYS.KEYSET_CHAIN", "KEYS.NEW_WRAPPED_KEYSET", "KEYS.REWRAP_KEYSET", "KEYS.ROTATE_WRAPPED_KEYSET"}) {
    Refuse(name, "needs Cloud KMS");
  }

  for (const TypeKind text : {kString, kBytes}) {
    Scalar("AEAD.ENCRYPT").With(kVolatile).Takes({kBytes, text, text}, kBytes).Runs(Encrypt<Cipher::kGcm>);
    Scalar("DETERMINISTIC_ENCRYPT").Takes({kBytes, text, text}, kBytes).Runs(Encrypt<Cipher::kSiv>);
  }
  Scalar("AEAD.DECRYPT_STRING").Takes({kBytes, kBytes, kString}, kString).Runs(Decrypt<false, kString>);
  Scalar("AEAD.DECRYPT_BYTES").Takes({kBytes, kBytes, kBytes}, kBytes).Runs(Decrypt<false, kBytes>);
  Scalar("DETERMINISTIC_DECRYPT_STRING")
      .Takes({kBytes, kBytes, kString}, kString)
      .Runs(Decrypt<true, kString>);
  Scalar("DETERMINISTIC_DECRYPT_BYTES").Takes({kBytes, kBytes, kBytes}, kBytes).Runs(Decrypt<true, kBytes>);
}

const Family family("encryption", Declare);

}  // namespace
}  // namespace nq::sql::encryption_family
